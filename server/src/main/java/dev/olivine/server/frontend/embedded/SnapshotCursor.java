package dev.olivine.server.frontend.embedded;

import dev.olivine.persistence.log.FetchedValue;
import dev.olivine.persistence.log.StoredValues;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.KeyRange;
import dev.olivine.storage.ValueLocation;
import dev.olivine.storage.keyspace.Database;
import dev.olivine.storage.value.Entry;

import org.jspecify.annotations.Nullable;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.function.Predicate;

/**
 * Iterates over a snapshot of one database, for one thread at a time. Values on disk are read in
 * batches and are not put back into the keyspace, so iterating does not push hot values out of
 * memory.
 */
public final class SnapshotCursor implements AutoCloseable {
    private static final int MAX_ENTRIES_AHEAD = 64;
    private static final int MAX_BYTES_AHEAD = 256 * 1024;

    private final StoredValues values;
    private final SnapshotCursors.Lease lease;
    private final Queue<Entry> ahead = new ArrayDeque<>();

    /**
     * The values read from disk for the current batch. The snapshot refers to this map and not to
     * the cursor, which could otherwise never be garbage collected.
     */
    private final Map<ValueLocation, FetchedValue> fetched = new HashMap<>();

    private Iterator<Entry> entries = Collections.emptyIterator();
    private Predicate<Bytes> wanted = _ -> true;
    private boolean withValues;

    /** Takes the snapshot. The caller must hold every shard lock. */
    SnapshotCursor(SnapshotCursors cursors, Database database, StoredValues values) {
        Map<ValueLocation, FetchedValue> known = fetched;
        this.values = values;
        this.lease =
                cursors
                .new Lease(
                        this,
                        database.search()
                                .orderedSnapshot(
                                        at -> Objects.requireNonNull(known.get(at)).value()),
                        values.pin());
    }

    /**
     * Positions the cursor at one end of a range. It will return only the keys that {@code wanted}
     * accepts.
     */
    public void start(
            KeyRange range, boolean descending, Predicate<Bytes> wanted, boolean withValues) {
        this.entries = lease.view().entries(range, descending);
        this.wanted = wanted;
        this.withValues = withValues;
        ahead.clear();
    }

    /**
     * Returns the next entry, or null at the end. The entry's value is readable until the next
     * call.
     */
    public @Nullable Entry next() {
        if (ahead.isEmpty()) {
            readAhead();
        }
        return ahead.poll();
    }

    @Override
    public void close() {
        lease.end();
        entries = Collections.emptyIterator();
        ahead.clear();
        fetched.clear();
    }

    private void readAhead() {
        List<ValueLocation> cold = new ArrayList<>();
        long bytes = 0;
        while (ahead.size() < MAX_ENTRIES_AHEAD && bytes < MAX_BYTES_AHEAD && entries.hasNext()) {
            Entry entry = entries.next();
            if (wanted.test(entry.key())) {
                ahead.add(entry);
                ValueLocation location = withValues ? entry.coldLocation() : null;
                if (location != null) {
                    cold.add(location);
                    bytes += location.length();
                }
            }
        }
        fetched.clear();
        if (!cold.isEmpty()) {
            Iterator<FetchedValue> results = values.readAll(cold).iterator();
            cold.forEach(location -> fetched.put(location, results.next()));
        }
    }
}
