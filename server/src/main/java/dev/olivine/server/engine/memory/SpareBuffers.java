package dev.olivine.server.engine.memory;

import com.google.errorprone.annotations.concurrent.GuardedBy;

import dev.olivine.protocol.MemoryAllowance;

import java.util.ArrayList;
import java.util.List;

/**
 * Large buffers that clients have finished with. A new one must be zeroed and later collected,
 * which costs more than the request that needs it, and a client that kept its own would keep it
 * while idle.
 */
final class SpareBuffers {
    private static final int MIN_BYTES = 64 * 1024;
    private static final int MAX_BUFFERS = 32;

    private final long maxBytes;

    /** The most recently used, and so the likeliest to be in the processor's cache, is last. */
    @GuardedBy("this")
    private final List<byte[]> buffers = new ArrayList<>();

    @GuardedBy("this")
    private long bytes;

    @GuardedBy("this")
    private boolean usedSinceTick;

    SpareBuffers(long maxBytes) {
        this.maxBytes = maxBytes;
    }

    byte[] take(int size) {
        if (isRecyclable(size)) {
            synchronized (this) {
                usedSinceTick = true;
                for (int i = buffers.size() - 1; i >= 0; i--) {
                    if (buffers.get(i).length == size) {
                        bytes -= size;
                        return buffers.remove(i);
                    }
                }
            }
        }
        return new byte[size];
    }

    void offer(byte[] buffer) {
        if (isRecyclable(buffer.length)) {
            synchronized (this) {
                buffers.add(buffer);
                bytes += buffer.length;
                while (bytes > maxBytes || buffers.size() > MAX_BUFFERS) {
                    bytes -= buffers.removeFirst().length;
                }
            }
        }
    }

    /** Drops the buffers if none has been asked for since the last call. */
    synchronized void tick() {
        if (!usedSinceTick) {
            buffers.clear();
            bytes = 0;
        }
        usedSinceTick = false;
    }

    private static boolean isRecyclable(int size) {
        return size >= MIN_BYTES
                && size <= MemoryAllowance.MAX_RECYCLED_BYTES
                && Integer.bitCount(size) == 1;
    }
}
