package dev.olivine.cluster.group;

import dev.olivine.cluster.group.CommitPositions.CommitOutcome;
import dev.olivine.cluster.plan.ClusterMember;
import dev.olivine.cluster.plan.ClusterPlan;
import dev.olivine.cluster.raft.ClusterTimeouts;
import dev.olivine.cluster.raft.ReplicatedStateMachine;
import dev.olivine.persistence.disk.Disk;
import dev.olivine.server.ClusterNode;
import dev.olivine.server.engine.UnitOfWork;
import dev.olivine.server.engine.blocking.BlockedClient.WaitOutcome;
import dev.olivine.storage.ValueSupplier;
import dev.olivine.storage.keyspace.Keyspace;
import dev.olivine.storage.keyspace.LockedKeyspace;
import dev.olivine.storage.keyspace.Snapshot;

import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.statemachine.TransactionContext;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * One group's keys on this node, which are the database with the group's number.
 *
 * <p>A follower applies committed batches to the database. A leader runs commands first, so its
 * database is ahead of the log, and applying an entry only releases the replies that wait for it.
 * If the term ends with effects uncommitted, the database is loaded again from the snapshot and the
 * log.
 *
 * <p>{@code leaderTerm} changes under the lock {@code applying}. {@code serving} changes with every
 * shard locked, so it is stable during a unit of work. {@code applying} is always taken before the
 * shards.
 */
public final class SlotGroup extends ReplicatedStateMachine {
    private static final Logger LOG = LoggerFactory.getLogger(SlotGroup.class);

    private final int number;
    private final ClusterNode.Host host;
    private final Keyspace keyspace;
    private final CommitPositions positions;
    private final ClusterTimeouts timeouts;
    private final Runnable onChange;
    private final GroupDatabase database;

    /** This node's term, from its election until an entry of a later term has been applied. */
    private volatile @Nullable LeaderTerm leaderTerm;

    /** The same term, but only while it accepts units of work. */
    private volatile @Nullable LeaderTerm serving;

    private volatile long servingChangedNanos;

    /** The last term in which this node has led. It cannot begin again in the same term. */
    private volatile long ledTerm = -1;

    private volatile boolean peerLowOnMemory;
    private volatile boolean dropped;

    /**
     * Creates a group. {@code onChange} runs when it starts or stops leading, and must not block.
     */
    public SlotGroup(
            int number,
            ClusterNode.Host host,
            Disk disk,
            CommitPositions positions,
            ClusterTimeouts timeouts,
            Runnable onChange) {
        super(disk, host.engine().abort());
        this.number = number;
        this.host = host;
        this.keyspace = host.engine().keyspace();
        this.positions = positions;
        this.timeouts = timeouts;
        this.onChange = onChange;
        this.database = new GroupDatabase(number, host, disk);
    }

    public int number() {
        return number;
    }

    /** Returns this node's term if it accepts units of work now, and otherwise null. */
    public @Nullable LeaderTerm serving() {
        return serving;
    }

    /** Returns when {@link #serving} last changed, by {@link System#nanoTime}. */
    public long servingChangedNanos() {
        return servingChangedNanos;
    }

    /** Returns whether this node leads, even if it has paused to hand over. */
    public boolean leads() {
        LeaderTerm current = leaderTerm;
        return current != null && !current.isOver();
    }

    /** Returns whether a client that accepts a follower's data may read. */
    public boolean isReadable() {
        return database.isReadable();
    }

    /** Returns whether another node that keeps this group has no memory to spare. */
    public boolean hasPeerLowOnMemory() {
        return peerLowOnMemory;
    }

    public void setPeerLowOnMemory(boolean peerLowOnMemory) {
        this.peerLowOnMemory = peerLowOnMemory;
    }

    /** Lets readers in, if this follower has applied what its leader lately said was committed. */
    public void noteLeaderAt(long commitIndex) {
        if (!isReadable() && applying.tryLock()) {
            try {
                database.setReadable(
                        leaderTerm == null && !dropped && replica().appliedIndex() >= commitIndex);
            } finally {
                applying.unlock();
            }
        }
    }

