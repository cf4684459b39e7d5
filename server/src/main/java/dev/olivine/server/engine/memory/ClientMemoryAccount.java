package dev.olivine.server.engine.memory;

import com.google.errorprone.annotations.concurrent.GuardedBy;

import dev.olivine.protocol.MemoryAllowance;

/**
 * One client's share of the {@link ClientMemoryPool}. Closing it gives back whatever is still held.
 */
public final class ClientMemoryAccount implements MemoryAllowance {
    private static final long LARGE_BYTES = 256 * 1024;

    private final ClientMemoryPool pool;

    @GuardedBy("this")
    private long held;

    @GuardedBy("this")
    private boolean closed;

    public ClientMemoryAccount(ClientMemoryPool pool) {
        this.pool = pool;
    }

    @Override
    public synchronized boolean reserve(long bytes) {
        boolean granted = !closed && pool.take(bytes, held + bytes > LARGE_BYTES);
        held += granted ? bytes : 0;
        return granted;
    }

    @Override
    public boolean isPlentiful() {
        return pool.isPlentiful();
    }

    @Override
    public void release(long bytes) {
        charge(-bytes);
    }

    /** Counts memory that is allocated already, even past the pool's limit. */
    public synchronized void charge(long bytes) {
        if (!closed) {
            held += bytes;
            pool.adjust(bytes);
        }
    }

    public boolean hasRoomForBacklog() {
        return pool.hasRoomForBacklogs();
    }

    public synchronized long heldBytes() {
        return held;
    }

    public synchronized void close() {
        charge(-held);
        closed = true;
    }
}
