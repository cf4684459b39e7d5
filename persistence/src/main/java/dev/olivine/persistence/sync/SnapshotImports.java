package dev.olivine.persistence.sync;

import dev.olivine.persistence.backlog.PositionMark;
import dev.olivine.persistence.backlog.StreamPosition;
import dev.olivine.persistence.disk.AtomicFile;
import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.disk.DirectoryLayout;
import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.disk.FileOutput;
import dev.olivine.persistence.lifecycle.PersistenceExecutor;
import dev.olivine.persistence.rdb.ModuleReader;
import dev.olivine.persistence.rdb.RdbReader;
import dev.olivine.persistence.rdb.ValueSink;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.keyspace.Keyspace;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.util.function.BooleanSupplier;

/**
 * Whole data sets on their way in from a primary. Each passes through a temporary file, so that a
 * slow network holds up neither clients nor the {@code PersistenceExecutor}. Call it with no shard
 * locked.
 */
public final class SnapshotImports {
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
         * @param position where the snapshot stands in the primary's stream
         * @param maxBytes the most memory that the new data may take
         * @param blockUnits keeps every unit from reading or writing, until this has returned
         */
        public void install(StreamPosition position, long maxBytes, Runnable blockUnits)
                throws IOException {
            executor.call(
                    () -> installer.run(layout.receivedSnapshot(), position, maxBytes, blockUnits));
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

    private final FullSyncInstaller installer;

    public SnapshotImports(
            Disk disk,
            DirectoryLayout layout,
            Keyspace keyspace,
            PersistenceExecutor executor,
            FullSyncInstaller installer) {
        this.disk = disk;
        this.layout = layout;
        this.keyspace = keyspace;
        this.executor = executor;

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

                    @Override
                    public void auxiliary(ModuleReader value) throws IOException {
                        var _ = value.readAuxiliary(keyspace.moduleTypes());
                    }
                };
        long size = disk.size(file);
        try (InputStream in = disk.read(file, 0)) {
            RdbReader reader = new RdbReader(in, file.toString(), size, keyspace.databases(), sink);
            long end = reader.read();
            // A primary that is itself a replica passes its stream on with no SELECT of its own.
            int database = PositionMark.readDatabase(reader.auxFields());
            if (end < size) {
                throw DataException.unreadable(file, end, "bytes follow the end mark");
            } else if (database < 0 || database >= keyspace.databases()) {
                throw DataException.unreadable(
                        file,
                        0,
                        "its stream is in database " + database + ", beyond the setting databases");
            }
            return new Received(database);
        }
    }
}
