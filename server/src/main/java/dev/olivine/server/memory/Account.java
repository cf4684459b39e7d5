package dev.olivine.server.memory;

import dev.olivine.protocol.Allowance;

/** One client's share of the {@link BufferPool}. Closing it gives back whatever is still held. */
public final class Account implements Allowance {
    private static final long LARGE_BYTES = 256 * 1024;

    private final BufferPool pool;
    private long held;
    private boolean closed;

    public Account(BufferPool pool) {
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
