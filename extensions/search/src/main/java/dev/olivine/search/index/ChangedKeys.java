package dev.olivine.search.index;

import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The keys that an index follows, and which of them it has yet to read again. A write only marks
 * its key, and so costs the same however much of it is indexed. A mark is harmless if the write is
 * rolled back.
 *
 * <p>{@link #mark} needs the key's shard locked, and the rest every shard, unless it only counts.
 */
final class ChangedKeys {
    private final Map<Bytes, FollowedKey> followed = new ConcurrentHashMap<>();
    private final Queue<FollowedKey> changed = new ConcurrentLinkedQueue<>();
    private final AtomicLong marks = new AtomicLong();
    private final AtomicLong taken = new AtomicLong();
    private final AtomicLong heapBytes = new AtomicLong();

    /**
     * Notes that a key has changed.
     *
     * @param mayBelong false if only a key that is followed already is of interest
     */
    void mark(Bytes name, boolean mayBelong) {
        FollowedKey key = followed.get(name);
        if (key == null && mayBelong) {
            key = new FollowedKey(Bytes.of(name.toArray()));
            followed.put(key.name, key);
            heapBytes.addAndGet(key.heapBytes());
        }
        if (key != null && !key.isChanged) {
            key.isChanged = true;
            changed.add(key);
            marks.incrementAndGet();
        }
    }

    /** Returns the key that has waited longest, or null. */
    @Nullable FollowedKey take() {
        FollowedKey key = changed.poll();
        if (key != null) {
            key.isChanged = false;
        }
        return key;
    }

    /** Counts a key as taken, once its new state is where whoever waits for it will look. */
    void countTaken() {
        taken.incrementAndGet();
    }

    /** Stops following a key that has just been taken. */
    void forget(FollowedKey key) {
        followed.remove(key.name);
        heapBytes.addAndGet(-key.heapBytes());
    }

    /** Returns how many marks there have been. Keys are taken in the same order. */
    long marks() {
        return marks.get();
    }

    long taken() {
        return taken.get();
    }

    long heapBytes() {
        return heapBytes.get();
    }
}
