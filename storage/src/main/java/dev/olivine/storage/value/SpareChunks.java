package dev.olivine.storage.value;

import com.google.errorprone.annotations.concurrent.GuardedBy;

import org.jspecify.annotations.Nullable;

import java.lang.ref.WeakReference;
import java.util.Arrays;

/**
 * The chunks that large strings have finished with, for other strings to use. A new chunk lives
 * long enough for the collector to copy it and later to mark the heap for it, which costs more than
 * receiving its bytes does.
 *
 * <p>The chunks are held weakly, so that they need not be counted: the collector takes them
 * whenever it runs, which is seldom while they are being reused. All shards share one instance.
 */
public final class SpareChunks {
    static final int MAX_CHUNKS = 64;

    /** With assertions on, a chunk is overwritten so that a stale view of it shows. */
    private static final boolean POISONS = SpareChunks.class.desiredAssertionStatus();

    private static final byte POISON = (byte) 0xDD;

    /** Chunks in no order. Their lengths are kept apart, so that a search touches no chunk. */
    private static final class Slots {
        final byte[] @Nullable [] chunks = new byte[MAX_CHUNKS][];
        final int[] lengths = new int[MAX_CHUNKS];
        int size;
        int nextToDrop;
    }

    @GuardedBy("this")
    private WeakReference<@Nullable Slots> held = new WeakReference<>(null);

    /** Returns the shortest chunk whose length is in a range, or null. It holds old bytes. */
    synchronized byte @Nullable [] take(int minLength, int maxLength) {
        Slots slots = held.get();
        if (slots == null) {
            return null;
        }
        int best = -1;
        for (int i = slots.size - 1; i >= 0 && maxLength >= minLength; i--) {
            if (slots.lengths[i] >= minLength && slots.lengths[i] <= maxLength) {
                best = i;
                maxLength = slots.lengths[i] - 1;
            }
        }
        if (best < 0) {
            return null;
        }
        byte[] chunk = slots.chunks[best];
        int last = --slots.size;
        slots.chunks[best] = slots.chunks[last];
        slots.lengths[best] = slots.lengths[last];
        slots.chunks[last] = null;
        return chunk;
    }

    /** Takes a chunk that nothing will read again. If it has enough, another one is dropped. */
    synchronized void offer(byte[] chunk) {
        if (POISONS) {
            Arrays.fill(chunk, POISON);
        }
        Slots slots = held.get();
        if (slots == null) {
            slots = new Slots();
            held = new WeakReference<>(slots);
        }
        int slot = slots.size < MAX_CHUNKS ? slots.size++ : slots.nextToDrop++ & (MAX_CHUNKS - 1);
        slots.chunks[slot] = chunk;
        slots.lengths[slot] = chunk.length;
    }
}
