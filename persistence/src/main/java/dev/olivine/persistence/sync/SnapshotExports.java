package dev.olivine.persistence.sync;

import dev.olivine.persistence.backlog.ReplicationStream;
import dev.olivine.persistence.backlog.ReplicationStream.Subscription;
import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.disk.DirectoryLayout;
import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.disk.IoStep;
import dev.olivine.persistence.lifecycle.DataDirectory;
import dev.olivine.persistence.lifecycle.PersistenceExecutor;
import dev.olivine.persistence.lifecycle.Snapshotter;
import dev.olivine.persistence.rdb.RdbDialect;
import dev.olivine.persistence.rdb.RdbWriter;
import dev.olivine.storage.keyspace.Keyspace;
import dev.olivine.storage.keyspace.Snapshot;

import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.io.OutputStream;
import java.util.concurrent.atomic.AtomicReference;

/** Makes {@link OutgoingSnapshot}s. Each waits its turn on the {@link PersistenceExecutor}. */
public final class SnapshotExports {
    /** Chooses how a snapshot is written for its receiver. */
    public interface DialectChoice {
        /**
         * Throws, and names what it is, if the snapshot has something that the receiver cannot
         * hold.
         */
        RdbDialect of(Snapshot snapshot) throws DataException;
    }

    private final Disk disk;
    private final DirectoryLayout layout;
    private final Keyspace keyspace;
    private final PersistenceExecutor executor;
    private final DataDirectory directory;
    private final Snapshotter snapshotter;
    private final ReplicationStream stream;

    public SnapshotExports(
            Disk disk,
            DirectoryLayout layout,
            Keyspace keyspace,
            PersistenceExecutor executor,
            DataDirectory directory,
            Snapshotter snapshotter,
            ReplicationStream stream) {
        this.disk = disk;
        this.layout = layout;
        this.keyspace = keyspace;
        this.executor = executor;
        this.directory = directory;
        this.snapshotter = snapshotter;
        this.stream = stream;
    }

    /** Starts a snapshot in the form of a dump. */
    public OutgoingSnapshot backUp() {
        return start(
                (_, out) -> {
                    try (Snapshot snapshot = snapshotter.takeSnapshot()) {
                        snapshotter.writeTo(out, snapshot, Snapshotter.dialectOfDump(snapshot));
                    }
                });
    }

    /** Starts a snapshot that holds only the function libraries. */
    public OutgoingSnapshot backUpFunctions() {
        return start(
                (_, out) -> {
                    RdbWriter rdb = new RdbWriter(out, RdbDialect.COMMON);
                    rdb.libraries(keyspace.libraries());
                    rdb.finish();
                });
    }

    /** Starts a snapshot with a subscription to the stream from the same instant. */
    public OutgoingSnapshot forFullSync(DialectChoice dialect) {
        return start(
                (outgoing, out) -> {
                    AtomicReference<@Nullable Subscription> taken = new AtomicReference<>();
                    try (Snapshot snapshot =
                            snapshotter.takeSnapshot(() -> taken.set(stream.subscribeFromData()))) {
                        Subscription subscription = taken.get();
                        if (subscription == null) {
                            throw new IOException("the replication stream has ended");
                        }
                        outgoing.setSubscription(subscription);
                        snapshotter.writeTo(out, snapshot, dialect.of(snapshot));
                    }
                });
    }

    private interface ExportContent {
        void writeTo(OutgoingSnapshot outgoing, OutputStream out) throws IOException;
    }

    private OutgoingSnapshot start(ExportContent content) {
        OutgoingSnapshot outgoing = new OutgoingSnapshot();
        IoStep write =
                () -> {
                    directory.ensureLocked();
                    outgoing.write(disk, layout.backup(), out -> content.writeTo(outgoing, out));
                };
        var _ =
                executor.start(write)
                        .whenComplete(
                                (_, failure) ->
                                        outgoing.finish(
                                                failure == null
                                                        ? null
                                                        : PersistenceExecutor.asIo(failure)));
        return outgoing;
    }
}
