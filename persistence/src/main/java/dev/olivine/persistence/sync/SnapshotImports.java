package dev.olivine.persistence.sync;

import dev.olivine.persistence.backlog.StreamPosition;
import dev.olivine.persistence.disk.DirectoryLayout;
import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.lifecycle.PersistenceExecutor;
import dev.olivine.persistence.loading.PersistenceHost;
import dev.olivine.persistence.rdb.ModuleReader;
import dev.olivine.persistence.rdb.RdbReader;
import dev.olivine.persistence.rdb.ValueSink;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.keyspace.Keyspace;

import java.io.IOException;
import java.io.InputStream;

/**
 * Whole data sets on their way in from a primary. Call it with no shard locked.
 *
 * <p>A server that has data goes on serving it while the snapshot is verified and stored in a
 * temporary file, so a slow network holds up neither clients nor the {@code PersistenceExecutor}. A
 * server that has none has nothing to serve or to protect, and loads the snapshot as it arrives.
 */
public final class SnapshotImports {
    private final Disk disk;
    private final DirectoryLayout layout;
    private final Keyspace keyspace;
    private final PersistenceExecutor executor;
    private final FullSyncInstaller installer;
    private final PersistenceHost host;

    public SnapshotImports(
            Disk disk,
            DirectoryLayout layout,
            Keyspace keyspace,
            PersistenceExecutor executor,
            FullSyncInstaller installer,
            PersistenceHost host) {
        this.disk = disk;
        this.layout = layout;
        this.keyspace = keyspace;
        this.executor = executor;
        this.installer = installer;
        this.host = host;
    }

    /**
     * Replaces the data with a snapshot, in memory and on disk. If this throws, both are as they
     * were. The caller's thread must be a platform thread.
     *
     * @param size how many bytes the stream has, or {@link RdbReader#UNKNOWN_SIZE}
     * @param announced the id and the offset that the primary gave for the snapshot
     * @param maxBytes the most memory that the new data may take
     * @param blockUnits keeps every unit from reading or writing, until this has returned
     * @return where the new data stands in the primary's stream
     */
    public StreamPosition install(
            InputStream in, long size, StreamPosition announced, long maxBytes, Runnable blockUnits)
            throws IOException {
        installer.ensureDirectoryLocked();
        try (IncomingSnapshot snapshot =
                new IncomingSnapshot(
                        in, size, disk, layout.receivedSnapshot(), host.threads("sync"))) {
            FullSyncInstaller.SnapshotLoad load = prepareLoad(snapshot);
            executor.call(() -> installer.run(snapshot, load, announced, maxBytes, blockUnits));
            return snapshot.positionAt(announced);
        }
    }

    private FullSyncInstaller.SnapshotLoad prepareLoad(IncomingSnapshot snapshot)
            throws IOException {
        // Values on disk are left in the file that is loaded, until a rewrite has moved them.
        boolean inMemory = !keyspace.valuesOnDisk();
        boolean mayBeKept = inMemory && snapshot.isOurs() && installer.commitsToDisk();
        if (inMemory && installer.holdsNothing()) {
            if (mayBeKept) {
                snapshot.store(true);
            }
            return loader -> loader.loadSnapshot(sink -> snapshot.read(keyspace.databases(), sink));
        }
        snapshot.store(mayBeKept);
        long size = snapshot.read(keyspace.databases(), verifier()).trailerOffset();
        return loader -> loader.loadSnapshot(layout.receivedSnapshot(), size);
    }

    private RdbReader.KeySink verifier() {
        RdbReader.KeySink bounded = RdbReader.KeySink.discardingUpTo(host.maxLoadBytes() / 2);
        ValueSink values = ValueSink.requiring(keyspace.moduleTypes());
        return new RdbReader.KeySink() {
            @Override
            public void expect(long bytes) throws IOException {
                bounded.expect(bytes);
            }

            @Override
            public ValueSink key(int database, Bytes name, long deadline) {
                return values;
            }

            @Override
            public void auxiliary(ModuleReader value) throws IOException {
                var _ = value.readAuxiliary(keyspace.moduleTypes());
            }
        };
    }
}
