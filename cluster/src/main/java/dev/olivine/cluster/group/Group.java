package dev.olivine.cluster.group;

import dev.olivine.cluster.group.Positions.Fate;
import dev.olivine.cluster.plan.Member;
import dev.olivine.cluster.plan.Plan;
import dev.olivine.cluster.raft.Machine;
import dev.olivine.cluster.raft.Timing;
import dev.olivine.persistence.disk.Disk;
import dev.olivine.server.ClusterNode;
import dev.olivine.server.blocking.Waiter.Ending;
import dev.olivine.server.engine.Work;
import dev.olivine.storage.Keyspace;
import dev.olivine.storage.Snapshot;
import dev.olivine.storage.Unit;
import dev.olivine.storage.ValueSupplier;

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
import java.util.function.Consumer;

/**
 * A group's keys on this node: the database of the group's number.
 *
 * <p>While the node leads, the database is ahead of the log, and entries only settle what their
 * clients wait for. If the term ends with effects uncommitted, the database is loaded again from
 * the snapshot and the log.
 *
 * <p>Whether units may use it changes with every shard locked, so it stands still through a unit.
 */
public final class Group extends Machine {
    private static final Logger LOG = LoggerFactory.getLogger(Group.class);

    private final int number;
    private final ClusterNode.Host host;
    private final Keyspace keyspace;
    private final Positions positions;
    private final Timing timing;
    private final Runnable onChange;
    private final Repeater repeater;

    /** From an election until an entry of a later term has been applied. */
    private volatile @Nullable Leadership leadership;

    /** The same, while it takes units. */
    private volatile @Nullable Leadership serving;

    /** Whether the database is as committed entries left it, and not far behind. */
    private volatile boolean readable;

    private volatile long servingChangedNanos;
    private volatile boolean crowded;
    private volatile boolean dropped;

    /** The last entry that left no batch half received. Only a follower keeps it. */
    private TermIndex wholeAt = TermIndex.INITIAL_VALUE;

    /** Takes what to tell when it begins or ceases to lead. That must not wait. */
    public Group(
            int number,
            ClusterNode.Host host,
            Disk disk,
            Positions positions,
            Timing timing,
            Runnable onChange) {
        super(disk, host.dispatch().engine().abort());
        this.number = number;
        this.host = host;
        this.keyspace = host.dispatch().engine().keyspace();
        this.positions = positions;
        this.timing = timing;
        this.onChange = onChange;
        this.repeater = new Repeater(number, host);
    }

    public int number() {
        return number;
    }

    /** Null unless units may write now. */
    public @Nullable Leadership serving() {
        return serving;
    }

    /** When {@link #serving} last changed, by {@link System#nanoTime}. */
    public long servingChangedNanos() {
        return servingChangedNanos;
    }

    /** Whether this node leads, even if it has paused to hand over. */
    public boolean leads() {
        Leadership current = leadership;
        return current != null && !current.isOver();
    }

    /** Whether a client that accepts a follower's data may read. */
    public boolean isReadable() {
        return readable;
    }

    /** Whether another node that keeps this group has no memory to spare. */
    public boolean isCrowded() {
        return crowded;
    }

    public void setCrowded(boolean crowded) {
        this.crowded = crowded;
    }

    /** Lets readers in, if this follower has applied what its leader lately said was committed. */
    public void noteLeaderAt(long commitIndex) {
        if (!readable && applying.tryLock()) {
            try {
                if (leadership == null && !dropped && seat().appliedIndex() >= commitIndex) {
                    readable = true;
                }
            } finally {
                applying.unlock();
            }
        }
    }

    /** Makes sure that Ratis and this node agree on whether a leadership is over. */
    public void checkTerm() {
        Leadership current = leadership;
        if (current != null && !seat().leadsIn(current.term)) {
            current.end();
        } else if (current != null && current.isOver()) {
            var _ = seat().transferTo(null); // Only a new term can go on. Ratis may have refused
            // before.
        }
    }

    /** Has another node elected once all is committed, so that no request fails. Waits for that. */
    public void handOver(Member next) {
        Leadership current = serving;
        if (current == null) {
            return;
        }
        locked(work -> serve(work, current, false));
        long last = current.barrier();
        current.send();
        if (positions.fateOf(last).join() == Fate.KEPT) {
            seat().transferTo(next).exceptionally(_ -> Message.EMPTY).join();
        }
        checkTerm();
        locked(work -> serve(work, current, true));
    }

    /** Writes a snapshot and drops the log behind it. Returns false if now is no time for one. */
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

    /** Empties the database for good, once the seat is closed. */
    public void drop() {
        applying.lock();
        try {
            dropped = true;
            var _ = resign(Fate.UNKNOWN);
            empty();
        } finally {
            applying.unlock();
        }
    }

    @Override
    public void notifyNotLeader(Collection<TransactionContext> pending) {
        Leadership current = leadership;
        if (current != null) {
            current.end();
        }
    }

