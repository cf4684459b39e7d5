package dev.olivine.persistence.aof;

import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.disk.FileSource;
import dev.olivine.persistence.rdb.SnapshotFile;

import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

/**
 * A log as it was found, Olivine's or another server's, with every file checked. Nothing is
 * changed.
 *
 * <p>A rewrite moves the log on to a new increment before the manifest lists it, because listing it
 * must wait for a sync. The old increment's last frame says so, and the scan follows that link.
 *
 * <p>The log's last frames may be only in the queue's file. They count as part of it.
 */
public final class LogScan {
    private final @Nullable Manifest manifest;
    private final List<LogFileScan> scans;
    private final boolean hasOurBase;

    /** The frames in the queue that follow the last file's last good frame. */
    private final QueuedFrames found;

    /** Whether the last file's tail is only a first part of those frames. */
    private final boolean tailIsQueued;

    private LogScan(
            @Nullable Manifest manifest,
            List<LogFileScan> scans,
            boolean hasOurBase,
            QueuedFrames found,
            boolean tailIsQueued) {
        this.tailIsQueued = tailIsQueued;
        this.manifest = manifest;
        this.scans = scans;
        this.hasOurBase = hasOurBase;
        this.found = found;
    }

    /**
     * Checks the log that the manifest lists.
     *
     * @param maxBytes the most that one command or string may take
     */
    public static LogScan of(LogFiles files, long maxBytes) throws IOException {
        // The queue is read first: what a running server drops from it after that is in the files.
        QueueImage queue = QueueImage.read(files.disk, files.queuePath());
        return of(files, files.readManifest(), queue, true, maxBytes);
    }

    private static LogScan of(
            LogFiles files, Manifest listed, QueueImage queue, boolean followsLinks, long maxBytes)
            throws IOException {
        Disk disk = files.disk;
        List<LogFileScan> scans = new ArrayList<>();
        boolean hasOurBase = false;
        if (listed.base() != null) {
            Path base = files.path(listed.baseName());
            boolean exists = disk.exists(base);
            scans.add(
                    exists ? LogFileScan.ofBase(disk, base, maxBytes) : LogFileScan.missing(base));
            hasOurBase = exists && SnapshotFile.isOurs(disk, base);
        }
        Manifest manifest = listed;
        boolean mustBeOurs = hasOurBase;
        for (int i = 0; i < manifest.increments().size(); i++) {
            Path file = files.path(manifest.increments().get(i).name());
            LogFileScan scan =
                    disk.exists(file)
                            ? LogFileScan.ofIncrement(
                                    disk, file, disk.size(file), mustBeOurs, maxBytes)
                            : LogFileScan.missing(file);
            if (!scans.isEmpty()) {
                scans.add(checkedAsFollowedBy(scans.removeLast(), scan));
            }
            scans.add(scan);
            mustBeOurs = scan.continued();
            if (followsLinks && scan.continued() && i + 1 == manifest.increments().size()) {
                manifest = manifest.plus(files.incrementAfter(manifest));
            }
        }
        if (hasOurBase ? scans.size() == 1 : scans.getFirst().isFramed()) {
            throw DataException.unreadable(
                    files.manifestPath(), 0, "it must list a base and at least one increment");
        }
        LogFileScan last = scans.getLast();
        QueuedFrames found = queue.framesAfter(disk, last);
        return new LogScan(
                manifest, List.copyOf(scans), hasOurBase, found, found.beginWithTailOf(disk, last));
    }

    /** Checks the log that a rewrite kept for the sake of a flush in it. Null if there is none. */
    public static @Nullable LogScan ofFlushed(LogFiles files, long maxBytes) throws IOException {
        FlushedLog kept = FlushedLog.find(files);
        return kept == null || !kept.hasOwnFiles(files)
                ? null
                : of(files, kept.manifest(), QueueImage.empty(), false, maxBytes);
    }

    /** Checks the one file that Redis kept its log in before version 7. */
    public static LogScan ofSingleFile(Disk disk, Path file, long maxBytes) throws IOException {
        return new LogScan(
                null,
                List.of(LogFileScan.ofBase(disk, file, maxBytes)),
                false,
                QueuedFrames.none(),
                false);
    }

