package dev.olivine.cluster.group;

import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The log positions of a node, and what became of each.
 *
 * <p>A position names a batch of some group. Those of different groups settle in any order. Its low
 * bits say what the reply that waits for it should become if it is lost: the slot to redirect, and
 * whether the unit had effects, which only a certain loss may be redirected with.
 */
public final class CommitPositions {
    /** How a position has settled. */
    public enum Fate {
        /** A majority has it. */
        KEPT,
        /** No node will ever apply it. */
        LOST,
        /** It was sent, and its leader was cut off before it heard more. */
        UNKNOWN
    }

    private static final int LOW_BITS = 16;
    private static final long WROTE = 1 << (LOW_BITS - 1);

    private final AtomicLong lastNumber = new AtomicLong();

    /** All that are not known to be kept. A change of leader leaves a few here for good. */
    private final Map<Long, CompletableFuture<Fate>> unkept = new ConcurrentHashMap<>();

    public static long withSlot(long position, int slot) {
        return (position & -WROTE) | (slot + 1);
    }

    /** The slot, or {@link Slots#NONE}. */
    public static int slotOf(long position) {
        return (int) (position & (WROTE - 1)) - 1;
    }

    public static boolean wrote(long position) {
        return (position & WROTE) != 0;
    }

    static long withEffects(long position) {
        return position | WROTE;
    }

    public boolean isKept(long position) {
        return !unkept.containsKey(position >>> LOW_BITS);
    }

    public CompletableFuture<Fate> fateOf(long position) {
        CompletableFuture<Fate> fate = unkept.get(position >>> LOW_BITS);
        return fate == null ? CompletableFuture.completedFuture(Fate.KEPT) : fate;
    }

    /** A position that is kept if both are. One of two writes may stand, so no loss is certain. */
    public long join(long first, long second) {
        if (first >>> LOW_BITS == 0 || first >>> LOW_BITS == second >>> LOW_BITS) {
            return second | (first & WROTE);
        } else if (second >>> LOW_BITS == 0) {
            return first;
        }
        long both = open();
        var _ =
                fateOf(first)
                        .thenAcceptBoth(
                                fateOf(second),
                                (one, other) -> settle(both, one == other ? one : Fate.UNKNOWN));
        return both | ((first | second) & WROTE);
    }

    long open() {
        long number = lastNumber.incrementAndGet();
        unkept.put(number, new CompletableFuture<>());
        return number << LOW_BITS;
    }

    /** Only the first fate counts, since clients may have been told it. One thread at a time. */
    void settle(long position, Fate fate) {
        CompletableFuture<Fate> awaited = fateOf(position);
        if (!awaited.isDone()) {
            if (fate == Fate.KEPT) {
                unkept.remove(position >>> LOW_BITS);
            }
            awaited.complete(fate);
        }
    }
}