    @Override
    protected void restore(@Nullable Path snapshot, TermIndex at) throws IOException {
        var _ = resign(Fate.UNKNOWN); // A snapshot does not say which writes it holds.
        empty();
        repeater.reset();
        wholeAt = at;
        if (snapshot != null) {
            long since = System.nanoTime();
            GroupFile.load(disk, snapshot, keyspace, number, host.heap().loadBytes());
            LOG.info(
                    "Loaded the snapshot of {} at entry {} in {} ms",
                    Plan.nameOf(number),
                    at.getIndex(),
                    (System.nanoTime() - since) / 1_000_000);
        }
    }

    @Override
    protected Message apply(TermIndex at, @Nullable ByteString data) throws IOException {
        Leadership own = leadership;
        if (own != null && own.term == at.getTerm()) {
            Piece piece = data == null ? null : Piece.read(data);
            if (piece != null && piece.term() == own.term && piece.endsBatch()) {
                own.committed(at);
            }
            return Message.EMPTY;
        } else if (resign(Fate.LOST)) {
            rebuildBefore(at.getIndex());
        }
        repeat(at, data);
        if (data == null && seat().leadsIn(at.getTerm())) {
            lead(at.getTerm());
        }
        return Message.EMPTY;
    }

    private void repeat(TermIndex at, @Nullable ByteString data) throws IOException {
        repeater.accept(at.getTerm(), data);
        if (repeater.isBetweenBatches()) {
            wholeAt = at;
        }
    }

    private void lead(long term) {
        Leadership next = new Leadership(term, seat(), positions, timing, this::withdraw, abort);
        leadership = next;
        readable = false;
        locked(work -> serve(work, next, true));
        next.start();
        LOG.info("Leading {} in term {}", Plan.nameOf(number), term);
    }

    /** Ends any leadership. Returns whether it has left the database ahead of the log. */
    private boolean resign(Fate ofSent) {
        Leadership ended = leadership;
        if (ended == null) {
            return false;
        }
        ended.end();
        withdraw(ended);
        boolean ahead = ended.abandon(ofSent);
        leadership = null;
        readable = !ahead;
        LOG.info("No longer leading {}", Plan.nameOf(number));
        return ahead;
    }

    /** Stops units from using a leadership that is over, and sends its blocked clients on. */
    @SuppressWarnings("ReferenceEquality")
    private void withdraw(Leadership ended) {
        locked(
                work -> {
                    if (leadership == ended) {
                        serve(work, ended, false);
                        host.dispatch().waiters().endAll(number, Ending.MOVED);
                    }
                });
    }

    @SuppressWarnings("ReferenceEquality")
    private void serve(Work work, Leadership which, boolean on) {
        if (on ? !which.isOver() : serving == which) {
            servingChangedNanos = System.nanoTime();
            serving = on ? which : null;
            work.unit().mirror(number, !on);
        }
        onChange.run();
    }

    private void rebuildBefore(long index) throws IOException {
        LOG.info(
                "Rebuilding {}, which holds writes that were never committed", Plan.nameOf(number));
        for (long next = restoreLatest() + 1; next < index; next++) {
            LogEntryProto entry = seat().entry(next);
            repeat(
                    TermIndex.valueOf(entry),
                    entry.hasStateMachineLogEntry()
                            ? entry.getStateMachineLogEntry().getLogData()
                            : null);
        }
    }

    private void empty() {
        locked(
                work -> {
                    readable = false;
                    host.dispatch().waiters().endAll(number, Ending.MOVED);
                    work.unit().database(number).clear();
                });
    }

    /** Returns the entry that the draft stands at, which for a leader may never be committed. */
    private CompletableFuture<Optional<TermIndex>> writeDraft() throws IOException {
        Unit unit = Unit.ignoringExpiry(keyspace, ValueSupplier.NONE);
        CompletableFuture<Optional<TermIndex>> at;
        Snapshot cut;
        applying.lock();
        unit.lock(Keyspace.ALL_SHARDS);
        try {
            Leadership own = serving;
            if (dropped || (own == null && leadership != null)) {
                return CompletableFuture.completedFuture(Optional.empty());
            }
            at = own == null ? CompletableFuture.completedFuture(Optional.of(wholeAt)) : own.mark();
            cut = unit.cut(number, number + 1);
        } finally {
            unit.unlock();
            applying.unlock();
        }
        try (cut) {
            GroupFile.write(disk, draftFile(), cut, unit.now());
        }
        return at;
    }

    /** Through the repeating engine, so that clients' caches hear of what is removed. */
    private void locked(Consumer<Work> change) {
        Work work = new Work(host.repeating().engine());
        work.begin(Keyspace.ALL_SHARDS);
        try {
            change.accept(work);
        } finally {
            work.end();
        }
    }
}
