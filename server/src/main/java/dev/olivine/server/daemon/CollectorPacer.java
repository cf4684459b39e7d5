package dev.olivine.server.daemon;

import java.lang.ref.WeakReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;

/**
 * Tells the garbage collector when to mark the heap, which is also when it gives memory back.
 *
 * <p>G1 cannot tell new data from garbage. Left to itself it marks a growing keyspace again and
 * again to no avail, keeps room for two thirds as much again, and never notices a FLUSHALL. The
 * server knows what it holds, so whatever else fills the heap is probably garbage.
 *
 * <p>The launcher turns this on, with the flags that turn G1's own trigger off and make {@link
 * System#gc} concurrent. It decides nothing about data: that goes by estimates alone.
 */
final class CollectorPacer {
    private static final long PERIOD_NANOS = 50_000_000;

    /** Less garbage is not worth a marking. It is more than the young generation holds. */
    private static final long MIN_GARBAGE_BYTES = 40L << 20;

    /** The first collection after a marking only prepares. */
    private static final int MAX_FRUITLESS_COLLECTIONS = 3;

    private static final int BALLAST_BYTES = 16 * 1024;
    private static final int MAX_BALLAST_PIECES = 1024;

    private final long maxHeapBytes;
    private volatile LongSupplier heldBytes = () -> 0;

    /** The least that the heap has had beyond what is held, since it was last marked. */
    private long unexplainedBytes = Long.MAX_VALUE;

    /** What was held when the marking that has just ended began, or else 0. */
    private long heldAtMarking;

    /** The size at which the heap was last asked to shrink, as long as it stays so, or else 0. */
    private long unshrunkBytes;

    /** Gives the allocations a use, or the compiler would drop them. */
    Object ballast = this;

    CollectorPacer(long maxHeapBytes) {
        this.maxHeapBytes = maxHeapBytes;
    }

    /** Begins to pace the collector, if the launcher asked for that. */
    static CollectorPacer start() {
        CollectorPacer pacer = new CollectorPacer(Runtime.getRuntime().maxMemory());
        if (Boolean.getBoolean("olivine.pacesCollector")) {
            Thread.ofPlatform().daemon().name("olivine-pacer").start(pacer::run);
        }
        return pacer;
    }

    /** Takes an estimate of the heap that is in real use. */
    void follow(LongSupplier heldBytes) {
        this.heldBytes = heldBytes;
    }

    /** Takes a reading, and says whether to mark now. */
    boolean isDue(long held, long usedHeap, long committedHeap) {
        // What is deleted during a marking survives it, and is garbage all the same.
        long explained = Math.max(held, heldAtMarking);
        unexplainedBytes = Math.min(unexplainedBytes, Math.max(usedHeap - explained, 0));
        long live = held + unexplainedBytes;
        // Marking takes time, for which there must still be room.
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

    /** Flags such as -Xms can forbid it, so each size gets one try. */
    private boolean mayShrink(long committedHeap, long free, long live) {
        if (committedHeap == unshrunkBytes) {
            return false;
        }
        boolean roomy = free > Math.max(live, MIN_GARBAGE_BYTES);
        unshrunkBytes = roomy ? committedHeap : 0;
        return roomy;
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
     * Marking frees only the regions that are wholly dead. The others are compacted a few at a time
     * by the young collections that follow, of which an idle server has none.
     */
    private void mark() {
        System.gc();
        long lowest = usedHeap();
        for (int fruitless = 0; fruitless < MAX_FRUITLESS_COLLECTIONS; ) {
            WeakReference<Object> witness = new WeakReference<>(new Object());
            LockSupport.parkNanos(PERIOD_NANOS);
            // A collection on the heels of one that came by itself would double a client's wait.
            if (usedHeap() >= lowest) {
                provokeCollection(witness);
            }
            long used = usedHeap();
            fruitless = used < lowest ? 0 : fruitless + 1;
            lowest = Math.min(lowest, used);
        }
    }

    /** Does nothing if a collection has cleared the witness already. */
    private void provokeCollection(WeakReference<Object> witness) {
        // A witness that is promoted at once is never cleared.
        for (int i = 0; i < MAX_BALLAST_PIECES && !witness.refersTo(null); i++) {
            ballast = new byte[BALLAST_BYTES];
        }
    }

    private static long usedHeap() {
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }
}
