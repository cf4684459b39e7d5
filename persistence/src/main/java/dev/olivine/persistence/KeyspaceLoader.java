package dev.olivine.persistence;

import dev.olivine.persistence.aof.Loader;
import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.disk.ProgressInput;
import dev.olivine.persistence.log.Replayer;
import dev.olivine.persistence.rdb.KeyBuilder;
import dev.olivine.persistence.rdb.RdbReader;
import dev.olivine.persistence.rdb.ValueSink;
import dev.olivine.persistence.values.ValueFiles;
import dev.olivine.protocol.ProtocolException;
import dev.olivine.protocol.Request;
import dev.olivine.protocol.RequestReader;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Keyspace;
import dev.olivine.storage.Unit;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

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
    private final List<Bytes> libraries = new ArrayList<>();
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
        long size = disk.size(file);
        unit.lock(Keyspace.ALL_SHARDS);
        try (InputStream in = new ProgressInput(disk, file, size)) {
            long end = new RdbReader(in, file.toString(), size, keyspace.databases(), this).read();
            if (end < size) {
                throw DataException.unreadable(file, end, "bytes follow the end mark");
            }
            if (!libraries.isEmpty()) {
                unit.setLibraries(libraries);
            }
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
    public void library(Bytes source) {
        libraries.add(source);
    }

    @Override
    public ValueSink key(int database, Bytes name, long deadline) {
        return new KeyBuilder(unit, database, keyspace.key(name), deadline) {
            @Override
            public void string(Bytes value, long offset) throws IOException {
                if (offset != NO_OFFSET) {
                    unit.loadFrom(value.array(), snapshotAddress + offset);
                }
                super.string(value, offset);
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
