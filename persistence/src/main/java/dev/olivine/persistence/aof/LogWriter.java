package dev.olivine.persistence.aof;

import com.google.errorprone.annotations.concurrent.GuardedBy;

import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.disk.IoStep;
import dev.olivine.persistence.log.EffectLog;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * The two threads that put a {@link LogQueue} on disk, from when the log is switched on until it is
 * switched off. One writes frames. The other syncs each second, so that a slow sync holds up no
 * write.
 *
 * <p>Most frames come from the {@link QueueRing}, many to a write. If that write fails they stay
 * there as a <em>backlog</em>, and are written to the same place again, so its stray bytes do no
 * harm. Any other frame that fails leaves stray bytes that must go, and breaks the queue.
 *
 * <p>A failed sync is worse: the system may have dropped the pages, and will call the next sync a
 * success. So from then on the files are <em>suspect</em>, and only a rewrite makes them good
 * again.
 *
 * <p>Only the thread that owns the directory drives it. Any thread may read its state or call
 * {@link #requestSync}. {@code syncLock} keeps syncs apart, and keeps a file from being closed
 * during one.
 */
public final class LogWriter {
    /** Starts a writer on an increment. */
    public interface Starter {
        LogWriter start(IncrementFile file, QueueFile queueFile);
    }

    private static final Logger LOG = LoggerFactory.getLogger(LogWriter.class);
    private static final int PADDING_LINE_BYTES = 512;
    private static final int MIN_PROBE_BYTES = 64 * 1024;
    private static final int MAX_PROBE_BYTES = 16 * 1024 * 1024;

    private final LogQueue queue;
    private final QueueFile queueFile;
    private final Supplier<FsyncPolicy> policy;
    private final InstantSource clock;
    private final Runnable onBroken;
    private final CompletableFuture<?> writing;
    private final ScheduledExecutorService syncing;
    private final ReentrantLock syncLock = new ReentrantLock();

    /** The file being written, after any earlier ones that are not yet synced. */
    private final List<IncrementFile> files = new CopyOnWriteArrayList<>();

    /** The sync that has been asked for and has not begun, which later callers can share. */
    private final AtomicReference<@Nullable CompletableFuture<Boolean>> nextSync =
            new AtomicReference<>();

    private final AtomicLong syncedPosition = new AtomicLong();

    private volatile boolean suspect;
    private volatile boolean hasStrayBytes;
    private volatile long failedBytes;
    private volatile @Nullable IOException failure;

    /** Starts the threads, with the queue in its provisional mode. Every shard must be locked. */
    public LogWriter(
            LogQueue queue,
            IncrementFile file,
            QueueFile queueFile,
            Supplier<FsyncPolicy> policy,
            InstantSource clock,
            Function<String, ThreadFactory> threads,
            Runnable onBroken) {
        this.queue = queue;
        this.queueFile = queueFile;
        this.policy = policy;
        this.clock = clock;
        this.onBroken = onBroken;
        files.add(file);
        queue.open(file.endAddress());
        writing =
                CompletableFuture.runAsync(
                        this::write, task -> threads.apply("aof").newThread(task).start());
        syncing = Executors.newSingleThreadScheduledExecutor(threads.apply("fsync"));
        var _ = syncing.scheduleAtFixedRate(this::syncOnSchedule, 1, 1, TimeUnit.SECONDS);
    }

    /** Makes units wait for the log from now on. All must be synced, and every shard locked. */
    void leaveProvisionalMode() {
        syncedPosition.set(queue.written());
        queue.use(LogQueue.QueueMode.ON);
    }

    /** Takes over the frames that a start could not append, and refuses writes if there are any. */
    void inherit(QueuedFrames backlog) {
        if (!backlog.isEmpty()) {
            queue.refuse(
                    "MISCONF Errors writing to the AOF file: it lacks the queue's last writes");
            queue.inherit(backlog, files.getLast().endAddress());
        }
    }

    /** Returns a copy of the frames that are only in the queue. */
    QueuedFrames backlog() {
        return queue.backlog();
    }

    /** Sends later units to another file. Every shard must be locked. */
    long rotate(IncrementFile successor) {
        return queue.rotate(successor);
    }

    /** Returns the length of the good frames in the file being written, with the queue's. */
    long length() {
        return Math.max(queue.unwritten().to(), files.getLast().length());
    }

    /** Returns whether writes are refused until {@link #resume}. */
    boolean hasFailed() {
        return queue.isRefusing();
    }

    /** Returns the position up to which a power cut would lose nothing. */
    long syncedPosition() {
        return syncedPosition.get();
    }

    boolean isSyncing() {
        return syncLock.isLocked();
    }

    boolean isSuspect() {
        return suspect;
    }

    /** Waits until a position is kept, or throws why it never will be. */
    void awaitKept(long position) throws IOException {
        if (!queue.awaitKept(position)) {
            throw new IOException(describeFailure(), failure);
        }
    }

    /** Waits until all that was appended is written. It tries a backlog once more. */
    void drain() throws IOException {
        if (!queue.awaitWritten(queue.flush())) {
            throw new IOException(describeFailure(), failure);
        }
    }

    /** As {@link #drain}, but a backlog that the log still cannot take is synced where it is. */
    void secure() throws IOException {
        long position = queue.flush();
        if (!queue.awaitWritten(position)) {
            if (!queue.awaitKept(position) && queue.isBroken()) {
                throw new IOException(describeFailure(), failure);
            }
            queueFile.sync();
        }
    }

    /** Syncs all that is written, oldest file first. */
    void sync() throws IOException {
        syncLock.lock();
        try {
            if (suspect) {
                throw new IOException(describeFailure(), failure);
            }
            long written = queue.written();
            syncFiles();
            syncedPosition.accumulateAndGet(written, Math::max);
        } finally {
            syncLock.unlock();
        }
    }

    /**
     * Has the syncing thread sync all that is appended by now. Any thread may call it. The result
     * is false if the writer has stopped.
     */
    CompletableFuture<Boolean> requestSync() {
        CompletableFuture<Boolean> synced = new CompletableFuture<>();
        CompletableFuture<Boolean> shared = nextSync.compareAndExchange(null, synced);
        if (shared != null) {
            return shared;
        }
        try {
            syncing.execute(() -> syncOnRequest(synced));
        } catch (RejectedExecutionException e) {
            synced.complete(false);
        }
        return synced;
    }

    /** Removes what a failed write left. Until it succeeds, nothing may be appended. */
    void trim() throws IOException {
        if (hasStrayBytes) {
            markSuspectOnFailure(files.getLast()::trim);
            hasStrayBytes = false;
        }
    }

    /** Throws unless the disk now has room for as much as it failed to take. */
    void probe() throws IOException {
        String line = "#".repeat(PADDING_LINE_BYTES - 2) + "\r\n";
        int bytes = Math.clamp(failedBytes, MIN_PROBE_BYTES, MAX_PROBE_BYTES);
        hasStrayBytes = true;
        try {
            files.getLast()
                    .probe(FrameBuffer.of(line.repeat(bytes / line.length())), clock.millis());
        } finally {
            trim();
        }
    }

    /** Forgets the files before the current one, which a rewrite has just replaced. */
    void forgetEarlierFiles() {
        syncLock.lock();
        try {
            while (files.size() > 1) {
                close(files.removeFirst());
            }
        } finally {
            syncLock.unlock();
        }
    }

    /** Marks the files as good, after a rewrite that began when they were already suspect. */
    void clearSuspect() {
        suspect = false;
    }

    /** Takes writes again. The queue must be drained. */
    void resume() throws IOException {
        sync();
        queueFile.deleteLeftover();
        queue.refuse(null);
    }

    /**
     * Writes what is queued and ends the threads. No unit may be running.
     *
     * @param keep whether the files stay in use, and so must be synced
     */
    void stop(boolean keep) throws IOException {
        queue.use(LogQueue.QueueMode.OFF);
        queue.stopWriter();
        writing.join();
        syncing.close();
        boolean hasBacklog = queue.unwritten().size() > 0;
        try {
            if (keep && hasBacklog) {
                keepBacklog();
            } else if (keep) {
                appendEndFrame();
                sync();
                queueFile.deleteLeftover();
            }
        } finally {
            queue.close();
            files.forEach(LogWriter::close);
            if (!hasBacklog) {
                queueFile.deleteOwn();
            }
        }
    }

    /** Leaves the frames that the log cannot take in the queue's file, for the next start. */
    private void keepBacklog() throws IOException {
        queueFile.sync();
        hasStrayBytes = true;
        trim();
        sync();
        LOG.warn(
                "The append-only file lacks the last writes, which stay in its queue. Make room,"
                    + " and start Olivine or run olivine check --repair before another server reads"
                    + " it");
    }

    /**
     * Ends the file with an empty frame, so that damage to the last real one cannot pass for a torn
     * tail.
     */
    private void appendEndFrame() throws IOException {
        trim();
        try {
            files.getLast().append(new FrameBuffer(), clock.millis());
        } catch (IOException e) {
            hasStrayBytes = true;
            trim();
        }
    }

    private void write() {
        for (LogQueue.Write taken = queue.take(); taken != null; taken = queue.take()) {
            IncrementFile file = files.getLast();
            long length = file.length();
            try {
                if (taken instanceof PendingFrame frame) {
                    write(frame, file);
                } else {
                    write((QueueRing.RingRange) taken, file);
                }
                file.publish();
                queue.written(taken, files.getLast().length());
            } catch (IOException | RuntimeException | OutOfMemoryError e) {
                if (taken instanceof PendingFrame) {
                    file.takeBackTo(length);
                    hasStrayBytes = true;
                }
                failedBytes = taken.size();
                failure = e instanceof IOException known ? known : new IOException(e);
                if (!queue.isRefusing()) {
                    LOG.error("Cannot write to the append-only file: {}", describeFailure());
                }
                if (queue.fail(refusal(), file.endAddress())) {
                    onBroken.run();
                }
            }
        }
    }

    private void write(QueueRing.RingRange frames, IncrementFile file) throws IOException {
        long started = System.nanoTime();
        file.append(frames);
        queue.took(EffectLog.DiskStep.WRITE, started);
    }

    private void write(PendingFrame taken, IncrementFile file) throws IOException {
        long offset = file.length();
        if (taken.size() > 0) {
            long started = System.nanoTime();
            file.append(taken.inOrder(), clock.millis());
            queue.took(EffectLog.DiskStep.WRITE, started);
            if (waitsForSyncs() && taken.hasUnits()) {
                sync();
                syncedPosition.accumulateAndGet(taken.position, Math::max);
            }
        }
        if (taken.successor != null) {
            file.append(FrameBuffer.of(FrameFormat.CONTINUED), clock.millis());
            queue.use(QueueRing.closed());
            files.add(taken.successor);
            queueFile.wipe();
        } else if (taken.size() > 0 && queue.mode() == LogQueue.QueueMode.ON && !waitsForSyncs()) {
            openRing(file, offset, taken.inOrder());
        }
    }

    /** Lets later frames go through the ring, given one that the file has just got at an offset. */
    private void openRing(IncrementFile file, long offset, FrameBuffer anchor) {
        ByteBuffer bytes = queueFile.anchor(offset, anchor);
        if (bytes != null) {
            queue.use(
                    new QueueRing(
                            bytes, file.frames(), file.length(), clock, () -> !waitsForSyncs()));
        }
    }

    private boolean waitsForSyncs() {
        return policy.get() == FsyncPolicy.ALWAYS;
    }

    private void syncOnSchedule() {
        var _ = queue.awaitWritten(queue.flush());
        queueFile.raiseFloor(() -> queue.unwritten().from());
        if (policy.get() != FsyncPolicy.NO && !suspect) {
            try {
                sync();
                if (queue.isStalled()) {
                    queueFile.sync();
                }
            } catch (IOException e) {
                LOG.error("Cannot sync the append-only file: {}", DataException.describe(e));
            }
        }
    }

    private void syncOnRequest(CompletableFuture<Boolean> synced) {
        nextSync.set(null); // What is written from here on may miss this sync.
        try {
            drain();
            sync();
            synced.complete(true);
        } catch (IOException | RuntimeException | Error e) {
            LOG.error("Cannot sync the append-only file: {}", describeFailure());
            synced.completeExceptionally(e);
        }
    }

    @GuardedBy("syncLock")
    private void syncFiles() throws IOException {
        IncrementFile previous = null;
        for (IncrementFile file : files) {
            if (previous != null) {
                close(files.removeFirst());
            }
            long started = System.nanoTime();
            markSuspectOnFailure(file::sync);
            queue.took(EffectLog.DiskStep.SYNC, started);
            previous = file;
        }
    }

    private void markSuspectOnFailure(IoStep action) throws IOException {
        try {
            action.run();
        } catch (IOException e) {
            failure = e;
            suspect = true;
            if (queue.mode() == LogQueue.QueueMode.ON) {
                queue.refuse(refusal());
            }
            throw e;
        }
    }

    private String refusal() {
        return "MISCONF Errors writing to the AOF file: " + describeFailure();
    }

    private String describeFailure() {
        IOException cause = failure;
        return cause == null ? "the log failed" : DataException.describe(cause);
    }

    private static void close(IncrementFile file) {
        try {
            file.close();
        } catch (IOException e) {
            LOG.warn("Cannot close an append-only file: {}", DataException.describe(e));
        }
    }
}
