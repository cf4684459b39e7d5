package dev.olivine.server.engine.memory;

import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/**
 * Counts the memory that all clients' buffers hold, against one limit. As it fills, the least
 * deserving uses stop first: buffers kept large for speed, then clients that do not read, then
 * large requests and replies. Those {@linkplain MemoryWaiters wait for room}. So ordinary clients
 * are the last to be refused.
 */
public final class ClientMemoryPool {
    private static final long MAX_SPARE_BYTES = 16 << 20;

    private final long ownBytes;
    private final LongSupplier lendableBytes;
    private final AtomicLong used = new AtomicLong();

    /** The part of {@link #used} that connections take even while they are idle. */
    private final AtomicLong fixed = new AtomicLong();

    final SpareBuffers spares;
    final MemoryWaiters waiters = new MemoryWaiters(this);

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
        this.spares = new SpareBuffers(Math.min(ownBytes / 8, MAX_SPARE_BYTES));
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

    /** Returns how many clients wait for room. */
    public int waiting() {
        return waiters.count();
    }

    /**
     * Ends the waits that have lasted too long, and drops unused buffers. Call it ten times a
     * second.
     */
    public void tick() {
        waiters.tick();
        spares.tick();
    }

    boolean isPlentiful() {
        return buffersTakeAtMost(1);
    }

    boolean hasRoomForSmallBuffers() {
        return buffersTakeAtMost(3);
    }

    private boolean buffersTakeAtMost(int eighths) {
        long idle = fixed.get();
        long buffers = used.get() - idle;
        return buffers <= (ownBytes - idle) / 8 * eighths
                || buffers <= (capacity() - idle) / 8 * eighths;
    }

    boolean hasRoomForBacklogs() {
        return used.get() <= capacity() / 8 * 5;
    }

    /** Returns what is free for large requests and replies. */
    long freeForLargeBytes() {
        return capacity() / 8 * 7 - used.get();
    }

    /** Returns what one client could hold if all the others were idle. */
    long maxLargeBytes() {
        return capacity() / 8 * 7 - fixed.get();
    }

    boolean take(long bytes, boolean large) {
        while (true) {
            long before = used.get();
            long after = before + bytes;
            // The first test spares most calls the question of how much can be borrowed.
            if (after > ownBytes / 8 * 7 && after > (large ? capacity() / 8 * 7 : capacity())) {
                return false;
            } else if (used.compareAndSet(before, after)) {
                return true;
            }
        }
    }

    void adjust(long bytes) {
        used.addAndGet(bytes);
        waiters.released(-bytes);
    }

    void adjustFixed(long bytes) {
        fixed.addAndGet(bytes);
    }
}
