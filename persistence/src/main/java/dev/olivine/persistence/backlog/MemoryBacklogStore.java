package dev.olivine.persistence.backlog;

import org.jspecify.annotations.Nullable;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** A backlog's bytes in the heap, in a row of equal chunks. */
final class MemoryBacklogStore implements BacklogStore {
    private static final int CHUNK_BYTES = 16 * 1024;

    /** Chunk number n holds the offsets from n times the chunk's size. */
    private final Map<Long, byte[]> chunks = new HashMap<>();

    private long firstChunk;
    private long lastChunk = -1;
    private byte[] open = {};

    /** The chunk that was dropped last. Using it again spares the collector a steady flow. */
    private byte @Nullable [] spare;

    MemoryBacklogStore(long startOffset) {
        firstChunk = startOffset / CHUNK_BYTES;
    }

    @Override
    public void append(long offset, byte[] bytes, int from, int length) {
        for (int done = 0; done < length; ) {
            long at = offset + done;
            if (at / CHUNK_BYTES != lastChunk) {
                lastChunk = at / CHUNK_BYTES;
                open = chunks.computeIfAbsent(lastChunk, _ -> newChunk());
            }
            int index = (int) (at % CHUNK_BYTES);
            int count = Math.min(length - done, CHUNK_BYTES - index);
            System.arraycopy(bytes, from + done, open, index, count);
            done += count;
        }
    }

    @Override
    public int readRecent(long offset, byte[] target, int maxLength) {
        for (int done = 0; done < maxLength; ) {
            long at = offset + done;
            int index = (int) (at % CHUNK_BYTES);
            int count = Math.min(maxLength - done, CHUNK_BYTES - index);
            System.arraycopy(
                    Objects.requireNonNull(chunks.get(at / CHUNK_BYTES)),
                    index,
                    target,
                    done,
                    count);
            done += count;
        }
        return maxLength;
    }

    @Override
    public int readOlder(long offset, byte[] target, int maxLength) {
        throw new IllegalStateException("every byte in memory is at hand");
    }

    @Override
    public void dropBefore(long offset) {
        for (; firstChunk < offset / CHUNK_BYTES; firstChunk++) {
            spare = chunks.remove(firstChunk);
        }
    }

    @Override
    public void truncate(long offset) {
        chunks.keySet().removeIf(chunk -> chunk > offset / CHUNK_BYTES);
        lastChunk = -1;
    }

    @Override
    public void record(ReplicationHistory history) {}

    @Override
    public boolean isOnDisk() {
        return false;
    }

    @Override
    public long heapBytes() {
        return (long) chunks.size() * CHUNK_BYTES;
    }

    @Override
    public void close(boolean keep) {
        chunks.clear();
    }

    private byte[] newChunk() {
        byte[] chunk = spare == null ? new byte[CHUNK_BYTES] : spare;
        spare = null;
        // This brings it into the cache in one sweep. Each short append would otherwise miss.
        Arrays.fill(chunk, (byte) 0);
        return chunk;
    }
}