    /** Ends this node's term if Ratis has ended it, and has Ratis step down if this node has. */
    public void checkTerm() {
        long term = ledTerm;
        LeaderTerm current = leaderTerm;
        if (current != null && !replica().leadsIn(current.term)) {
            current.end();
        } else if (current == null ? replica().leadsIn(term) : current.isOver()) {
            // Only a new term can go on. Ratis may have refused to step down before.
            var _ = replica().transferTo(null);
        }
    }

    /**
     * Transfers the leadership once every write is committed, so that no request fails. It waits
     * for the transfer.
     */
    public void handOver(ClusterMember next) {
        LeaderTerm current = serving;
        if (current == null) {
            return;
        }
        database.locked(work -> serve(work, current, false));
        long last = current.barrier();
        current.send();
        if (positions.outcomeOf(last).join() == CommitOutcome.COMMITTED) {
            replica().transferTo(next).exceptionally(_ -> Message.EMPTY).join();
        }
        checkTerm();
        database.locked(work -> serve(work, current, true));
    }

    /**
     * Writes a snapshot and drops the log behind it. Returns false if the group is unloaded or its
     * leader is changing.
     */
    public boolean compact() throws IOException {
        try {
            Optional<TermIndex> at = writeDraft().join();
            if (at.isPresent()) {
                publish(at.get());
            }
            return at.isPresent();
        } finally {
            disk.delete(draftFile());
        }
    }

    boolean isLoaded() {
        return database.isLoaded();
    }

    /** Returns whether a snapshot that is begun now would hold the log up to an index. */
    boolean holds(long index) {
        return serving != null
                || (isLoaded()
                        && leaderTerm == null
                        && database.lastBatchEnd().getIndex() >= index);
    }

    /** Empties the database until it is {@linkplain #reload reloaded}. */
    void unload() {
        applying.lock();
        try {
            var _ = resign(CommitOutcome.UNKNOWN);
            database.unload();
        } finally {
            applying.unlock();
        }
    }

    /** Loads what is committed, unless it is loaded. Returns false if that does not fit. */
    boolean reload() throws IOException {
        applying.lock();
        try {
            if (!isLoaded() && !dropped) {
                rebuildThrough(replica().appliedIndex());
            }
            return isLoaded() || dropped;
        } catch (IOException | RuntimeException e) {
            unload();
            if (isBeingReplaced() || !replica().isOpen()) {
                return true;
            }
            throw e;
        } finally {
            applying.unlock();
        }
    }

    /** Begins to serve if this node was elected while the group was unloaded. */
    void leadIfElected() {
        applying.lock();
        try {
            leadIfElected(getLastAppliedTermIndex().getTerm());
        } finally {
            applying.unlock();
        }
    }

    /**
     * Saves all that the log holds, for a group that has no leader to say what is committed. Its
     * last entries may well have been acknowledged. Returns false if that does not fit in the heap,
     * or if this node has just been elected.
     */
    boolean saveWholeLog() throws IOException {
        applying.lock();
        try {
            long last = replica().lastEntry().getIndex();
            if (leads() || dropped) {
                return false;
            } else if (last > replica().appliedIndex()) {
                return saveUnconfirmed(last);
            } else if (leaderTerm != null) {
                unload();
            }
            return reload() && compact();
        } finally {
            applying.unlock();
        }
    }

    /** Empties the database for good, once the replica is closed. */
    public void drop() {
        applying.lock();
        try {
            dropped = true;
            unload();
        } finally {
            applying.unlock();
        }
    }

    @Override
    public void notifyNotLeader(Collection<TransactionContext> pending) {
        LeaderTerm current = leaderTerm;
        if (current != null) {
            current.end();
        }
    }

    @Override
    protected void restore(@Nullable Path snapshot, TermIndex at) throws IOException {
        var _ = resign(CommitOutcome.UNKNOWN); // A snapshot does not say which writes it holds.
        database.load(snapshot, at);
    }

