package dev.olivine.server.events.tracking;

import com.google.errorprone.annotations.concurrent.GuardedBy;

import dev.olivine.server.events.pubsub.PushQueue;
import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.SequencedMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.LongFunction;
import java.util.function.LongSupplier;

/**
 * Records which clients may have cached which keys. As in Redis, it does not distinguish databases.
 *
 * <p>Both a read and a change are reported here under the key's shard lock, so no change can fall
 * between a read and its record. An invalidation goes to the client's {@link PushQueue}, which the
 * client's own thread empties between requests, so it cannot overtake the reply that it
 * invalidates.
 */
public final class TrackingTable {
    /** The sizes that INFO reports. */
    public record TrackingTotals(int clients, int keys, long items, int prefixes) {}

    /** One client's interest in one prefix. */
    record Broadcast(TrackedClient tracker, Bytes prefix) {}

    /** The estimated size of the map entries and objects for one client's prefix. */
    private static final int PREFIX_BYTES = 320;

    /** The same for a key, without its readers. */
    private static final int KEY_BYTES = 160;

    /** A reader's place in a key, and the key's in that client's list, with their spare room. */
    private static final int READER_BYTES = 64;

    private final LongSupplier maxKeys;
    private final long maxBytes;

    @GuardedBy("this")
    private final Map<Long, TrackedClient> trackers = new LinkedHashMap<>();

    /** The clients that have read each key, oldest key first. */
    @GuardedBy("this")
    private SequencedMap<Bytes, TrackedKey> byKey = new LinkedHashMap<>();

    @GuardedBy("this")
    private final Map<Bytes, Set<TrackedClient>> byPrefix = new HashMap<>();

    /** How many prefixes have each length. A key is looked up at those lengths only. */
    @GuardedBy("this")
    private final NavigableMap<Integer, Integer> prefixLengths = new TreeMap<>();

    @GuardedBy("this")
    private long items;

    @GuardedBy("this")
    private long keyBytes;

    @GuardedBy("this")
    private long prefixBytes;

    private volatile boolean inUse;

    /**
     * Creates an empty table.
     *
     * @param maxKeys the limit on tracked keys, or 0 for none
     * @param maxBytes the limit on memory for keys, and separately for prefixes
     */
    public TrackingTable(LongSupplier maxKeys, long maxBytes) {
        this.maxKeys = maxKeys;
        this.maxBytes = maxBytes;
    }

    /** Whether any client has tracking on. It takes no lock. */
    public boolean isInUse() {
        return inUse;
    }

    /**
     * Turns tracking on for a client.
     *
     * @param pushQueues finds a client's queue by its id, and returns null if the client has gone
     */
    public synchronized TrackedClient start(
            long client, TrackingOptions options, LongFunction<@Nullable PushQueue> pushQueues) {
        TrackedClient tracker = new TrackedClient(this, client, options, pushQueues);
        trackers.put(client, tracker);
        inUse = true;
        return tracker;
    }

    public synchronized boolean hasRoomFor(List<Bytes> prefixes) {
        return prefixBytes + prefixes.stream().mapToLong(TrackingTable::prefixCost).sum()
                <= maxBytes;
    }

    public synchronized void addPrefix(TrackedClient tracker, Bytes prefix) {
        Bytes copy = Bytes.of(prefix.toArray());
        if (tracker.prefixes.add(copy)) {
            byPrefix.computeIfAbsent(copy, _ -> new LinkedHashSet<>(2)).add(tracker);
            prefixLengths.merge(copy.length(), 1, Integer::sum);
            prefixBytes += prefixCost(copy);
        }
    }

    /** Returns a client's prefixes, sorted. */
    public synchronized List<Bytes> prefixes(TrackedClient tracker) {
        return List.copyOf(tracker.prefixes);
    }

    /**
     * Invalidates the oldest keys until the table fits its memory limit and, unless {@code limit}
     * is 0, has at most that many keys.
     */
    public synchronized void trim(long limit) {
        while (keyBytes + items * READER_BYTES > maxBytes || (limit > 0 && byKey.size() > limit)) {
            invalidate(byKey.firstEntry().getKey(), 0);
        }
    }

