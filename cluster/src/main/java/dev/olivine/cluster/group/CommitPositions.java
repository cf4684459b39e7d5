package dev.olivine.cluster.group;

import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Hands out a node's log positions, and tracks whether each was committed.
 *
 * <p>A position names a batch of some group, and a reply waits until its position has an outcome.
 * Positions of different groups settle in any order. The low 16 bits decide which error replaces
 * the reply if the batch is not committed: they hold the slot for a MOVED, and whether the unit
 * wrote. A write may be redirected only if it is certainly lost.
 */
public final class CommitPositions {
    /** How a position has settled. */
    public enum CommitOutcome {
        /** A majority has synced the batch. */
        COMMITTED,
        /** No node will ever apply the batch. */
        LOST,
        /** The batch was sent, and its leader was cut off before it heard the result. */
        UNKNOWN
    }

    private static final int LOW_BITS = 16;
    private static final long WROTE = 1 << (LOW_BITS - 1);

    private final AtomicLong lastNumber = new AtomicLong();

    /**
     * The positions that are not known to be committed. A change of leader leaves a few here for
     * good.
     */
    private final Map<Long, CompletableFuture<CommitOutcome>> uncommitted =
            new ConcurrentHashMap<>();

    public static long withSlot(long position, int slot) {
        return (position & -WROTE) | (slot + 1);
    }

    /** Returns the position's slot, or {@link Slots#NONE}. */
    public static int slotOf(long position) {
        return (int) (position & (WROTE - 1)) - 1;
    }

    public static boolean wrote(long position) {
        return (position & WROTE) != 0;
    }

    static long withEffects(long position) {
        return position | WROTE;
    }

    public boolean isCommitted(long position) {
        return !uncommitted.containsKey(position >>> LOW_BITS);
    }

    public CompletableFuture<CommitOutcome> outcomeOf(long position) {
        CompletableFuture<CommitOutcome> outcome = uncommitted.get(position >>> LOW_BITS);
        return outcome == null
                ? CompletableFuture.completedFuture(CommitOutcome.COMMITTED)
                : outcome;
    }

    /**
     * Returns a position that is committed if both are, lost if both are, and otherwise unknown.
     */
    public long join(long first, long second) {
        if (first >>> LOW_BITS == 0 || first >>> LOW_BITS == second >>> LOW_BITS) {
            return second | (first & WROTE);
        } else if (second >>> LOW_BITS == 0) {
            return first;
        }
        long both = open();
        var _ =
                outcomeOf(first)
                        .thenAcceptBoth(
                                outcomeOf(second),
                                (one, other) ->
                                        settle(both, one == other ? one : CommitOutcome.UNKNOWN));
        return both | ((first | second) & WROTE);
    }

    long open() {
        long number = lastNumber.incrementAndGet();
        uncommitted.put(number, new CompletableFuture<>());
        return number << LOW_BITS;
    }

    /**
     * Sets a position's outcome unless it has one, since clients may have been told that. Calls for
     * one position must not overlap.
     */
    void settle(long position, CommitOutcome outcome) {
        CompletableFuture<CommitOutcome> awaited = outcomeOf(position);
        if (!awaited.isDone()) {
            if (outcome == CommitOutcome.COMMITTED) {
                uncommitted.remove(position >>> LOW_BITS);
            }
            awaited.complete(outcome);
        }
    }
}
