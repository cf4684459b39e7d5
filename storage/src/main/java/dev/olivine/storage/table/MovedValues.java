package dev.olivine.storage.table;

import com.google.errorprone.annotations.concurrent.GuardedBy;

import dev.olivine.storage.DatabaseKey;
import dev.olivine.storage.Key;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongPredicate;

/**
 * The values on disk that have passed from one key to another during a rewrite.
 *
 * <p>A rewrite finds each value's key by its name in the new base, and gives it its address there.
 * RENAME passes an address on without reading the value, so that name may be out of date. A moved
 * value is therefore known by its address instead: the base tells what that has become, and the
 * keys that have held a moved value are visited at the end.
 *
 * <p>Callers hold the locks of the keys that they name.
 */
public final class MovedValues {
    /** About what the collections here take for a key, apart from its bytes. */
    private static final int KEY_OVERHEAD_BYTES = 200;

    private final LongPredicate predatesSnapshot;
    private final AtomicLong pinnedBytes;

    /** The address that each key had at the snapshot, if its value has moved since. */
    @GuardedBy("this")
    private final Map<DatabaseKey, Long> origins = new HashMap<>();

    /** Maps the address of each moved value to its new one, or to itself until that is known. */
    @GuardedBy("this")
    private final Map<Long, Long> addresses = new HashMap<>();

    @GuardedBy("this")
    private final Set<Key> holders = new TreeSet<>();

    @GuardedBy("this")
    private long chargedBytes;

    /**
     * Begins with no move.
     *
     * @param predatesSnapshot tells by its address whether a value can be in the base
     * @param pinnedBytes the count that its own memory is added to
     */
    public MovedValues(LongPredicate predatesSnapshot, AtomicLong pinnedBytes) {
        this.predatesSnapshot = predatesSnapshot;
        this.pinnedBytes = pinnedBytes;
    }

    /**
     * Notes a move, and returns the address that the target should have.
     *
     * @param database the source's database at the snapshot, or -1 if its table is newer
     */
    public synchronized long move(int database, Key from, Key to, long address) {
        if (!predatesSnapshot.test(address)) {
            return address;
        } else if (addresses.putIfAbsent(address, address) == null) {
            origins.put(new DatabaseKey(database, from.copy()), address);
            charge(from);
        }
        for (Key key : List.of(from, to)) {
            if (holders.add(key.copy())) {
                charge(key);
            }
        }
        return current(address);
    }

    /** Notes where the base holds the value that a key had at the snapshot, if that has moved. */
    public synchronized void relocate(int database, Key key, long address) {
        Long old = origins.get(new DatabaseKey(database, key));
        if (old != null) {
            addresses.put(old, address);
            addresses.put(address, address);
        }
    }

    /** Returns whether the key that has an address has had that value since the snapshot. */
    public synchronized boolean hasStayed(long address) {
        return predatesSnapshot.test(address) && !addresses.containsKey(address);
    }

    /**
     * Returns a value's address in the base if it has moved and that is known, or else the given
     * one.
     */
    public synchronized long current(long address) {
        return addresses.getOrDefault(address, address);
    }

    /** Returns the keys, in any database, that may hold a moved value. */
    public synchronized List<Key> holders() {
        return List.copyOf(holders);
    }

    public synchronized void release() {
        pinnedBytes.addAndGet(-chargedBytes);
        chargedBytes = 0;
    }

    @GuardedBy("this")
    private void charge(Key key) {
        long bytes = KEY_OVERHEAD_BYTES + (long) key.length();
        chargedBytes += bytes;
        pinnedBytes.addAndGet(bytes);
    }
}
