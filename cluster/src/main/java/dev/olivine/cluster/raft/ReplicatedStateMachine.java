package dev.olivine.cluster.raft;

import dev.olivine.cluster.bus.CallRefusedException;
import dev.olivine.cluster.store.ReplicaDirectory;
import dev.olivine.cluster.store.SnapshotFiles;
import dev.olivine.cluster.store.SyncMark;
import dev.olivine.persistence.disk.Disk;

import org.apache.ratis.proto.RaftProtos.InstallSnapshotReplyProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.statemachine.SnapshotInfo;
import org.apache.ratis.statemachine.SnapshotRetentionPolicy;
import org.apache.ratis.statemachine.StateMachineStorage;
import org.apache.ratis.statemachine.TransactionContext;
import org.apache.ratis.statemachine.impl.BaseStateMachine;
import org.apache.ratis.statemachine.impl.SingleFileSnapshotInfo;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.util.IOUtils;
import org.apache.ratis.util.LifeCycle;
import org.apache.ratis.util.TimeDuration;
import org.jspecify.annotations.Nullable;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;

/**
 * The state that a group's log is applied to. This base class handles Ratis's life cycle and the
 * snapshot files, and stops the node at any fault, because a copy that has missed an entry must
 * never be served.
 *
 * <p>A leader's snapshot is installed in three steps. {@link #receive} stores its chunks. {@link
 * #pause} syncs and publishes the file before Ratis drops the log. {@link #reinitialize} loads it.
 * Between the last two, {@code replacing} is set and entries are skipped.
 *
 * <p>The lock {@code applying} comes before any shard's lock and before the monitor of the {@link
 * SnapshotFiles}. Ratis's callbacks hold it while they call {@link #apply} and {@link #restore}.
 */
public abstract class ReplicatedStateMachine extends BaseStateMachine {
    /**
     * What an entry is counted as beyond its own bytes, so that barriers too lead to compaction.
     */
    private static final int ENTRY_OVERHEAD_BYTES = 256;

    /** The files of the copy, once Ratis has said where they are. */
    private record ReplicaFiles(
            ReplicaDirectory directory, SyncMark mark, SnapshotReceiver receiver) {}

    /** Held while the state changes, and by any thread that needs it not to change. */
    protected final ReentrantLock applying = new ReentrantLock();

    protected final Disk disk;
    protected final Consumer<Throwable> abort;
    private final AtomicLong logBytes = new AtomicLong();
    private final CompletableFuture<RaftReplica> attachedReplica = new CompletableFuture<>();
    private volatile @Nullable ReplicaFiles store;
    private volatile CompletableFuture<?> purged = CompletableFuture.completedFuture(null);
    private volatile boolean replacing;
    private volatile boolean broken;

    protected ReplicatedStateMachine(Disk disk, Consumer<Throwable> abort) {
        this.disk = disk;
        this.abort = abort;
    }

    /** Replaces the state with a snapshot's, or with null, empties it. */
    protected abstract void restore(@Nullable Path snapshot, TermIndex at) throws IOException;

    /** Applies a committed entry, whose data is null if it is Ratis's own. Returns its answer. */
    protected abstract Message apply(TermIndex at, @Nullable ByteString data) throws IOException;

    public final RaftReplica replica() {
        return attachedReplica.join();
    }

    /** Returns about how much the log has grown since the last snapshot. */
    public final long logBytes() {
        return logBytes.get();
    }

    public final long snapshotBytes() {
        SingleFileSnapshotInfo latest = snapshots().latest();
        return latest == null ? 0 : latest.getFile().getFileSize();
    }

    /** Returns the index of the last entry in the snapshot, or -1. */
    public final long snapshotIndex() {
        return snapshots().latestEntry().getIndex();
    }

    /** Returns where to write a snapshot before it is {@linkplain #publish published}. */
    public final Path draftFile() {
        return snapshots().draftFile();
    }

    /**
     * Makes the draft, which shows the state after an entry, the snapshot. Drops the log behind it.
     */
    public final void publish(TermIndex at) throws IOException {
        applying.lock();
        try {
            long before = snapshotIndex();
            synchronized (snapshots()) {
                if (replacing || at.getIndex() <= before) {
                    return;
                }
                directory().syncNames(); // For the file of voters, whose entry may now go.
                snapshots().publish(draftFile(), at);
            }
            logBytes.set(0);
            // Entries that a live follower still needs stay in the log until the next snapshot.
            purged =
                    replica()
                            .purge(
                                    Math.clamp(
                                            replica().followers().slowestIndex(),
                                            before,
                                            at.getIndex()));
        } finally {
            applying.unlock();
        }
    }

