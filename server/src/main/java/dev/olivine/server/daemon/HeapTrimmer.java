package dev.olivine.server.daemon;

import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;

/**
 * Gives memory back to the system once the data has shrunk.
 *
 * <p>G1 looks for old garbage only as its heap fills, so by itself it never notices a FLUSHALL or a
 * wave of expiry. The server knows what it holds, and asks for a collection when the heap holds
 * much more than that. The launcher enables this class, together with the flag that makes {@link
 * System#gc} concurrent.
 */
final class HeapTrimmer {
    private static final Duration PERIOD = Duration.ofMillis(500);
    private static final Duration BETWEEN_COLLECTIONS = Duration.ofMillis(20);

    /** It is well over the young generation, whose garbage needs no help. */
    private static final long MIN_SURPLUS_BYTES = 40L << 20;

    /** The heap's size after a marking varies by this much with the young generation's. */
    private static final long VARIATION_BYTES = 12L << 20;

    /** The first collection after a marking frees nothing, since it only prepares the others. */
    private static final int MAX_FRUITLESS_COLLECTIONS = 3;

    private static final int FILLER_BYTES = 16 * 1024;
    private static final int MAX_FILLERS = 1024;

    /** The heap that the server does not count, but that a trim cannot give back. */
    private long uncountedBytes;

    /** Receives the arrays that force a collection, so that the compiler cannot remove them. */
    Object filler = this;

    /** Follows a server's count of its heap on a new thread, if the launcher has asked for that. */
    static void start(LongSupplier heldBytes) {
        if (Boolean.getBoolean("olivine.trimsHeap")) {
            Thread.ofPlatform()
                    .daemon()
                    .name("olivine-trimmer")
                    .start(() -> new HeapTrimmer().run(heldBytes));
        }
    }

    private void run(LongSupplier heldBytes) {
        while (true) {
            LockSupport.parkNanos(PERIOD.toNanos());
            long held = heldBytes.getAsLong();
            if (isDue(held, Runtime.getRuntime().totalMemory())) {
                System.gc();
                if (!isBackToSize(held, Runtime.getRuntime().totalMemory())) {
                    compact();
                    noteTrimmed(
                            Math.max(held, heldBytes.getAsLong()),
                            Runtime.getRuntime().totalMemory());
                }
            }
        }
    }

    /** Returns whether enough of the heap is probably garbage, or free. */
    boolean isDue(long heldBytes, long heapBytes) {
        long surplus = heapBytes - heldBytes;
        uncountedBytes = Math.clamp(surplus, 0, uncountedBytes);
        return surplus - uncountedBytes > Math.max(MIN_SURPLUS_BYTES, heldBytes / 4);
    }

    /**
     * Returns whether the heap is as small again as it has been. Under steady load G1 adds a region
     * after every few young collections, and one marking takes all of those back.
     */
    boolean isBackToSize(long heldBytes, long heapBytes) {
        return heapBytes - heldBytes <= uncountedBytes + VARIATION_BYTES;
    }

    /** Notes what a trim has left, so that it does not cause another. */
    void noteTrimmed(long heldBytes, long heapBytes) {
        uncountedBytes = Math.max(heapBytes - heldBytes, 0);
    }

    /**
     * A marking frees only the regions that are all garbage. The rest are compacted a few at a time
     * by young collections, which an idle server must force. The heap shrinks only at a marking.
     */
    private void compact() {
        long lowest = usedHeap();
        for (int fruitless = 0; fruitless < MAX_FRUITLESS_COLLECTIONS; ) {
            forceYoungCollection();
            long used = usedHeap();
            fruitless = used < lowest ? 0 : fruitless + 1;
            lowest = Math.min(lowest, used);
        }
        System.gc();
    }

    private void forceYoungCollection() {
        LockSupport.parkNanos(BETWEEN_COLLECTIONS.toNanos());
        WeakReference<Object> clearedByCollection = new WeakReference<>(new Object());
        // The loop is bounded because a reference that was promoted is not cleared.
        for (int i = 0; i < MAX_FILLERS && !clearedByCollection.refersTo(null); i++) {
            filler = new byte[FILLER_BYTES];
        }
    }

    private static long usedHeap() {
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }
}
