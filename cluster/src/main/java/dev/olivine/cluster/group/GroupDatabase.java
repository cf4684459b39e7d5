package dev.olivine.cluster.group;

import dev.olivine.cluster.plan.ClusterPlan;
import dev.olivine.persistence.disk.Disk;
import dev.olivine.server.ClusterNode;
import dev.olivine.server.engine.UnitOfWork;
import dev.olivine.server.engine.blocking.BlockedClient.WaitOutcome;
import dev.olivine.storage.keyspace.Keyspace;

import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Consumer;

/**
 * The database that holds a group's keys, as its snapshot and log fill it. Only the holder of the
 * group's {@code applying} lock may change it.
 *
 * <p>If the heap has no room for it just now, it is unloaded: it stays empty and ignores entries
 * until the {@link GroupLoader} has it loaded again. The group goes on logging and voting.
 */
final class GroupDatabase {
    private static final Logger LOG = LoggerFactory.getLogger(GroupDatabase.class);

    private final int number;
    private final ClusterNode.Host host;
    private final Disk disk;
    private final BatchApplier applier;
    private volatile boolean loaded;
    private volatile boolean readable;
    private volatile TermIndex lastBatchEnd = TermIndex.INITIAL_VALUE;

    GroupDatabase(int number, ClusterNode.Host host, Disk disk) {
        this.number = number;
        this.host = host;
        this.disk = disk;
        this.applier = new BatchApplier(number, number, host);
    }

    boolean isLoaded() {
        return loaded;
    }

    /** Returns whether it is as committed entries left it, and not far behind. */
    boolean isReadable() {
        return readable;
    }

    void setReadable(boolean readable) {
        this.readable = readable && loaded;
    }

    /**
     * Returns the last entry that left no batch half received. It is not updated while this node
     * leads.
     */
    TermIndex lastBatchEnd() {
        return lastBatchEnd;
    }

    /** Replaces the keys with a snapshot's, or with null, with none. */
    void load(@Nullable Path snapshot, TermIndex at) throws IOException {
        unload();
        lastBatchEnd = at;
        try {
            if (snapshot != null) {
                long since = System.nanoTime();
                Keyspace keyspace = host.engine().keyspace();
                GroupSnapshotFile.load(disk, snapshot, keyspace, number, host.heap().loadBytes());
                LOG.info(
                        "Loaded the snapshot of {} at entry {} in {} ms",
                        ClusterPlan.nameOf(number),
                        at.getIndex(),
                        (System.nanoTime() - since) / 1_000_000);
            }
            loaded = true;
        } catch (HeapFullException e) {
            unloadForLackOfMemory();
        }
    }

    /** Applies the next entry of the log, whose data is null if it is Ratis's own. */
    void applyEntry(TermIndex at, @Nullable ByteString data) throws IOException {
        try {
            if (loaded) {
                applier.accept(at.getTerm(), data);
                lastBatchEnd = applier.isBetweenBatches() ? at : lastBatchEnd;
            }
        } catch (HeapFullException e) {
            unloadForLackOfMemory();
        }
    }

    void unload() {
        loaded = false;
        applier.reset();
        locked(
                work -> {
                    readable = false;
                    host.blockedClients().endAll(number, WaitOutcome.MOVED);
                    work.keyspace().database(number).clear();
                });
    }

    /**
     * Locks every shard, through the follower's engine, so that clients' caches hear of removals.
     */
    void locked(Consumer<UnitOfWork> change) {
        UnitOfWork work = new UnitOfWork(host.follower());
        work.begin(Keyspace.ALL_SHARDS);
        try {
            change.accept(work);
        } finally {
            work.end();
        }
    }

    private void unloadForLackOfMemory() {
        unload();
        LOG.info(
                "The heap has no room for {} until the other groups catch up",
                ClusterPlan.nameOf(number));
    }
}
