package dev.olivine.server.dispatch.runner;

import dev.olivine.persistence.log.FetchedValue;
import dev.olivine.protocol.MemoryAllowance;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.NeededValues;
import dev.olivine.server.engine.Engine;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.ValueLocation;
import dev.olivine.storage.ValueSupplier;
import dev.olivine.storage.keyspace.ValueTiering;
import dev.olivine.storage.value.Entry;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The values that one client's commands need from disk. They are named with the shards locked, read
 * with none locked, and kept by location, which makes them right whatever has changed meanwhile.
 *
 * <p>A value that a command asks for without having named it is read on the spot, under its locks.
 */
final class DiskValueFetcher implements ValueSupplier, NeededValues {
    /** The objects around a value. */
    private static final int OVERHEAD_BYTES = 128;

    /** The most that is fetched for commands whose turn has not come. */
    static final int MAX_BYTES_AHEAD = 128 * 1024;

    private final Engine engine;
    private final MemoryAllowance allowance;
    private Map<ValueLocation, FetchedValue> fetched = Map.of();
    private Set<ValueLocation> missing = Set.of();
    private long missingBytes;
    private long reservedBytes;
    private boolean overdrawn;

    DiskValueFetcher(Engine engine, MemoryAllowance allowance) {
        this.engine = engine;
        this.allowance = allowance;
    }

    @Override
    public void need(Entry entry) {
        ValueLocation location = entry.coldLocation();
        if (location != null) {
            need(location);
        }
    }

    /**
     * Names a key whose value is about to be read.
     *
     * @param now whether its command is the one about to run, so that the value may stay in memory
     */
    void need(ValueTiering tiering, int database, Key key, boolean now) {
        ValueLocation location = tiering.noteRead(database, key);
        if (location == null || (!now && location.length() > MAX_BYTES_AHEAD - missingBytes)) {
            return;
        }
        need(location);
        if (now && fetched.get(location) instanceof FetchedValue.Read read) {
            long room = engine.limit().bytes() - engine.keyspace().usedBytes();
            if (room >= 0) {
                tiering.offer(database, key, read.value(), room / 2 > location.length());
            }
        }
    }

    @Override
    public boolean isOverdrawn() {
        return overdrawn;
    }

    @Override
    public long missingBytes() {
        return missingBytes;
    }

    /** Reads what is missing. */
    void fetch() {
        if (overdrawn) {
            forgetMissing();
            throw new CommandException("OOM not enough memory to read these values from disk");
        }
        List<ValueLocation> locations = List.copyOf(missing);
        forgetMissing();
        List<FetchedValue> results = engine.values().readAll(locations);
        if (fetched.isEmpty()) {
            fetched = HashMap.newHashMap(locations.size());
        }
        for (int i = 0; i < locations.size(); i++) {
            fetched.put(locations.get(i), results.get(i));
        }
    }

    /**
     * Returns whether it holds more than looking ahead would fetch. So much must be dropped when
     * its command ends.
     */
    boolean holdsMuch() {
        return reservedBytes > 2 * MAX_BYTES_AHEAD;
    }

    void forgetMissing() {
        missing = Set.of();
        missingBytes = 0;
        overdrawn = false;
    }

    /** Lets go of all that was fetched. */
    void clear() {
        if (reservedBytes > 0) {
            allowance.release(reservedBytes);
            reservedBytes = 0;
            fetched = Map.of();
        }
    }

    @Override
    public Bytes read(ValueLocation location) {
        FetchedValue known = fetched.get(location);
        if (known == null) {
            need(location);
            fetch();
            return read(location);
        }
        return known.value();
    }

    private void need(ValueLocation location) {
        if (overdrawn || fetched.containsKey(location)) {
            return;
        } else if (missing.isEmpty()) {
            missing = new LinkedHashSet<>();
        }
        if (missing.add(location)) {
            long bytes = (long) OVERHEAD_BYTES + location.length();
            missingBytes += bytes;
            overdrawn = !allowance.reserve(bytes);
            reservedBytes += overdrawn ? 0 : bytes;
        }
    }
}