    @Override
    protected Message apply(TermIndex at, @Nullable ByteString data) throws IOException {
        LeaderTerm own = leaderTerm;
        if (own != null && own.term == at.getTerm()) {
            BatchEntry chunk = data == null ? null : BatchEntry.read(data);
            if (chunk != null && chunk.term() == own.term && chunk.endsBatch()) {
                own.committed(at);
            }
            return Message.EMPTY;
        } else if (resign(CommitOutcome.LOST)) {
            LOG.info(
                    "Rebuilding {}, which holds writes that were never committed",
                    ClusterPlan.nameOf(number));
            rebuildThrough(at.getIndex() - 1);
        }
        database.applyEntry(at, data);
        if (data == null) {
            leadIfElected(at.getTerm());
        }
        return Message.EMPTY;
    }

    private void leadIfElected(long term) {
        if (!isLoaded() || term <= ledTerm || !replica().leadsIn(term)) {
            return;
        }
        LeaderTerm next =
                new LeaderTerm(term, replica(), positions, timeouts, this::withdraw, abort);
        leaderTerm = next;
        ledTerm = term;
        database.setReadable(false);
        database.locked(work -> serve(work, next, true));
        next.start();
        LOG.info("Leading {} in term {}", ClusterPlan.nameOf(number), term);
    }

    /**
     * Ends this node's term, if any. Returns whether that has left the database ahead of the log.
     */
    private boolean resign(CommitOutcome ofSent) {
        LeaderTerm ended = leaderTerm;
        if (ended == null) {
            return false;
        }
        ended.end();
        withdraw(ended);
        boolean ahead = ended.abandon(ofSent);
        leaderTerm = null;
        database.setReadable(!ahead);
        LOG.info("No longer leading {}", ClusterPlan.nameOf(number));
        return ahead;
    }

    /** Stops units from using a term that is over, and redirects the group's blocked clients. */
    @SuppressWarnings("ReferenceEquality")
    private void withdraw(LeaderTerm ended) {
        database.locked(
                work -> {
                    if (leaderTerm == ended) {
                        serve(work, ended, false);
                        host.blockedClients().endAll(number, WaitOutcome.MOVED);
                    }
                });
    }

    @SuppressWarnings("ReferenceEquality")
    private void serve(UnitOfWork work, LeaderTerm which, boolean on) {
        if (on ? !which.isOver() : serving == which) {
            servingChangedNanos = System.nanoTime();
            serving = on ? which : null;
            work.keyspace().database(number).setMirror(!on);
        }
        onChange.run();
    }

    private boolean saveUnconfirmed(long last) throws IOException {
        try {
            rebuildThrough(last);
            Optional<TermIndex> at = writeDraft().join();
            if (at.isPresent()) {
                snapshots().publishUnconfirmed(at.get());
            }
            return at.isPresent();
        } finally {
            unload(); // It is ahead of what is known to be committed.
            disk.delete(draftFile());
        }
    }

    private void rebuildThrough(long index) throws IOException {
        for (long next = restoreLatest() + 1; isLoaded() && next <= index; next++) {
            LogEntryProto entry = replica().entry(next);
            database.applyEntry(TermIndex.valueOf(entry), BatchEntry.dataOf(entry));
        }
    }

    /**
     * Writes the draft snapshot. Returns its last entry, which on a leader may never be committed.
     */
    private CompletableFuture<Optional<TermIndex>> writeDraft() throws IOException {
        LockedKeyspace locked = LockedKeyspace.ignoringExpiry(keyspace, ValueSupplier.NONE);
        CompletableFuture<Optional<TermIndex>> at;
        Snapshot snapshot;
        applying.lock();
        locked.lock(Keyspace.ALL_SHARDS);
        try {
            LeaderTerm own = serving;
            if (!isLoaded() || (own == null && leaderTerm != null)) {
                return CompletableFuture.completedFuture(Optional.empty());
            }
            at =
                    own == null
                            ? CompletableFuture.completedFuture(
                                    Optional.of(database.lastBatchEnd()))
                            : own.mark();
            snapshot = locked.whole().snapshot(number, number + 1);
        } finally {
            locked.unlock();
            applying.unlock();
        }
        try (snapshot) {
            GroupSnapshotFile.write(disk, draftFile(), snapshot, locked.now());
        }
        return at;
    }
}
