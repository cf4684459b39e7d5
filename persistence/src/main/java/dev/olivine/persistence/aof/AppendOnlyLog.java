package dev.olivine.persistence.aof;

import dev.olivine.persistence.aof.LogEnvironment.FlushPurge;
import dev.olivine.persistence.aof.Manifest.ManifestPart;
import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.disk.IoStep;
import dev.olivine.storage.keyspace.Snapshot;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * A log that is switched on: how it begins, is rewritten, is read back and ends. One thread drives
 * it. Any thread may read its sizes and state, or call {@link #requestSync}.
 *
 * <p>A rewrite has three steps, and a crash after any of them leaves a whole log. At the instant of
 * the snapshot, the writer moves on to a new increment, and ends the old one with a link to it.
 * Then the snapshot is written as a new base. Last, one rename of the manifest commits the new base
 * and increment, and the old files are deleted.
 */
public final class AppendOnlyLog {
    private static final Logger LOG = LoggerFactory.getLogger(AppendOnlyLog.class);

    private final LogFiles files;
    private final SnapshotSource snapshots;
    private final FlushPurge purge;
    private final LogWriter writer;

    /** The files that hold the log. The manifest on disk may lack the last increments. */
    private Manifest manifest;

    private @Nullable FlushedLog flushed;
    private long flushesAtBase;

    private volatile long baseSize;

    /** The size of all files but the one being written. */
    private volatile long closedSize;

    private AppendOnlyLog(LogEnvironment environment, LogWriter writer, Manifest manifest) {
        this.files = environment.files();
        this.snapshots = environment.snapshots();
        this.purge = environment.purge();
        this.writer = writer;
        this.manifest = manifest;
    }

    /** Goes on with a log of Olivine's that has been loaded. No unit may be running. */
    public static AppendOnlyLog resume(LogEnvironment environment, LogScan found)
            throws IOException {
        FlushedLog flushed = FlushedLog.find(environment.files());
        LogRecovery.Reopened reopened = LogRecovery.reopen(environment.files(), found, flushed);
        LogWriter writer = environment.startWriter(reopened.file());
        writer.leaveProvisionalMode();
        writer.inherit(reopened.backlog());
        AppendOnlyLog log = new AppendOnlyLog(environment, writer, found.manifest());
        log.flushed = flushed;
        log.measure();
        return log;
    }

    /**
     * Begins a log in place of another server's, which has been loaded. Its files stay as they are.
     *
     * @param beforeCommit runs when the base is written, and the new log is about to take effect
     */
    public static AppendOnlyLog replace(
            LogEnvironment environment, LogScan foreign, IoStep beforeCommit) throws IOException {
        LogFiles files = environment.files();
        Manifest manifest = files.newManifest(foreign.manifest().highestSequence() + 1);
        FlushedLog flushed = FlushedLog.find(files);
        try {
            AppendOnlyLog log =
                    begin(
                            environment,
                            manifest,
                            beforeCommit,
                            () -> {
                                files.writeManifest(manifest);
                                dropQueueOf(foreign, files);
                            });
            log.flushed = flushed;
            return log;
        } catch (IOException e) {
            if (!files.readManifest().equals(manifest)) {
                files.delete(manifest);
            }
            throw e;
        }
    }

    private static void dropQueueOf(LogScan foreign, LogFiles files) throws IOException {
        if (foreign.hasOrphanedFrames()) {
            LOG.warn(
                    "Another server went on with the log after a crash, without the last writes in"
                            + " the queue. Those are left out, and kept in {}",
                    files.newQueueFile().setAside());
        }
        files.newQueueFile().deleteLeftover();
    }

    /**
     * Begins a log from the keyspace as it is. Units go on while the base is written.
     *
     * @param beforeCommit as for {@link #replace}
     */
    public static AppendOnlyLog begin(LogEnvironment environment, IoStep beforeCommit)
            throws IOException {
        LogFiles files = environment.files();
        Manifest manifest = files.newManifest(1);
        files.markInactive(manifest);
        return begin(environment, manifest, beforeCommit, files::activate);
    }

    private static AppendOnlyLog begin(
            LogEnvironment environment, Manifest manifest, IoStep beforeCommit, IoStep commit)
            throws IOException {
        LogFiles files = environment.files();
        SnapshotSource snapshots = environment.snapshots();
        IncrementFile first = files.createIncrement(manifest.increments().getFirst());
        SnapshotSource.TakenSnapshot<LogWriter> start =
                snapshots.takeSnapshotWith(
                        first.endAddress(), () -> environment.startWriter(first));
        AppendOnlyLog log = new AppendOnlyLog(environment, start.result(), manifest);
        log.flushesAtBase = start.flushes();
        try (Snapshot snapshot = start.snapshot()) {
            snapshots.writeBase(snapshot, files.path(manifest.baseName()));
            log.measure();
            beforeCommit.run();
            log.writer.sync(); // Leaves little to sync while the shards are locked.
            snapshots.exclusively(() -> log.activate(commit));
            return log;
        } catch (IOException e) {
            log.stop(false);
            throw e;
        }
    }

    private void activate(IoStep commit) throws IOException {
        writer.drain();
        writer.sync();
        commit.run();
        writer.leaveProvisionalMode();
    }

    public long size() {
        return closedSize + writer.length();
    }

    public long baseSize() {
        return baseSize;
    }

    public boolean isSyncing() {
        return writer.isSyncing();
    }

    /** See {@link LogWriter#syncedPosition}. */
    public long syncedPosition() {
        return writer.syncedPosition();
    }

    /** Returns the name of the base, which changes exactly when a rewrite is committed. */
    public String baseName() {
        return manifest.baseName();
    }

    /** Puts the manifest back, if a rewrite that failed had got as far as to replace it. */
    public void undoFailedCommit() throws IOException {
        if (!files.readManifest().baseName().equals(baseName())) {
            files.writeManifest(manifest);
        }
    }

    /** Returns whether the log refuses writes until {@link #resumeWrites}. */
    public boolean hasFailed() {
        return writer.hasFailed();
    }

    /**
     * Replaces the log so far with a snapshot.
     *
     * @param keepFlushes whether the latest files that hold a flush stay, so that it can be undone
     */
    public void rewrite(boolean keepFlushes) throws IOException {
        try {
            replaceWithSnapshot(keepFlushes);
        } finally {
            snapshots.endRelocation();
        }
    }

    private void replaceWithSnapshot(boolean keepFlushes) throws IOException {
        Manifest replaced = manifest;
        writer.drain(); // The increment cannot end while it lacks frames that the queue holds.
        writer.trim();
        boolean suspect = writer.isSuspect();
        ManifestPart increment = files.incrementAfter(manifest);
        IncrementFile next = files.createIncrement(increment);
        SnapshotSource.TakenSnapshot<Long> taken =
                snapshots.takeSnapshotWith(next.endAddress(), () -> writer.rotate(next));
        ManifestPart base = files.base(increment.sequence());
        try (Snapshot snapshot = taken.snapshot()) {
            awaitRotation(taken.result(), next);
            manifest = manifest.plus(increment);
            measure();
            if (!suspect) {
                writer.sync();
                files.writeManifest(manifest);
            }
            snapshots.writeBase(snapshot, files.path(base.name()));
        }
        boolean holdsFlush = taken.flushes() != flushesAtBase;
        if (holdsFlush && !keepFlushes) {
            files.deleteCutOffCopies();
            purge.run(taken.timeMillis());
        } else if (flushed != null && (holdsFlush || !keepFlushes)) {
            purgeUpTo(flushed);
        }
        if (!keepFlushes) {
            flushed = null;
        } else if (holdsFlush) {
            flushed = FlushedLog.write(files, replaced, taken.timeMillis());
        }
        Manifest rewritten = new Manifest(base, List.of(increment));
        files.writeManifest(rewritten);
        manifest = rewritten;
        flushesAtBase = taken.flushes();
        writer.forgetEarlierFiles();
        if (suspect) {
            writer.clearSuspect();
        }
        measure();
        relocate();
        files.removeAllBut(manifest, flushed);
    }

    /** Deletes the files that were kept for a flush, if they were replaced by this time. */
    public void forgetFlushesUpTo(long millis) throws IOException {
        FlushedLog old = flushed;
        if (old != null && old.replacedMillis() <= millis) {
            purgeUpTo(old);
            flushed = null;
            old.delete(files, manifest);
        }
    }

    private void purgeUpTo(FlushedLog old) throws IOException {
        files.deleteCutOffCopies(old);
        purge.run(old.replacedMillis());
    }

    /**
     * Notes that a flush came before this log began. The other files that hold its data then go as
     * if a rewrite had replaced the flush at this time.
     */
    public void noteEarlierFlush(long nowMillis) throws IOException {
        flushed = FlushedLog.write(files, manifest, nowMillis);
    }

    /** Points the values on disk at a base that has just become part of the log. */
    public void relocate() throws IOException {
        snapshots.relocate(files.path(manifest.baseName()));
        files.retireAllBut(manifest);
    }

    private void awaitRotation(long position, IncrementFile next) throws IOException {
        try {
            writer.awaitKept(position);
        } catch (IOException e) {
            next.close();
            throw e;
        }
    }

    /** Loads what the log and its queue hold, without the frame that failed. */
    public void reload(FileLoadTarget loader) throws IOException {
        QueuedFrames backlog = writer.backlog();
        long written = backlog.isEmpty() ? writer.length() : backlog.offset();
        Path base = files.path(manifest.baseName());
        loader.loadSnapshot(base, files.disk.size(base));
        for (ManifestPart part : manifest.increments()) {
            Path file = files.path(part.name());
            boolean last = part.equals(manifest.increments().getLast());
            long length = last ? written : files.disk.size(file);
            LogFileScan scan = LogFileScan.ofIncrement(files.disk, file, length, true, 0);
            if (scan.isTorn() || scan.hasBareCommands()) {
                throw DataException.unreadable(file, scan.goodLength(), "a written frame is gone");
            }
            loader.replay(file, 0, length);
            if (last) {
                loader.replayQueued(file, backlog);
            }
        }
        files.retireAllBut(manifest);
    }

    /** Removes the bytes of the frame that failed, so that a restart does not find them. */
    public void trim() throws IOException {
        writer.trim();
    }

    /** Takes writes again if the disk allows, or throws. The queue must not be broken. */
    public void resumeWrites() throws IOException {
        // Units that passed the check just before a sync failed may still be appending.
        snapshots.exclusively(writer::drain);
        if (writer.isSuspect()) {
            rewrite(true);
        }
        writer.probe();
        writer.resume();
    }

    /** Throws unless all that was acknowledged is on the disk: in the log, or else in its queue. */
    public void sync() throws IOException {
        writer.secure();
        if (writer.isSuspect()) {
            rewrite(true);
        }
        writer.sync();
    }

    /** See {@link LogWriter#requestSync}. */
    public CompletableFuture<Boolean> requestSync() {
        return writer.requestSync();
    }

    /**
     * Switches the log off, once a snapshot holds the data. If this throws, the log is still on.
     */
    public void end() throws IOException {
        if (!writer.isSuspect()) {
            // Until the directory is synced, a power cut can bring the manifest back.
            writer.sync();
        }
        snapshots.exclusively(
                () -> {
                    writer.secure();
                    files.deactivate();
                    writer.stop(false);
                });
    }

    /** Closes the files and leaves them for the next start to load. */
    public void close() throws IOException {
        stop(true);
    }

    private void stop(boolean keep) throws IOException {
        snapshots.exclusively(() -> writer.stop(keep));
    }

    private void measure() throws IOException {
        baseSize = files.disk.size(files.path(manifest.baseName()));
        long size = baseSize;
        for (ManifestPart part :
                manifest.increments().subList(0, manifest.increments().size() - 1)) {
            size += files.disk.size(files.path(part.name()));
        }
        closedSize = size;
    }
}