    private static LogFileScan checkedAsFollowedBy(LogFileScan scan, LogFileScan next) {
        boolean lacksLink = scan.isFramed() && next.isFramed() && !scan.continued();
        return scan.damage() == null && (scan.isTorn() || lacksLink)
                ? scan.damagedBy("it is cut short or damaged, and a later file follows")
                : scan;
    }

    /** Returns the log's files, in order. */
    public List<LogFileScan> parts() {
        return scans;
    }

    /** Returns the frames that the last file lacks, which a start appends to it. */
    public QueuedFrames queued() {
        return isResumable() ? found : QueuedFrames.none();
    }

    /** Returns whether a start would go on appending to this log. */
    boolean isResumable() {
        return !isForeign() && scans.stream().allMatch(scan -> scan.damage() == null);
    }

    /** Returns whether the queue has frames that damage or another server's writes have cut off. */
    boolean hasOrphanedFrames() {
        return !found.isEmpty() && queued().isEmpty();
    }

    /** Returns whether a file has a torn tail, other than a part of the queue's frames. */
    public boolean losesTail(LogFileScan scan) {
        return scan.isTorn()
                && !(tailIsQueued && scan.equals(scans.getLast()) && !queued().isEmpty());
    }

    /** As {@link #parts}, with the queue's frames at the end of the last. */
    List<LogFileScan> partsWithQueue() {
        List<LogFileScan> parts = new ArrayList<>(scans);
        if (!queued().isEmpty()) {
            parts.add(parts.removeLast().followedBy(found));
        }
        return parts;
    }

    /** Returns the bytes of the {@link #partsWithQueue}. */
    FileSource contentOn(Disk disk) {
        return queued().appendedTo(scans.getLast().file(), disk);
    }

    public boolean isSingleFile() {
        return manifest == null;
    }

    /** Returns whether Olivine began this log. Another server may have added to it. */
    public boolean isOurs() {
        return hasOurBase || scans.stream().anyMatch(LogFileScan::isFramed);
    }

    /** Returns whether another server wrote any of the log, so that Olivine cannot append to it. */
    public boolean isForeign() {
        return !hasOurBase
                || scans.stream()
                        .skip(1)
                        .anyMatch(
                                scan ->
                                        scan.hasBareCommands()
                                                || (!scan.isFramed() && scan.damage() == null));
    }

    /** Returns when Olivine last wrote to the log, or 0 if it never did. */
    public long writtenMillis(Disk disk) throws IOException {
        long based = hasOurBase ? SnapshotFile.instantMillis(disk, scans.getFirst().file()) : 0;
        return partsWithQueue().stream()
                .mapToLong(LogFileScan::lastMillis)
                .reduce(based, Math::max);
    }

    /** Returns the index of the first part that is damaged or torn, or -1. */
    public int firstBadPart() {
        return IntStream.range(0, scans.size())
                .filter(i -> scans.get(i).damage() != null || scans.get(i).isTorn())
                .findFirst()
                .orElse(-1);
    }

    /**
     * Loads it, up to a torn tail, or throws if it is damaged.
     *
     * @param allowTornTail false to refuse a torn tail as damage is refused
     */
    public void load(FileLoadTarget loader, boolean allowTornTail) throws IOException {
        for (LogFileScan scan : scans) {
            if (scan.damage() != null) {
                throw scan.damage();
            } else if (losesTail(scan) && !allowTornTail) {
                throw DataException.unreadable(
                        scan.file(),
                        scan.goodLength(),
                        "its last write is torn, and aof-load-truncated is no");
            }
        }
        for (LogFileScan scan : scans) {
            if (scan.snapshotLength() > 0) {
                loader.loadSnapshot(scan.file(), scan.snapshotLength());
            }
            loader.replay(scan.file(), scan.snapshotLength(), scan.goodLength());
        }
        loader.replayQueued(scans.getLast().file(), queued());
    }

    /**
     * Throws if the log has grown since it was scanned. Its writer must then be a server that the
     * lock could not see, as in another container.
     */
    public void checkUnchanged(Disk disk) throws IOException {
        LogFileScan last = scans.getLast();
        if (disk.size(last.file()) != last.size()) {
            throw new DataException(
                    "%s has changed while it was loaded, so another server is writing it. Stop that server with SHUTDOWN SAVE, or give this one its own dir."
                            .formatted(last.file()));
        }
    }

    /** Returns the manifest, with any increments added that were found by their links. */
    Manifest manifest() {
        return Objects.requireNonNull(manifest);
    }
}
