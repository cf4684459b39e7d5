package dev.olivine.cluster.raft;

import dev.olivine.cluster.link.Refusal;
import dev.olivine.persistence.disk.Disk;

import org.apache.ratis.proto.RaftProtos.InstallSnapshotReplyProto;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.statemachine.SnapshotInfo;
import org.apache.ratis.statemachine.StateMachineStorage;
import org.apache.ratis.statemachine.TransactionContext;
import org.apache.ratis.statemachine.impl.BaseStateMachine;
import org.apache.ratis.statemachine.impl.SingleFileSnapshotInfo;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.util.LifeCycle;
import org.apache.ratis.util.function.CheckedSupplier;
import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;

/**
 * What a group's log is applied to. This part deals with Ratis's life cycle and with snapshot
 * files, and stops the node at any fault: a copy that has missed an entry must never be served.
 */
public abstract class Machine extends BaseStateMachine {
    /**
     * What an entry is counted as beyond its own bytes, so that barriers too lead to compaction.
     */
    private static final int ENTRY_OVERHEAD_BYTES = 256;

    /** Longer than the steps in which a file system counts time. */
    private static final long FILE_TIME_STEP_MILLIS = 20;

    /** Held while the state changes, and by whoever needs it to stand still. */
    protected final ReentrantLock applying = new ReentrantLock();

    protected final Disk disk;
    protected final Consumer<Throwable> abort;
    private final SnapshotFiles snapshots;
    private final AtomicLong logBytes = new AtomicLong();
    private final CompletableFuture<Seat> seat = new CompletableFuture<>();
    private Path segments = Path.of("");
    private long segmentsSyncedAsOf;
    private volatile boolean replacing;
    private volatile boolean broken;

    protected Machine(Disk disk, Consumer<Throwable> abort) {
        this.disk = disk;
        this.abort = abort;
        this.snapshots = new SnapshotFiles(disk);
    }

    /** Replaces the state with a snapshot's, or with null, empties it. */
    protected abstract void restore(@Nullable Path snapshot, TermIndex at) throws IOException;

    /** Applies a committed entry, whose data is null if it is Ratis's own. Returns its answer. */
    protected abstract Message apply(TermIndex at, @Nullable ByteString data) throws IOException;

    public final Seat seat() {
        return seat.join();
    }

    /** About how much the log has grown since the last snapshot. */
    public final long logBytes() {
        return logBytes.get();
    }

    public final long snapshotBytes() {
        SingleFileSnapshotInfo latest = snapshots.getLatestSnapshot();
        return latest == null ? 0 : latest.getFile().getFileSize();
    }

    /** The index of the last entry in the snapshot, or -1. */
    public final long snapshotIndex() {
        SingleFileSnapshotInfo latest = snapshots.getLatestSnapshot();
        return latest == null ? RaftLog.INVALID_LOG_INDEX : latest.getIndex();
    }

    /** Where to write a snapshot before it is {@linkplain #publish published}. */
    public final Path draftFile() {
        return segments.resolveSibling("snapshot.draft");
    }

    /**
     * Makes the draft, which shows the state after an entry, the snapshot. Drops the log behind it.
     */
    public final void publish(TermIndex at) throws IOException {
        applying.lock();
        try {
            long before = snapshotIndex();
            synchronized (snapshots) {
                if (replacing || at.getIndex() <= before) {
                    return;
                }
                disk.syncDirectory(segments); // For the file of voters, whose entry may now go.
                snapshots.publish(draftFile(), at);
            }
            logBytes.set(0);
            // A follower that is at work keeps what it needs, but for no more than one round.
            seat().purge(Math.clamp(seat().slowestFollower(), before, at.getIndex()));
        } finally {
            applying.unlock();
        }
    }

    /** Loads the snapshot. Returns the index of its last entry. */
    protected final long restoreLatest() throws IOException {
        SingleFileSnapshotInfo latest = snapshots.getLatestSnapshot();
        TermIndex at = latest == null ? TermIndex.INITIAL_VALUE : latest.getTermIndex();
        restore(latest == null ? null : latest.getFile().getPath(), at);
        return at.getIndex();
    }

    final void sitIn(Seat taken) {
        seat.complete(taken);
    }