    /**
     * Deletes all that the snapshot has superseded, even if a follower must then be sent the
     * snapshot. The copy must have caught up.
     */
    public final void deleteHistory() throws IOException {
        IOUtils.getFromFuture(
                CompletableFuture.allOf(purged, replica().purge(snapshotIndex())),
                () -> "the deletion of old segments",
                TimeDuration.ONE_MINUTE);
        directory().syncNames();
        directory().deleteCutTails();
        store().receiver().close();
    }

    /** Loads the snapshot. Returns the index of its last entry. */
    protected final long restoreLatest() throws IOException {
        SingleFileSnapshotInfo latest = snapshots().latest();
        TermIndex at = latest == null ? TermIndex.INITIAL_VALUE : latest.getTermIndex();
        restore(latest == null ? null : latest.getFile().getPath(), at);
        return at.getIndex();
    }

    /** Returns whether a leader's snapshot is replacing this copy's snapshot and log. */
    protected final boolean isBeingReplaced() {
        return replacing;
    }

    protected final SnapshotFiles snapshots() {
        return directory().snapshots();
    }

    final ReplicaDirectory directory() {
        return store().directory();
    }

    final SyncMark mark() {
        return store().mark();
    }

    final void attachTo(RaftReplica replica) {
        attachedReplica.complete(replica);
    }

    /** Stores a chunk of a leader's snapshot. */
    final InstallSnapshotReplyProto receive(InstallSnapshotRequestProto request, RaftServer server)
            throws IOException {
        if (replacing) {
            throw new CallRefusedException("the last snapshot is still being loaded");
        }
        try {
            return store().receiver().receive(request, server);
        } catch (IOException | RuntimeException e) {
            if (replacing) {
                fail(e);
            }
            throw e;
        }
    }

    /** Closes the files that Ratis does not own. Ratis must have closed first. */
    final void closeFiles() throws IOException {
        ReplicaFiles open = store;
        if (open != null) {
            try (SyncMark _ = open.mark()) {
                open.receiver().close();
            }
        }
    }

    final void fail(Throwable cause) {
        broken = true;
        abort.accept(cause);
    }

    @Override
    public final void initialize(RaftServer server, RaftGroupId id, RaftStorage storage)
            throws IOException {
        super.initialize(server, id, storage);
        var directory = new ReplicaDirectory(disk, storage.getStorageDir().getRoot().toPath());
        store =
                new ReplicaFiles(
                        directory, directory.recover(false), new SnapshotReceiver(disk, directory));
        load();
    }

    /**
     * Ratis calls this when a snapshot has arrived whole, before it drops the log that the snapshot
     * replaces.
     */
    @Override
    public final void pause() {
        try {
            TermIndex at = store().receiver().finish();
            replica().truncateIfDiverged(at);
            synchronized (snapshots()) {
                replacing = true;
                snapshots().publish(snapshots().incomingFile(), at);
            }
            mark().raiseTo(at);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        getLifeCycle().transition(LifeCycle.State.PAUSING);
        getLifeCycle().transition(LifeCycle.State.PAUSED);
    }

    @Override
    public final void reinitialize() throws IOException {
        try {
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

    /**
     * Ratis calls this before each sync of the log. A new segment's name must be as durable as its
     * entries.
     */
    @Override
    public final CompletableFuture<Void> flush(long index) {
        try {
            directory().syncChangedNames();
            return CompletableFuture.completedFuture(null);
        } catch (IOException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    @Override
    public final void notifyLogFailed(Throwable cause, LogEntryProto entry) {
        fail(cause);
    }

    @Override
    public final StateMachineStorage getStateMachineStorage() {
        return new StateMachineStorage() {
            @Override
            public @Nullable SnapshotInfo getLatestSnapshot() {
                return store == null ? null : snapshots().latest();
            }

            @Override
            public File getSnapshotDir() {
                return snapshots().scratchDirectory().toFile();
            }

            @Override
            public void init(RaftStorage unused) {}

            @Override
            public void format() {}

            @Override
            public void cleanupOldSnapshots(SnapshotRetentionPolicy unused) {}
        };
    }

    private ReplicaFiles store() {
        return Objects.requireNonNull(store);
    }

    private void load() throws IOException {
        applying.lock();
        try {
            getLifeCycle().transition(LifeCycle.State.STARTING);
            var _ = restoreLatest();
            setLastAppliedTermIndex(snapshots().latestEntry());
            logBytes.set(0);
            purged = CompletableFuture.completedFuture(null); // Ratis has dropped its queue.
            getLifeCycle().transition(LifeCycle.State.RUNNING);
            replacing = false;
        } finally {
            applying.unlock();
        }
    }

    private Message advance(TermIndex at, @Nullable ByteString data) {
        applying.lock();
        try {
            mark().raiseTo(at); // A leader counts its own log, and is about to tell its clients.
            if (data == null) {
                directory().restrictNewFiles(); // Ratis has just stored the voters.
            }
            // An incoming snapshot holds this entry too, and Ratis may have dropped the log
            // already.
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
}
