package dev.olivine.server.engine.memory;

import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/**
 * Counts the memory that all clients' buffers hold, against one limit. As it fills, the least
 * deserving uses stop first: buffers kept large for speed, then clients that do not read, then
 * large requests and replies. So ordinary clients are the last to be refused.
 */
public final class ClientMemoryPool {
    private final long ownBytes;
    private final LongSupplier lendableBytes;
    private final AtomicLong used = new AtomicLong();

    public ClientMemoryPool(long capacity) {
        this(capacity, () -> 0);
    }

    /**
     * Makes a pool that can borrow.
     *
     * @param lendableBytes how much more it may have now, of the room that data does not use
     */
    public ClientMemoryPool(long ownBytes, LongSupplier lendableBytes) {
        this.ownBytes = ownBytes;
        this.lendableBytes = lendableBytes;
    }

    public long capacity() {
        return ownBytes + lendableBytes.getAsLong();
    }

    /** Returns how much the data must leave it, so that it stays at most three quarters full. */
    public long borrowedBytes() {
        return Math.max(used.get() / 3 * 4 - ownBytes, 0);
    }

    public long usedBytes() {
        return used.get();
    }

    boolean isPlentiful() {
        return used.get() <= capacity() / 8;
    }

    boolean hasRoomForBacklogs() {
        return used.get() <= capacity() / 8 * 5;
    }

    boolean take(long bytes, boolean large) {
        long limit = large ? capacity() / 8 * 7 : capacity();
        return used.getAndUpdate(now -> now + bytes <= limit ? now + bytes : now) + bytes <= limit;
    }

    void adjust(long bytes) {
        used.addAndGet(bytes);
    }
}
