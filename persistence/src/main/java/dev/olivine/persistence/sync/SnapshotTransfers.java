package dev.olivine.persistence.sync;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.olivine.persistence.disk.AtomicFile;
import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.disk.DirectoryLayout;
import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.disk.FileOutput;
import dev.olivine.persistence.disk.IoStep;
import dev.olivine.persistence.lifecycle.PersistenceExecutor;
import dev.olivine.persistence.log.EffectPublisher;
import dev.olivine.persistence.log.EffectSubscription;
import dev.olivine.persistence.rdb.RdbDialect;
import dev.olivine.persistence.rdb.RdbReader;
import dev.olivine.persistence.rdb.RdbWriter;
import dev.olivine.persistence.rdb.ValueSink;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.keyspace.Keyspace;

import org.jspecify.annotations.Nullable;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;

/**
 * Whole data sets on their way in from a primary, or out as a backup. Each passes through a
 * temporary file, so that a slow network holds up neither clients nor the {@code
 * PersistenceExecutor}. Call it with no shard locked.
 */
public final class SnapshotTransfers {
    /** A snapshot, and the effects of every unit after it. Closing it closes both. */
    public record BackupWithEffects(Backup snapshot, EffectSubscription effects)
            implements Closeable {
        @Override
        public void close() throws IOException {
            try (effects) {
                snapshot.close();
            }
        }
    }

    /** An RDB file that is open and already unlinked, and so is gone once it is closed. */
    public record Backup(InputStream content, long size) implements Closeable {
        @Override
        public void close() throws IOException {
            content.close();
        }
    }

    /** A snapshot that has arrived whole, and reads without error. Closing it deletes its file. */
    public final class Received implements Closeable {
        private final int streamDatabase;

        private Received(int streamDatabase) {
            this.streamDatabase = streamDatabase;
        }

        /**
         * Returns the database that the commands after the snapshot are for, until they select one.
         */
        public int streamDatabase() {
            return streamDatabase;
        }

        /**
         * Replaces the data, in memory and on disk. If this throws, both are as they were.
         *
         * @param maxBytes the most memory that the new data may take
         * @param blockUnits keeps every unit from reading or writing, until this has returned
         */
        public void install(long maxBytes, Runnable blockUnits) throws IOException {
            executor.call(() -> installer.run(layout.receivedSnapshot(), maxBytes, blockUnits));
        }

        @Override
        public void close() {
            installer.discard(layout.receivedSnapshot());
        }
    }

    private final Disk disk;
    private final DirectoryLayout layout;
    private final Keyspace keyspace;
    private final PersistenceExecutor executor;
    private final EffectPublisher publisher;
    private final FullSyncInstaller installer;

    public SnapshotTransfers(
            Disk disk,
            DirectoryLayout layout,
            Keyspace keyspace,
            PersistenceExecutor executor,
            EffectPublisher publisher,
            FullSyncInstaller installer) {
        this.disk = disk;
        this.layout = layout;
        this.keyspace = keyspace;
        this.executor = executor;
        this.publisher = publisher;
        this.installer = installer;
    }

    /** Stores and verifies a snapshot, on the caller's thread, which must be a platform thread. */
    public Received receive(AtomicFile.FileContent snapshot, BooleanSupplier cancelled)
            throws IOException {
        installer.ensureDirectoryLocked();
        Path file = layout.receivedSnapshot();
        try {
            try (FileOutput out = new FileOutput(disk.create(file))) {
                snapshot.writeTo(out);
            }
            return verify(file, cancelled);
        } catch (IOException e) {
            disk.delete(file);
            throw e;
        }
    }

    /** Takes a snapshot of this instant. Read it on a platform thread. */
    public Backup backUp(boolean onlyFunctions) throws IOException {
        Path file = layout.backup();
        return backUp(
                onlyFunctions
                        ? () -> writeFunctions(file)
                        : () -> installer.writeCopy(file, () -> {}));
    }

