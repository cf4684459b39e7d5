package dev.olivine.cluster.group;

import dev.olivine.cluster.plan.ClusterPlan;
import dev.olivine.cluster.store.RaftLogScan;
import dev.olivine.cluster.store.ReplicaDirectory;
import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.rdb.RdbDialect;
import dev.olivine.persistence.rdb.RdbWriter;
import dev.olivine.server.ClusterNode;
import dev.olivine.storage.ValueSupplier;
import dev.olivine.storage.keyspace.Keyspace;
import dev.olivine.storage.keyspace.LockedKeyspace;
import dev.olivine.storage.keyspace.Snapshot;

import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.statemachine.impl.SingleFileSnapshotInfo;

import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.function.Supplier;

/**
 * A group's snapshot and all of its log, loaded into database 0 of a server that does not run. It
 * changes no file. Closing it empties the database for the next group.
 */
public final class StoredGroup implements AutoCloseable {
    private static final int MAX_ATTEMPTS = 5;

    private final Keyspace keyspace;
    private final LockedKeyspace locked;
    private final int number;
    private final ClusterNode.Host host;

    public StoredGroup(int number, ClusterNode.Host host) {
        this.number = number;
        this.host = host;
        this.keyspace = host.engine().keyspace();
        this.locked = LockedKeyspace.ignoringExpiry(keyspace, ValueSupplier.NONE);
    }

    /**
     * Loads the entries up to any damage, and returns what the log was found to be. A running node
     * may replace the snapshot and delete the log meanwhile, and then this starts over.
     */
    public RaftLogScan load(Disk disk, ReplicaDirectory directory) throws IOException {
        for (int attempt = 1; ; attempt++) {
            try {
                RaftLogScan scan = loadOnce(disk, directory);
                SingleFileSnapshotInfo latest = directory.snapshots().find();
                if (latest == null || latest.getIndex() <= scan.last().getIndex()) {
                    return scan;
                } else if (attempt == MAX_ATTEMPTS) {
                    throw new IOException(
                            "The node replaced the files of "
                                    + ClusterPlan.nameOf(number)
                                    + " each time that they were read. Try again, or stop the node"
                                    + " first.");
                }
            } catch (NoSuchFileException e) {
                if (attempt == MAX_ATTEMPTS) {
                    throw e;
                }
            }
            close();
        }
    }

    private RaftLogScan loadOnce(Disk disk, ReplicaDirectory directory) throws IOException {
        SingleFileSnapshotInfo snapshot = directory.snapshots().find();
        if (snapshot != null) {
            GroupSnapshotFile.load(
                    disk, snapshot.getFile().getPath(), keyspace, 0, host.heap().loadBytes());
        }
        BatchApplier applier = new BatchApplier(number, 0, host);
        return directory.scanLog(
                snapshot == null ? TermIndex.INITIAL_VALUE : snapshot.getTermIndex(),
                entry -> applier.accept(entry.getTerm(), BatchEntry.dataOf(entry)));
    }

    public long keys() {
        return locked(() -> locked.database(0).size());
    }

    /** Writes the keys, unless they need another dialect. Returns whether it wrote them. */
    public boolean writeTo(RdbWriter rdb, RdbDialect dialect) throws IOException {
        try (Snapshot snapshot = locked(() -> locked.whole().snapshot(0, 1))) {
            if (!dialect.holds(snapshot)) {
                return false;
            }
            GroupSnapshotFile.writeKeys(rdb, snapshot);
            return true;
        }
    }

    @Override
    public void close() {
        locked.lock(Keyspace.ALL_SHARDS);
        try {
            locked.database(0).clear();
        } finally {
            locked.unlock();
        }
    }

    private <T> T locked(Supplier<T> work) {
        locked.lock(Keyspace.ALL_SHARDS);
        try {
            return work.get();
        } finally {
            locked.unlock();
        }
    }
}
