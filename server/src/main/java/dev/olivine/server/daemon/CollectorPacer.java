package dev.olivine.server.daemon;

import java.lang.ref.WeakReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;

/**
 * Decides when G1 starts a concurrent marking cycle, which is also when it returns memory to the
 * system.
 *
 * <p>G1 cannot tell new data from garbage. On its own it marks a growing keyspace again and again
 * without freeing anything, keeps about two thirds more heap than it needs, and never notices a
 * FLUSHALL. The server knows how much data it holds, so the rest of the used heap is probably
 * garbage, and this class starts a cycle when there is enough of it.
 *
 * <p>The launcher enables this class, together with the flags that turn off G1's own trigger and
 * make {@link System#gc} concurrent. It has no part in eviction or {@code maxmemory}, which use the
 * server's estimates alone.
 */
final class CollectorPacer {
    private static final long PERIOD_NANOS = 50_000_000;

    /**
     * The least garbage that is worth a marking cycle. It exceeds the size of the young generation.
     */
    private static final long MIN_GARBAGE_BYTES = 40L << 20;

    /**
     * How many collections in a row may free nothing. The first one after a cycle only prepares for
     * compaction.
     */
    private static final int MAX_FRUITLESS_COLLECTIONS = 3;

    private static final int BALLAST_BYTES = 16 * 1024;
    private static final int MAX_BALLAST_PIECES = 1024;

    private final long maxHeapBytes;
    private volatile LongSupplier heldBytes = () -> 0;

    /**
     * The smallest excess of used heap over held bytes since the last cycle. It is taken to be live
     * objects that the server does not count.
     */
    private long unexplainedBytes = Long.MAX_VALUE;

    /** The held bytes at the start of the cycle that has just ended, or 0 if none has. */
    private long heldAtMarking;

    /**
     * The committed size at which the last attempt to shrink the heap was made, or 0 once the size
     * has changed.
     */
    private long unshrunkBytes;

    /**
     * Receives the allocations that force a young collection, so that the compiler cannot remove
     * them.
     */
    Object ballast = this;

    CollectorPacer(long maxHeapBytes) {
        this.maxHeapBytes = maxHeapBytes;
    }

    /** Creates a pacer, and starts its thread if the launcher enabled it. */
    static CollectorPacer start() {
        CollectorPacer pacer = new CollectorPacer(Runtime.getRuntime().maxMemory());
        if (Boolean.getBoolean("olivine.pacesCollector")) {
            Thread.ofPlatform().daemon().name("olivine-pacer").start(pacer::run);
        }
        return pacer;
    }

    /** Sets the source of the server's estimate of its live heap. */
    void setHeldBytes(LongSupplier heldBytes) {
        this.heldBytes = heldBytes;
    }

    /** Records one measurement of the heap, and returns whether to start a marking cycle now. */
    boolean isDue(long held, long usedHeap, long committedHeap) {
        // Data deleted during a cycle survives that cycle, but must still count as garbage.
        long explained = Math.max(held, heldAtMarking);
        unexplainedBytes = Math.min(unexplainedBytes, Math.max(usedHeap - explained, 0));
        long live = held + unexplainedBytes;
        // Start early enough that the heap does not fill while the cycle runs.
        long allowed = Math.min(Math.max(live / 2, MIN_GARBAGE_BYTES), (maxHeapBytes - live) / 3);
        boolean due =
                mayShrink(committedHeap, committedHeap - usedHeap, live)
                        || usedHeap - live > Math.max(allowed, MIN_GARBAGE_BYTES / 4);
        heldAtMarking = due ? held : 0;
        if (due) {
            unexplainedBytes = Math.max(usedHeap - held, 0);
        }
        return due;
    }

    /**
     * Whether a cycle might shrink the heap. Flags such as -Xms can prevent that, so it is tried
     * only once at each size.
     */
    private boolean mayShrink(long committedHeap, long free, long live) {
        if (committedHeap == unshrunkBytes) {
            return false;
        }
        boolean mostlyFree = free > Math.max(live, MIN_GARBAGE_BYTES);
        unshrunkBytes = mostlyFree ? committedHeap : 0;
        return mostlyFree;
    }

    private void run() {
        while (true) {
            if (isDue(heldBytes.getAsLong(), usedHeap(), Runtime.getRuntime().totalMemory())) {
                mark();
            }
            LockSupport.parkNanos(PERIOD_NANOS);
        }
    }

    /**
     * Runs a marking cycle and the collections that complete it. Marking frees only regions that
     * are entirely garbage. The rest are compacted a few at a time by later young collections,
     * which an idle server must force.
     */
    private void mark() {
        System.gc();
        long lowest = usedHeap();
        for (int fruitless = 0; fruitless < MAX_FRUITLESS_COLLECTIONS; ) {
            WeakReference<Object> witness = new WeakReference<>(new Object());
            LockSupport.parkNanos(PERIOD_NANOS);
            // Skip this if a collection has just run by itself: a second would double the pause.
            if (usedHeap() >= lowest) {
                provokeCollection(witness);
            }
            long used = usedHeap();
            fruitless = used < lowest ? 0 : fruitless + 1;
            lowest = Math.min(lowest, used);
        }
    }

    /** Allocates until a young collection runs, which shows as {@code witness} being cleared. */
    private void provokeCollection(WeakReference<Object> witness) {
        // The loop is bounded because a witness that was promoted is never cleared.
        for (int i = 0; i < MAX_BALLAST_PIECES && !witness.refersTo(null); i++) {
            ballast = new byte[BALLAST_BYTES];
        }
    }

    private static long usedHeap() {
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }
}
