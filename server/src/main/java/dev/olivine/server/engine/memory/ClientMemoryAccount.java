package dev.olivine.server.engine.memory;

import dev.olivine.protocol.MemoryAllowance;

import java.util.concurrent.atomic.AtomicLong;

/**
 * One client's share of the {@link ClientMemoryPool}. Closing it gives back whatever is still held.
 */
public final class ClientMemoryAccount implements MemoryAllowance {
    private static final long LARGE_BYTES = 256 * 1024;
    private static final long SMALL_BUFFER_BYTES = 16 * 1024;

    /** A request or reply that needs less than this takes from the room for ordinary clients. */
    private static final long MIN_WAITING_BYTES = 16 * 1024;

    /** Closing sets {@link #held} to this. Later changes leave it far below zero. */
    private static final long CLOSED = Long.MIN_VALUE / 2;

    private final ClientMemoryPool pool;
    private final AtomicLong held = new AtomicLong();
    private int fixedBytes;
    private volatile boolean refusesToWait;

    /**
     * How long the current request has waited for room. {@link MemoryWaiters} counts it up while
     * the client's thread waits there.
     */
    int waitedTicks;

    public ClientMemoryAccount(ClientMemoryPool pool) {
        this.pool = pool;
    }

    /**
     * Reserves what a connection takes even while it is idle. It leaves the last part of the pool
     * for the requests of clients that are connected already.
     */
    public boolean reserveFixed(int bytes) {
        boolean granted = pool.take(bytes, true) && keep(bytes);
        if (granted) {
            fixedBytes += bytes;
            pool.adjustFixed(bytes);
        }
        return granted;
    }

    @Override
    public boolean reserve(long bytes) {
        return pool.take(bytes, held.get() + bytes > LARGE_BYTES) && keep(bytes);
    }

    @Override
    public boolean awaitRoom(long bytes, long expectedBytes) {
        waitedTicks = 0;
        return awaitMoreRoom(bytes, expectedBytes);
    }

    @Override
    public boolean awaitMoreRoom(long bytes, long expectedBytes) {
        if (expectedBytes < MIN_WAITING_BYTES && bytes > 0 && reserve(bytes)) {
            return true;
        } else if (expectedBytes > pool.maxLargeBytes() - (heldBytes() - fixedBytes)) {
            // No wait would make that much room, though the estimate may be too high.
            return bytes > 0 && reserve(bytes);
        }
        return pool.waiters.await(this, bytes, expectedBytes) && keep(bytes);
    }

    /**
     * Makes {@link #awaitRoom} fail, whether it waits now or comes later. Any thread may call it.
     */
    public void stopWaiting() {
        refusesToWait = true;
        pool.waiters.grant();
    }

    boolean refusesToWait() {
        return refusesToWait;
    }

    @Override
    public boolean isPlentiful() {
        return pool.isPlentiful();
    }

    @Override
    public boolean mayKeep(long bytes) {
        return bytes <= SMALL_BUFFER_BYTES ? pool.hasRoomForSmallBuffers() : isPlentiful();
    }

    @Override
    public void release(long bytes) {
        charge(-bytes);
    }

    @Override
    public byte[] newBuffer(int size) {
        return pool.spares.take(size);
    }

    @Override
    public void recycle(byte[] buffer) {
        pool.spares.offer(buffer);
    }

    /** Counts memory that is allocated already, even past the pool's limit. */
    public void charge(long bytes) {
        if (bytes != 0 && isOpen(held.getAndAdd(bytes))) {
            pool.adjust(bytes);
        }
    }

    public boolean hasRoomForBacklog() {
        return pool.hasRoomForBacklogs();
    }

    @Override
    public long heldBytes() {
        return Math.max(held.get(), 0);
    }

    public void close() {
        long last = held.getAndSet(CLOSED);
        if (isOpen(last)) {
            pool.adjustFixed(-fixedBytes);
            pool.adjust(-last);
        }
    }

    /** Counts bytes that were taken from the pool, or returns them if the account is closed. */
    private boolean keep(long bytes) {
        boolean open = isOpen(held.getAndAdd(bytes));
        if (!open) {
            pool.adjust(-bytes);
        }
        return open;
    }

    private static boolean isOpen(long held) {
        return held > CLOSED / 2;
    }
}
