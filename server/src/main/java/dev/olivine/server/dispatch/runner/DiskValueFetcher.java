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
 * <p>Room for each value is reserved as it is named. If that runs out, the rest are only counted.
 * The client then lets go of all that it holds, waits for the whole amount, and names them again.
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

    /** The part of {@link #reservedBytes} that no value has taken. */
    private long unusedBytes;

    /** The size of the values that were named after the room ran out. */
    private long lackingBytes;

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
        return lackingBytes > engine.limit().maxFetchBytes();
    }

    @Override
    public boolean holds(ValueLocation location) {
        return engine.values().holds(location);
    }

    /** Returns whether values were named that there was no room for. */
    boolean lacksRoom() {
        return lackingBytes > 0;
    }

    /**
     * Waits for room for all that was named, which must then be named again. No shard may be
     * locked.
     *
     * @param waits how often the same request has waited before
     */
    void awaitRoom(int waits) {
        long bytes = reservedBytes - unusedBytes + lackingBytes;
        forgetMissing();
        clear();
        long withReply = Math.clamp(engine.limit().maxFetchBytes(), bytes, 2 * bytes);
        if (waits == 0
                ? allowance.awaitRoom(withReply, withReply)
                : allowance.awaitMoreRoom(withReply, withReply)) {
            reservedBytes = withReply;
        } else if (allowance.reserve(bytes)) {
            reservedBytes = bytes;
        } else {
            throw outOfMemory();
        }
        unusedBytes = reservedBytes;
    }

    /**
     * Sets room aside for a reply as long as the missing values, or returns false. Otherwise
     * readers could fill the room with values, and none of them could answer.
     */
    boolean reserveForReply() {
        long more = missingBytes - unusedBytes;
        if (more <= MAX_BYTES_AHEAD) {
            return true;
        } else if (!allowance.reserve(more)) {
            return false;
        }
        reservedBytes += more;
        unusedBytes += more;
        return true;
    }

    /** Hands over the room that no value has taken. If it were released, a waiter would get it. */
    long takeUnused() {
        long bytes = unusedBytes;
        reservedBytes -= bytes;
        unusedBytes = 0;
        return bytes;
    }

    @Override
    public long missingBytes() {
        return missingBytes;
    }

    /** Reads what is missing. */
    void fetch() {
        if (lacksRoom()) {
            forgetMissing();
            throw outOfMemory();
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
        lackingBytes = 0;
    }

    /**
     * Gives up the values that there was no room for, if they were only named ahead of their turn.
     */
    void forgetLacking() {
        lackingBytes = 0;
    }

    /** Lets go of all that was fetched. */
    void clear() {
        if (reservedBytes > 0) {
            allowance.release(reservedBytes);
            reservedBytes = 0;
            unusedBytes = 0;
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
        if (fetched.containsKey(location) || missing.contains(location)) {
            return;
        }
        long bytes = (long) OVERHEAD_BYTES + location.length();
        missingBytes += bytes;
        if (lacksRoom() || !reserve(bytes)) {
            lackingBytes += bytes;
            return;
        } else if (missing.isEmpty()) {
            missing = new LinkedHashSet<>();
        }
        missing.add(location);
    }

    private boolean reserve(long bytes) {
        long more = Math.max(bytes - unusedBytes, 0);
        if (more > 0 && !allowance.reserve(more)) {
            return false;
        }
        reservedBytes += more;
        unusedBytes -= bytes - more;
        return true;
    }

    private static CommandException outOfMemory() {
        return new CommandException("OOM not enough memory to read these values from disk");
    }
}
