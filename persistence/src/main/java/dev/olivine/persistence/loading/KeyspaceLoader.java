package dev.olivine.persistence.loading;

import dev.olivine.persistence.aof.CommandReader;
import dev.olivine.persistence.aof.FileLoadTarget;
import dev.olivine.persistence.aof.QueuedFrames;
import dev.olivine.persistence.backlog.PositionMark;
import dev.olivine.persistence.backlog.StreamPosition;
import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.disk.FileSource;
import dev.olivine.persistence.log.Replayer;
import dev.olivine.persistence.rdb.KeyBuilder;
import dev.olivine.persistence.rdb.ModuleReader;
import dev.olivine.persistence.rdb.RdbReader;
import dev.olivine.persistence.rdb.SnapshotFile;
import dev.olivine.persistence.rdb.StreamSink;
import dev.olivine.persistence.rdb.ValueSink;
import dev.olivine.persistence.values.ValueFiles;
import dev.olivine.protocol.Integers;
import dev.olivine.protocol.Request;
import dev.olivine.storage.AuxiliaryValue;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.ValueLocation;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.compact.MemberPacker;
import dev.olivine.storage.keyspace.BulkLoad;
import dev.olivine.storage.keyspace.Keyspace;
import dev.olivine.storage.keyspace.LockedKeyspace;

import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongConsumer;
import java.util.function.LongUnaryOperator;
import java.util.function.Supplier;

/**
 * Loads files into the keyspace, and stops before they can exhaust the heap. Values that may be on
 * disk stay there until they are read.
 */
public final class KeyspaceLoader implements FileLoadTarget, RdbReader.KeySink {
    private static final int MAX_HELPERS = 3;

    /** A slot takes under a third of this, so a count that is wrong cannot exhaust the heap. */
    private static final int BYTES_PER_EXPECTED_KEY = 64;

    /** Reads a whole snapshot. */
    public interface SnapshotPass {
        SnapshotFile readInto(RdbReader.KeySink sink) throws IOException;
    }

    private final Disk disk;
    private final Keyspace keyspace;
    private final LockedKeyspace locked;
    private final PersistenceHost host;
    private final Supplier<Replayer> replayers;
    private final ValueFiles values;
    private final AtomicReference<StreamPosition> position;
    private final long maxBytes;
    private final LongConsumer onSnapshotLoaded;
    private final List<Bytes> libraries = new ArrayList<>();
    private final List<AuxiliaryValue<?>> auxiliary = new ArrayList<>();
    private final MemberPacker packer = new MemberPacker();
    private Path snapshot = Path.of("");
    private long snapshotAddress;
    private long expectedKeys;
    private long loadedKeys;
    private @Nullable DecompressedValueFile decompressed;
    private @Nullable BulkLoad batches;

    /**
     * Makes a loader.
     *
     * @param onSnapshotLoaded is told how many keys each snapshot had
     * @param position is kept at where the loaded data stands in the replication stream
     */
    public KeyspaceLoader(
            Disk disk,
            ValueFiles values,
            Keyspace keyspace,
            PersistenceHost host,
            Supplier<Replayer> replayers,
            long maxBytes,
            LongConsumer onSnapshotLoaded,
            AtomicReference<StreamPosition> position) {
        this.onSnapshotLoaded = onSnapshotLoaded;
        this.position = position;
        this.values = values;
        this.disk = disk;
        this.keyspace = keyspace;
        this.locked = LockedKeyspace.ignoringExpiry(keyspace, values);
        this.host = host;
        this.replayers = replayers;
        this.maxBytes = maxBytes;
    }

    @Override
    public void loadSnapshot(Path file, long length) throws IOException {
        snapshot = file;
        snapshotAddress = values.addressOf(file);
        SnapshotFile read =
                loadKeys(sink -> SnapshotFile.read(disk, file, length, keyspace.databases(), sink));
        replay(file, read.trailerOffset(), length);
        noteLoaded(read);
    }

    /** Loads a snapshot that is in no file. Values must not be on disk. */
    public void loadSnapshot(SnapshotPass pass) throws IOException {
        noteLoaded(loadKeys(pass));
    }

    private SnapshotFile loadKeys(SnapshotPass pass) throws IOException {
        auxiliary.clear();
        expectedKeys = 0;
        loadedKeys = 0;
        SnapshotFile read;
        // This thread reads the file, which is about half of the work.
        int helpers = Math.min(Runtime.getRuntime().availableProcessors() - 1, MAX_HELPERS);
        try (ExecutorService threads =
                        Executors.newFixedThreadPool(Math.max(helpers, 1), host.threads("load"));
                BulkLoad bulk = new BulkLoad(keyspace, helpers == 0 ? null : threads)) {
            batches = bulk;
            try {
                read = pass.readInto(this);
            } finally {
                locked.unlock(); // The helpers may be waiting for this shard.
            }
            bulk.flush();
            expect(0);
            if (!libraries.isEmpty()) {
                relock(Keyspace.ALL_SHARDS);
                locked.whole().setLibraries(libraries);
            }
            for (AuxiliaryValue<?> value : auxiliary) {
                relock(Keyspace.ALL_SHARDS);
                locked.whole().setAuxiliary(value);
            }
        } finally {
            batches = null;
            locked.unlock();
            if (decompressed != null) {
                decompressed.close();
            }
        }
        return read;
    }

