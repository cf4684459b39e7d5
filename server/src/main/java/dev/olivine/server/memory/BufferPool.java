package dev.olivine.server.memory;

import java.util.concurrent.atomic.AtomicLong;

/** Counts the memory that all clients' buffers hold, against one limit. */
public final class BufferPool {
    private final long capacity;
    private final AtomicLong used = new AtomicLong();

    public BufferPool(long capacity) {
        this.capacity = capacity;
    }

    public long usedBytes() {
        return used.get();
    }

    /**
     * Whether there is room for buffering that could be done without. That gets only half of the
     * pool, so clients that do not read cannot take what others need.
     */
    public boolean hasSpare(long bytes) {
        return used.get() + bytes <= capacity / 2;
    }

    boolean take(long bytes) {
        long before = used.getAndUpdate(now -> now + bytes <= capacity ? now + bytes : now);
        return before + bytes <= capacity;
    }

    void adjust(long bytes) {
        used.addAndGet(bytes);
    }
}