    /**
     * Takes a snapshot, and subscribes to the committed effects from the same instant on.
     *
     * @param capacityBytes how much may wait for the reader before the subscription ends
     */
    public BackupWithEffects backUpAndSubscribe(int capacityBytes) throws IOException {
        AtomicReference<@Nullable EffectSubscription> effects = new AtomicReference<>();
        EffectSubscription.checkCapacity(capacityBytes);
        Runnable subscribe = () -> effects.set(publisher.subscribe(capacityBytes));
        try {
            Backup snapshot = backUp(() -> installer.writeCopy(layout.backup(), subscribe));
            return new BackupWithEffects(snapshot, Objects.requireNonNull(effects.get()));
        } catch (IOException e) {
            Optional.ofNullable(effects.get()).ifPresent(EffectSubscription::close);
            throw e;
        }
    }

    private Backup backUp(IoStep writeFile) throws IOException {
        AtomicReference<Backup> backup = new AtomicReference<>();
        Path file = layout.backup();
        executor.call(
                () -> {
                    installer.ensureDirectoryLocked();
                    try {
                        writeFile.run();
                        long size = disk.size(file);
                        backup.set(new Backup(disk.read(file, 0), size));
                    } finally {
                        disk.delete(file);
                    }
                });
        return Objects.requireNonNull(backup.get());
    }

    /**
     * Puts the data on disk, as far as the settings keep any, and records the primaries that it
     * came from.
     */
    public void takeOverFrom(Set<String> primaries) throws IOException {
        executor.call(
                () -> {
                    installer.makeDurable();
                    Set<String> names = formerPrimaries();
                    names.addAll(primaries);
                    writeFormerPrimaries(names);
                });
    }

    public boolean hasTakenOverFrom(String primary) throws IOException {
        AtomicBoolean found = new AtomicBoolean();
        executor.call(() -> found.set(formerPrimaries().contains(primary)));
        return found.get();
    }

    public void forgetTakeOver(String primary) throws IOException {
        executor.call(
                () -> {
                    Set<String> names = formerPrimaries();
                    if (names.remove(primary)) {
                        writeFormerPrimaries(names);
                    }
                });
    }

    public HaltMarker haltMarker() {
        return new HaltMarker(disk, layout.directory(), executor);
    }

    private Set<String> formerPrimaries() throws IOException {
        Set<String> names = new TreeSet<>();
        if (disk.exists(layout.formerPrimaries())) {
            try (InputStream in = disk.read(layout.formerPrimaries(), 0)) {
                new String(in.readAllBytes(), UTF_8).lines().map(String::strip).forEach(names::add);
            }
        }
        return names;
    }

    private void writeFormerPrimaries(Set<String> names) throws IOException {
        AtomicFile.write(
                disk,
                layout.formerPrimaries(),
                out -> out.write(String.join("\n", names).getBytes(UTF_8)));
    }

    private Received verify(Path file, BooleanSupplier cancelled) throws IOException {
        RdbReader.KeySink bounded = RdbReader.KeySink.discardingUpTo(installer.maxStringBytes());
        RdbReader.KeySink sink =
                new RdbReader.KeySink() {
                    @Override
                    public void expect(long bytes) throws IOException {
                        if (cancelled.getAsBoolean()) {
                            throw new InterruptedIOException("cancelled");
                        }
                        bounded.expect(bytes);
                    }

                    @Override
                    public ValueSink key(int database, Bytes name, long deadline) {
                        return ValueSink.requiring(keyspace.moduleTypes());
                    }
                };
        long size = disk.size(file);
        try (InputStream in = disk.read(file, 0)) {
            RdbReader reader = new RdbReader(in, file.toString(), size, keyspace.databases(), sink);
            long end = reader.read();
            // A primary that is itself a replica passes its stream on with no SELECT of its own.
            String database = Objects.requireNonNullElse(reader.auxField("repl-stream-db"), "0");
            if (end < size) {
                throw DataException.unreadable(file, end, "bytes follow the end mark");
            } else if (!database.matches("\\d{1,9}")
                    || Integer.parseInt(database) >= keyspace.databases()) {
                throw DataException.unreadable(
                        file,
                        0,
                        "its stream is in database " + database + ", beyond the setting databases");
            }
            return new Received(Integer.parseInt(database));
        }
    }

    private void writeFunctions(Path file) throws IOException {
        try (FileOutput out = new FileOutput(disk.create(file))) {
            RdbWriter rdb = new RdbWriter(out, RdbDialect.COMMON);
            rdb.libraries(keyspace.libraries());
            rdb.finish();
        }
    }
}
