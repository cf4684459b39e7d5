package dev.olivine.server.events.tracking;

import dev.olivine.server.events.pubsub.PushQueue;
import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SequencedMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.LongFunction;
import java.util.function.LongSupplier;

/**
 * Which clients may have cached which keys, in whatever database.
 *
 * <p>A read is noted, and a change is reported, under the key's shard lock, so no change slips
 * between a read and its note. An invalidation goes to a mailbox that its client's own thread
 * empties between requests, so it cannot overtake the reply that it is about.
 */
public final class TrackingTable {
    /** The sizes that INFO gives. */
    public record Totals(int clients, int keys, long items, int prefixes) {}

    /** One client's interest in one prefix. */
    record Broadcast(TrackedClient tracker, Bytes prefix) {}

    /** The map entries and objects behind one client's interest in a key or a prefix. */
    private static final int ITEM_BYTES = 320;

    private final LongSupplier maxKeys;
    private final long maxBytes;
    private final Set<TrackedClient> trackers = new LinkedHashSet<>();

    /** Oldest first. */
    private SequencedMap<Bytes, Set<TrackedClient>> byKey = new LinkedHashMap<>();

    private final Map<Bytes, Set<TrackedClient>> byPrefix = new HashMap<>();

    /** How many prefixes have each length. A key is looked up at those lengths only. */
    private final NavigableMap<Integer, Integer> prefixLengths = new TreeMap<>();

    private long items;
    private long keyBytes;
    private long prefixBytes;
    private volatile boolean inUse;

    /**
     * Makes an empty table.
     *
     * @param maxKeys 0 is no limit
     * @param maxBytes for the keys, and as much again for the prefixes
     */
    public TrackingTable(LongSupplier maxKeys, long maxBytes) {
        this.maxKeys = maxKeys;
        this.maxBytes = maxBytes;
    }

    /** Whether any client is tracked. It costs one read. */
    public boolean isInUse() {
        return inUse;
    }

    /** Takes what finds a client's mailbox by its id, unless that client is gone. */
    public synchronized TrackedClient start(
            long client, TrackingOptions options, LongFunction<@Nullable PushQueue> mailboxes) {
        TrackedClient tracker = new TrackedClient(this, client, options, mailboxes);
        trackers.add(tracker);
        inUse = true;
        return tracker;
    }

    public synchronized boolean hasRoomFor(List<Bytes> prefixes) {
        return prefixBytes + prefixes.stream().mapToLong(TrackingTable::cost).sum() <= maxBytes;
    }

    public synchronized void addPrefix(TrackedClient tracker, Bytes prefix) {
        Bytes copy = Bytes.of(prefix.toArray());
        if (tracker.prefixes.add(copy)) {
            byPrefix.computeIfAbsent(copy, _ -> new LinkedHashSet<>(2)).add(tracker);
            prefixLengths.merge(copy.length(), 1, Integer::sum);
            prefixBytes += cost(copy);
        }
    }

    /** In the order of their bytes. */
    public synchronized List<Bytes> prefixes(TrackedClient tracker) {
        return List.copyOf(tracker.prefixes);
    }

    /** Invalidates the oldest keys until the table is within its bytes, and any limit of keys. */
    public synchronized void trim(long limit) {
        while (keyBytes > maxBytes || (limit > 0 && byKey.size() > limit)) {
            invalidate(byKey.firstEntry().getKey(), 0);
        }
    }

    public synchronized Totals totals() {
        return new Totals(trackers.size(), byKey.size(), items, byPrefix.size());
    }

    synchronized void remember(TrackedClient tracker, Bytes key) {
        if (!tracker.keys.contains(key)) {
            Bytes copy = Bytes.of(key.toArray());
            tracker.keys.add(copy);
            byKey.computeIfAbsent(copy, _ -> new LinkedHashSet<>(2)).add(tracker);
            items++;
            keyBytes += cost(key);
            trim(maxKeys.getAsLong());
        }
    }

    synchronized void stop(TrackedClient tracker) {
        if (!trackers.remove(tracker)) {
            return;
        }
        inUse = !trackers.isEmpty();
        for (Bytes key : tracker.keys) {
            leave(byKey, key, tracker);
            items--;
            keyBytes -= cost(key);
        }
        for (Bytes prefix : tracker.prefixes) {
            leave(byPrefix, prefix, tracker);
            prefixLengths.computeIfPresent(prefix.length(), (_, n) -> n == 1 ? null : n - 1);
            prefixBytes -= cost(prefix);
        }
        if (!inUse) {
            forgetAll();
        }
    }

    /** Tells those who read a changed key, and returns those who have a prefix of it. */
    synchronized List<Broadcast> changed(Bytes key, long writer) {
        Bytes copy = Bytes.of(key.toArray());
        invalidate(copy, writer);
        List<Broadcast> broadcasts = new ArrayList<>();
        for (int length : prefixLengths.headMap(key.length(), true).keySet()) {
            Bytes prefix = copy.slice(0, length);
            for (TrackedClient tracker : byPrefix.getOrDefault(prefix, Set.of())) {
                broadcasts.add(new Broadcast(tracker, prefix));
            }
        }
        return broadcasts;
    }

    synchronized void send(Broadcast broadcast, Set<Bytes> keys) {
        if (trackers.contains(broadcast.tracker())) {
            broadcast.tracker().invalidate(List.copyOf(keys));
        }
    }

    /** New tables, since a map never shrinks its own. */
    synchronized void forgetAll() {
        byKey = new LinkedHashMap<>();
        trackers.forEach(tracker -> tracker.keys = new HashSet<>());
        items = 0;
        keyBytes = 0;
    }

    synchronized void announceFlush() {
        trackers.forEach(tracker -> tracker.invalidate(null));
    }

    private void invalidate(Bytes key, long writer) {
        Set<TrackedClient> readers = byKey.remove(key);
        for (TrackedClient reader : readers == null ? Set.<TrackedClient>of() : readers) {
            reader.keys.remove(key);
            items--;
            keyBytes -= cost(key);
            if (reader.hearsOf(writer)) {
                reader.invalidate(List.of(key));
            }
        }
    }

    private static void leave(
            Map<Bytes, Set<TrackedClient>> table, Bytes name, TrackedClient tracker) {
        table.computeIfPresent(name, (_, all) -> all.remove(tracker) && all.isEmpty() ? null : all);
    }

    private static long cost(Bytes name) {
        return (long) name.length() + ITEM_BYTES;
    }
}
