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
    private static final class ChunkList {
        final byte[] @Nullable [] chunks = new byte[MAX_CHUNKS][];
        final int[] lengths = new int[MAX_CHUNKS];
        int size;
        int nextToDrop;
    }

    @GuardedBy("this")
    private WeakReference<@Nullable ChunkList> held = new WeakReference<>(null);

    /** Returns the shortest chunk whose length is in a range, or null. It holds old bytes. */
    synchronized byte @Nullable [] take(int minLength, int maxLength) {
        ChunkList list = held.get();
        if (list == null) {
            return null;
        }
        int best = -1;
        for (int i = list.size - 1; i >= 0 && maxLength >= minLength; i--) {
            if (list.lengths[i] >= minLength && list.lengths[i] <= maxLength) {
                best = i;
                maxLength = list.lengths[i] - 1;
            }
        }
        if (best < 0) {
            return null;
        }
        byte[] chunk = list.chunks[best];
        int last = --list.size;
        list.chunks[best] = list.chunks[last];
        list.lengths[best] = list.lengths[last];
        list.chunks[last] = null;
        return chunk;
    }

    /** Takes a chunk that nothing will read again. If it has enough, another one is dropped. */
    synchronized void offer(byte[] chunk) {
        if (POISONS) {
            Arrays.fill(chunk, POISON);
        }
        ChunkList list = held.get();
        if (list == null) {
            list = new ChunkList();
            held = new WeakReference<>(list);
        }
        int slot = list.size < MAX_CHUNKS ? list.size++ : list.nextToDrop++ & (MAX_CHUNKS - 1);
        list.chunks[slot] = chunk;
        list.lengths[slot] = chunk.length;
    }
}
