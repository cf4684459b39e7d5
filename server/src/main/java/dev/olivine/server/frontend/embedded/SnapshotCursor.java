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
 * One thread's walk over a database as it was at one instant. Values on disk are fetched some at a
 * time, and never come back into the keyspace, so a walk pushes out nothing that is hot.
 */
public final class SnapshotCursor implements AutoCloseable {
    private static final int MAX_ENTRIES_AHEAD = 64;
    private static final int MAX_BYTES_AHEAD = 256 * 1024;

    private final StoredValues values;
    private final SnapshotCursors.Lease lease;
    private final Queue<Entry> ahead = new ArrayDeque<>();

    /** The view refers to this and not to the reading, which could otherwise never be dropped. */
    private final Map<ValueLocation, FetchedValue> fetched = new HashMap<>();

    private Iterator<Entry> entries = Collections.emptyIterator();
    private Predicate<Bytes> wanted = _ -> true;
    private boolean withValues;

    /** Every shard must be locked. */
    SnapshotCursor(SnapshotCursors readings, Database database, StoredValues values) {
        Map<ValueLocation, FetchedValue> known = fetched;
        this.values = values;
        this.lease =
                readings
                .new Lease(
                        this,
                        database.search().view(at -> Objects.requireNonNull(known.get(at)).value()),
                        values.pin());
    }

    /** Starts at one end of a range, for the keys that pass a test. */
    public void start(
            KeyRange range, boolean descending, Predicate<Bytes> wanted, boolean withValues) {
        this.entries = lease.view().entries(range, descending);
        this.wanted = wanted;
        this.withValues = withValues;
        ahead.clear();
    }

    /** Returns null at the end. An entry's value can be asked for until the next call. */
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
