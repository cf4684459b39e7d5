package dev.olivine.persistence;

import dev.olivine.persistence.aof.Loader;
import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.disk.ProgressInput;
import dev.olivine.persistence.log.Replayer;
import dev.olivine.persistence.rdb.ElementSink;
import dev.olivine.persistence.rdb.RdbReader;
import dev.olivine.persistence.values.ValueFiles;
import dev.olivine.protocol.ProtocolException;
import dev.olivine.protocol.Request;
import dev.olivine.protocol.RequestReader;
import dev.olivine.storage.Aggregate;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Database;
import dev.olivine.storage.HashValue;
import dev.olivine.storage.Key;
import dev.olivine.storage.Keyspace;
import dev.olivine.storage.ListValue;
import dev.olivine.storage.Lookup;
import dev.olivine.storage.SetValue;
import dev.olivine.storage.SortedSetValue;
import dev.olivine.storage.Type;
import dev.olivine.storage.Unit;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;

/**
 * Loads files into the keyspace, and stops before they can exhaust the heap. Values that may be on
 * disk stay there until they are read.
 */
final class KeyspaceLoader implements Loader, RdbReader.Sink {
    private final Disk disk;
    private final Keyspace keyspace;
    private final Unit unit;
    private final Replayer replayer;
    private final ValueFiles values;
    private final long maxBytes;
    private long snapshotAddress;

    KeyspaceLoader(
            Disk disk, ValueFiles values, Keyspace keyspace, Replayer replayer, long maxBytes) {
        this.values = values;
        this.disk = disk;
        this.keyspace = keyspace;
        this.unit = Unit.ignoringExpiry(keyspace, values);
        this.replayer = replayer;
        this.maxBytes = maxBytes;
    }

    @Override
    public void loadSnapshot(Path file) throws IOException {
        snapshotAddress = values.addressOf(file);
        unit.lock(Keyspace.ALL_SHARDS);
        try {
            RdbReader.read(disk, file, keyspace.databases(), this);
        } finally {
            unit.unlock();
        }
    }

    @Override
    public void expect(long bytes) throws DataException {
        // A string is held twice for a moment: as it was read, and as it is stored.
        if (unit.usedBytes() + 2 * bytes > maxBytes) {
            throw new DataException(
                    "The stored data needs more than the %d MB that this Java heap can load. Nothing was changed; start with a larger maxmemory%s."
                            .formatted(
                                    maxBytes >> 20,
                                    keyspace.valuesOnDisk() ? "" : ", or with values-on-disk"));
        }
    }

    @Override
    public void put(int database, Bytes key, Bytes value, long valueOffset, long deadline) {
        unit.loadFrom(value.array(), snapshotAddress + valueOffset);
        unit.database(database).put(keyspace.key(key), value, deadline);
    }

    @Override
    public ElementSink collection(int database, Bytes name, Type type) {
        Database db = unit.database(database);
        Key key = keyspace.key(name);
        Lookup empty = db.overwriting();
        Aggregate collection =
                switch (type) {
                    case LIST -> empty.list(key);
                    case SET -> empty.set(key);
                    case SORTED_SET -> empty.sortedSet(key);
                    case HASH -> empty.hash(key);
                    case STRING -> throw new IllegalArgumentException("a string is no collection");
                };
        return new ElementSink() {
            @Override
            public void add(Bytes element, Bytes value, double score, long deadline) {
                switch (collection) {
                    case ListValue list -> list.push(false, element);
                    case SetValue set -> set.add(element);
                    case SortedSetValue set -> set.put(element, score);
                    case HashValue hash -> hash.put(element, value, deadline);
                }
            }

            @Override
            public void end(long deadline) {
                db.setDeadline(key, deadline);
            }
        };
    }

    @Override
    public void replay(Path file, long length) throws IOException {
        long address = values.addressOf(file);
        RequestReader reader = RequestReader.forLog();
        try (InputStream in = new ProgressInput(disk, file, length)) {
            while (reader.fill(in) >= 0) {
                expect(reader.buffered());
                for (Request request = reader.next(); request != null; request = reader.next()) {
                    String error = replayer.replay(request, address + reader.requestOffset());
                    if (error != null) {
                        throw DataException.unreadable(
                                file,
                                reader.requestOffset(),
                                "the command there fails with " + error);
                    }
                    expect(0);
                }
            }
        } catch (ProtocolException e) {
            throw DataException.unreadable(file, reader.requestOffset(), e.reply());
        }
    }
}