    private void noteLoaded(SnapshotFile read) {
        onSnapshotLoaded.accept(loadedKeys);
        position.set(PositionMark.readFields(read.auxFields()));
    }

    @Override
    public void expect(long bytes) throws DataException {
        // A string is held twice for a moment: as it was read, and as it is stored.
        if (locked.memory().usedBytes() + 2 * bytes > maxBytes) {
            throw new DataException(
                    "The stored data needs more than the %d MB that this Java heap can load. Nothing was changed; start with more memory or a larger -Xmx%s."
                            .formatted(
                                    maxBytes >> 20,
                                    keyspace.valuesOnDisk() ? "" : ", or with values-on-disk"));
        }
    }

    @Override
    public void expectKeys(int database, long keys) {
        long trusted = Math.min(keys, maxBytes / BYTES_PER_EXPECTED_KEY - expectedKeys);
        expectedKeys += trusted;
        Objects.requireNonNull(batches).expectKeys(database, trusted);
    }

    @Override
    public void library(Bytes source) {
        libraries.add(source);
    }

    @Override
    public void auxiliary(ModuleReader reader) throws IOException {
        AuxiliaryValue<?> value = reader.readAuxiliary(keyspace.moduleTypes());
        if (value != null) {
            auxiliary.add(value);
        }
    }

    @Override
    public ValueSink key(int database, Bytes name, long deadline) {
        Key key = keyspace.key(name);
        loadedKeys++;
        return new KeyBuilder(locked, database, key, deadline, packer) {
            @Override
            public void string(Bytes value, long offset) throws IOException {
                locked.unlock();
                Objects.requireNonNull(batches)
                        .add(database, key, value, deadline, addressOf(value, offset));
            }

            @Override
            protected void lockShard() {
                relock(key.shardSet());
            }

            @Override
            protected void storeCompact(ValueType type, Bytes value) {
                locked.unlock();
                Objects.requireNonNull(batches).add(database, key, type, value, deadline);
            }

            @Override
            public boolean takesPieces() {
                return !keyspace.valuesOnDisk();
            }

            @Override
            public void piece(int index, Bytes bytes) {
                relock(key.shardSet());
                locked.database(database).patch(key, index, bytes);
            }

            @Override
            public StreamSink stream() {
                relock(key.shardSet());
                return super.stream();
            }

            @Override
            public void module(ModuleReader value) throws IOException {
                relock(key.shardSet());
                super.module(value);
            }
        };
    }

    private long addressOf(Bytes value, long offset) throws IOException {
        if (offset != ValueSink.NO_OFFSET) {
            return snapshotAddress + offset;
        }
        return values.isEnabled() && value.length() > Integers.MAX_LENGTH
                ? decompressed().add(value)
                : ValueLocation.NO_ADDRESS;
    }

    @Override
    public void replay(Path file, long from, long to) throws IOException {
        if (from < to) {
            long address = values.addressOf(file);
            replay(disk, file, from, to, offset -> address + offset);
        }
    }

    @Override
    public void replayQueued(Path increment, QueuedFrames queued) throws IOException {
        if (!queued.isEmpty()) {
            replay(
                    queued.appendedTo(increment, disk),
                    increment,
                    queued.offset(),
                    queued.end(),
                    _ -> ValueLocation.NO_ADDRESS);
        }
    }

    private void replay(
            FileSource source, Path file, long from, long to, LongUnaryOperator addresses)
            throws IOException {
        // As in Redis, each file starts in database 0.
        Replayer replayer = replayers.get();
        try (CommandReader commands = new CommandReader(source, file, from, to, maxBytes / 2)) {
            commands.showAheadTo(replayer);
            for (Request request = commands.next(); request != null; request = commands.next()) {

                expect(request.size());
                String error = replayer.replay(request, addresses.applyAsLong(commands.offset()));
                if (error != null) {
                    throw commands.unreadable(
                            "the command there, %s, fails with %s"
                                    .formatted(request.text(0, 32), error));
                }
                expect(0);
            }
            position.set(commands.positionAfter(position.get()));
        }
    }

    /**
     * Locks only the shards that the next step needs, so that a replica can answer INFO while it
     * loads.
     */
    private void relock(long shardSet) {
        locked.unlock();
        locked.lock(shardSet);
    }

    private DecompressedValueFile decompressed() throws IOException {
        if (decompressed == null) {
            decompressed = new DecompressedValueFile(disk, values, snapshot);
        }
        return decompressed;
    }
}