    /** Has Ratis take a piece of a snapshot. */
    final InstallSnapshotReplyProto receive(
            CheckedSupplier<InstallSnapshotReplyProto, IOException> ratis, boolean isFirstPiece)
            throws IOException {
        if (replacing) {
            throw new Refusal("the last snapshot is still being loaded");
        } else if (isFirstPiece) {
            snapshots.discardIncoming();
        }
        try {
            InstallSnapshotReplyProto reply = ratis.get();
            if (replacing) {
                snapshots.rescan();
            }
            return reply;
        } catch (IOException | RuntimeException e) {
            if (replacing) {
                fail(e);
            }
            throw e;
        }
    }

    @Override
    public final void initialize(RaftServer server, RaftGroupId id, RaftStorage storage)
            throws IOException {
        super.initialize(server, id, storage);
        segments = storage.getStorageDir().getCurrentDir().toPath();
        snapshots.init(storage);
        TornTail.cut(disk, segments);
        disk.delete(draftFile());
        load();
    }

    /** Comes when a snapshot has arrived whole, just before it takes the old one's place. */
    @Override
    public final void pause() {
        try {
            snapshots.syncIncoming();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        synchronized (snapshots) {
            replacing = true;
        }
        getLifeCycle().transition(LifeCycle.State.PAUSING);
        getLifeCycle().transition(LifeCycle.State.PAUSED);
    }

    @Override
    public final void reinitialize() throws IOException {
        try {
            snapshots.rescan();
            load();
        } catch (IOException | RuntimeException e) {
            fail(e);
            throw e;
        }
    }

    @Override
    public final CompletableFuture<Message> applyTransaction(TransactionContext transaction) {
        LogEntryProto entry = transaction.getLogEntry();
        return CompletableFuture.completedFuture(
                advance(TermIndex.valueOf(entry), entry.getStateMachineLogEntry().getLogData()));
    }

    @Override
    public final void notifyTermIndexUpdated(long term, long index) {
        var _ = advance(TermIndex.valueOf(term, index), null);
    }

    /** Comes before each sync of the log. A new segment's name must be as safe as its entries. */
    @Override
    public final CompletableFuture<Void> flush(long index) {
        try {
            long changed = Files.getLastModifiedTime(segments).toMillis();
            if (changed > segmentsSyncedAsOf) {
                // A change in the same step of time as this sync would not show, and gets another.
                segmentsSyncedAsOf =
                        Math.min(changed, InstantSource.system().millis() - FILE_TIME_STEP_MILLIS);
                disk.syncDirectory(segments);
            }
            return CompletableFuture.completedFuture(null);
        } catch (IOException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    /** Ratis syncs the file that holds its vote, but not the renaming that puts it in place. */
    final void syncVote() throws IOException {
        disk.syncDirectory(segments);
    }

    @Override
    public final void notifyLogFailed(Throwable cause, LogEntryProto entry) {
        fail(cause);
    }

    @Override
    public final StateMachineStorage getStateMachineStorage() {
        return snapshots;
    }

    private void load() throws IOException {
        applying.lock();
        try {
            getLifeCycle().transition(LifeCycle.State.STARTING);
            var _ = restoreLatest();
            SnapshotInfo latest = getLatestSnapshot();
            setLastAppliedTermIndex(
                    latest == null ? TermIndex.INITIAL_VALUE : latest.getTermIndex());
            logBytes.set(0);
            getLifeCycle().transition(LifeCycle.State.RUNNING);
            replacing = false;
        } finally {
            applying.unlock();
        }
    }

    private Message advance(TermIndex at, @Nullable ByteString data) {
        applying.lock();
        try {
            // A snapshot that is coming in holds this entry too, and may have swept the log away.
            Message answer = replacing || broken ? Message.EMPTY : apply(at, data);
            logBytes.addAndGet(ENTRY_OVERHEAD_BYTES + (data == null ? 0L : data.size()));
            updateLastAppliedTermIndex(at);
            return answer;
        } catch (IOException | RuntimeException | Error e) {
            if (!replacing) {
                fail(e);
            }
            return Message.EMPTY;
        } finally {
            applying.unlock();
        }
    }

    private void fail(Throwable cause) {
        broken = true;
        abort.accept(cause);
    }
}
