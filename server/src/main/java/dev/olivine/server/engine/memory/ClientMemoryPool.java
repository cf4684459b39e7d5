package dev.olivine.server.engine.memory;

import java.util.concurrent.atomic.AtomicLong;

/**
 * Counts the memory that all clients' buffers hold, against one limit. As it fills, the least
 * deserving uses stop first: buffers kept large for speed, then clients that do not read, then
 * large requests and replies. So ordinary clients are the last to be refused.
 */
public final class ClientMemoryPool {
    private final long capacity;
    private final AtomicLong used = new AtomicLong();

    public ClientMemoryPool(long capacity) {
        this.capacity = capacity;
    }

    public long capacity() {
        return capacity;
    }

    public long usedBytes() {
        return used.get();
    }

    boolean isPlentiful() {
        return used.get() <= capacity / 8;
    }

    boolean hasRoomForBacklogs() {
        return used.get() <= capacity / 8 * 5;
    }

    boolean take(long bytes, boolean large) {
        long limit = large ? capacity / 8 * 7 : capacity;
        return used.getAndUpdate(now -> now + bytes <= limit ? now + bytes : now) + bytes <= limit;
    }

    void adjust(long bytes) {
        used.addAndGet(bytes);
    }
}
