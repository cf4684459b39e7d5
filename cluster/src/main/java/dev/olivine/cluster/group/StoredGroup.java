package dev.olivine.cluster.group;

import dev.olivine.cluster.store.LogScan;
import dev.olivine.cluster.store.ReplicaDirectory;
import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.rdb.Dialect;
import dev.olivine.persistence.rdb.RdbWriter;
import dev.olivine.server.ClusterNode;
import dev.olivine.storage.Keyspace;
import dev.olivine.storage.Snapshot;
import dev.olivine.storage.Unit;
import dev.olivine.storage.ValueSupplier;

import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.statemachine.impl.SingleFileSnapshotInfo;

import java.io.IOException;
import java.util.function.Supplier;

/**
 * A group's snapshot and all of its log, loaded into database 0 of a server that does not run. It
 * changes no file. Closing it empties the database for the next group.
 */
public final class StoredGroup implements AutoCloseable {
    private final Keyspace keyspace;
    private final Unit unit;
    private final int number;
    private final ClusterNode.Host host;

    public StoredGroup(int number, ClusterNode.Host host) {
        this.number = number;
        this.host = host;
        this.keyspace = host.dispatch().engine().keyspace();
        this.unit = Unit.ignoringExpiry(keyspace, ValueSupplier.NONE);
    }

    /** Loads the entries up to any damage, and returns what the log was found to be. */
    public LogScan load(Disk disk, ReplicaDirectory directory) throws IOException {
        SingleFileSnapshotInfo snapshot = directory.snapshots().find();
        if (snapshot != null) {
            GroupFile.load(
                    disk, snapshot.getFile().getPath(), keyspace, 0, host.heap().loadBytes());
        }
        Repeater repeater = new Repeater(number, 0, host);
        return directory.scanLog(
                snapshot == null ? TermIndex.INITIAL_VALUE : snapshot.getTermIndex(),
                entry -> repeater.accept(entry.getTerm(), Piece.dataOf(entry)));
    }

    public long keys() {
        return locked(() -> unit.database(0).size());
    }

    /** Writes its keys, unless they need another dialect. Returns whether it has. */
    public boolean writeTo(RdbWriter rdb, Dialect dialect) throws IOException {
        try (Snapshot cut = locked(() -> unit.cut(0, 1))) {
            if (cut.hasFieldDeadlines() && dialect == Dialect.COMMON) {
                return false;
            }
            GroupFile.writeKeys(rdb, cut);
            return true;
        }
    }

    @Override
    public void close() {
        unit.lock(Keyspace.ALL_SHARDS);
        try {
            unit.database(0).clear();
        } finally {
            unit.unlock();
        }
    }

    private <T> T locked(Supplier<T> work) {
        unit.lock(Keyspace.ALL_SHARDS);
        try {
            return work.get();
        } finally {
            unit.unlock();
        }
    }
}