    public synchronized TrackingTotals totals() {
        return new TrackingTotals(trackers.size(), byKey.size(), items, byPrefix.size());
    }

    synchronized void remember(TrackedClient tracker, Bytes key) {
        TrackedKey tracked = byKey.get(plain(key));
        if (tracked == null) {
            tracked = new TrackedKey(Bytes.of(key.toArray()));
            byKey.put(tracked.name(), tracked);
            keyBytes += keyCost(key);
        }
        if (tracked.addReader(tracker.client)) {
            tracker.keys.add(tracked);
            items++;
            trim(maxKeys.getAsLong());
        }
    }

    synchronized void stop(TrackedClient tracker) {
        if (!trackers.remove(tracker.client, tracker)) {
            return;
        }
        inUse = !trackers.isEmpty();
        for (TrackedKey key : tracker.keys) {
            if (!key.isDiscarded()) {
                key.removeReader(tracker.client);
                items--;
                if (key.readerCount() == 0) {
                    byKey.remove(key.name());
                    keyBytes -= keyCost(key.name());
                }
            }
        }
        for (Bytes prefix : tracker.prefixes) {
            byPrefix.computeIfPresent(
                    prefix, (_, all) -> all.remove(tracker) && all.isEmpty() ? null : all);
            prefixLengths.computeIfPresent(prefix.length(), (_, n) -> n == 1 ? null : n - 1);
            prefixBytes -= prefixCost(prefix);
        }
        if (!inUse) {
            forgetAll();
        }
    }

    /**
     * Invalidates a changed key for the clients that read it, and returns the BCAST registrations
     * whose prefix matches it.
     */
    synchronized List<Broadcast> changed(Bytes key, long writer) {
        invalidate(plain(key), writer);
        if (byPrefix.isEmpty()) {
            return List.of();
        }
        List<Broadcast> broadcasts = new ArrayList<>();
        for (int length : prefixLengths.headMap(key.length(), true).keySet()) {
            Bytes prefix = Bytes.of(key.slice(0, length).toArray());
            for (TrackedClient tracker : byPrefix.getOrDefault(prefix, Set.of())) {
                broadcasts.add(new Broadcast(tracker, prefix));
            }
        }
        return broadcasts;
    }

    synchronized void send(Broadcast broadcast, Set<Bytes> keys) {
        if (broadcast.tracker().equals(trackers.get(broadcast.tracker().client))) {
            broadcast.tracker().invalidate(List.copyOf(keys));
        }
    }

    /** Forgets every tracked key. The maps are replaced because clearing one does not shrink it. */
    synchronized void forgetAll() {
        byKey = new LinkedHashMap<>();
        trackers.values().forEach(TrackedClient::forgetKeys);
        items = 0;
        keyBytes = 0;
    }

    synchronized void announceFlush() {
        trackers.values().forEach(tracker -> tracker.invalidate(null));
    }

    @GuardedBy("this")
    private void invalidate(Bytes name, long writer) {
        TrackedKey key = byKey.remove(name);
        if (key == null) {
            return;
        }
        List<Bytes> changed = List.of(key.name());
        long[] readers = key.discard();
        items -= readers.length;
        keyBytes -= keyCost(name);
        for (long client : readers) {
            TrackedClient reader = Objects.requireNonNull(trackers.get(client));
            reader.noteDiscardedKey();
            if (reader.isNotifiedOf(writer)) {
                reader.invalidate(changed);
            }
        }
    }

    /** A map can order names whose hash codes collide only if all are of exactly one class. */
    private static Bytes plain(Bytes key) {
        return key.slice(0, key.length());
    }

    private static long keyCost(Bytes name) {
        return (long) name.length() + KEY_BYTES;
    }

    private static long prefixCost(Bytes prefix) {
        return (long) prefix.length() + PREFIX_BYTES;
    }
}
