package dev.olivine.persistence.aof;

import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.rdb.SnapshotFile;

import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

/**
 * A log as it was found, Olivine's or a peer's, with every file checked. Nothing is changed.
 *
 * <p>A rewrite moves the log on to a new increment before the manifest lists it, because listing it
 * must wait for a sync. The old increment's last frame says so, and the survey follows that link.
 */
public final class LogSurvey {
    private final @Nullable Manifest manifest;
    private final List<PartScan> scans;
    private final boolean hasOurBase;

    private LogSurvey(@Nullable Manifest manifest, List<PartScan> scans, boolean hasOurBase) {
        this.manifest = manifest;
        this.scans = scans;
        this.hasOurBase = hasOurBase;
    }

    /**
     * Checks the log that the manifest lists.
     *
     * @param maxBytes the most that one command or string may take
     */
    public static LogSurvey of(LogFiles files, long maxBytes) throws IOException {
        return of(files, files.readManifest(), true, maxBytes);
    }

    private static LogSurvey of(
            LogFiles files, Manifest listed, boolean followsLinks, long maxBytes)
            throws IOException {
        Disk disk = files.disk;
        List<PartScan> scans = new ArrayList<>();
        boolean hasOurBase = false;
        if (listed.base() != null) {
            Path base = files.path(listed.baseName());
            boolean exists = disk.exists(base);
            scans.add(exists ? PartScan.ofBase(disk, base, maxBytes) : PartScan.missing(base));
            hasOurBase = exists && SnapshotFile.isOurs(disk, base);
        }
        Manifest manifest = listed;
        boolean mustBeOurs = hasOurBase;
        for (int i = 0; i < manifest.increments().size(); i++) {
            Path file = files.path(manifest.increments().get(i).name());
            PartScan scan =
                    disk.exists(file)
                            ? PartScan.ofIncrement(
                                    disk, file, disk.size(file), mustBeOurs, maxBytes)
                            : PartScan.missing(file);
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
        return new LogSurvey(manifest, List.copyOf(scans), hasOurBase);
    }

    /** Checks the log that a rewrite kept for the sake of a flush in it. Null if there is none. */
    public static @Nullable LogSurvey ofFlushed(LogFiles files, long maxBytes) throws IOException {
        FlushedLog kept = FlushedLog.find(files);
        return kept == null || !kept.hasOwnFiles(files)
                ? null
                : of(files, kept.manifest(), false, maxBytes);
    }

    /** Checks the one file that Redis kept its log in before version 7. */
    public static LogSurvey ofSingleFile(Disk disk, Path file, long maxBytes) throws IOException {
        return new LogSurvey(null, List.of(PartScan.ofBase(disk, file, maxBytes)), false);
    }

    private static PartScan checkedAsFollowedBy(PartScan scan, PartScan next) {
        boolean lacksLink = scan.isFramed() && next.isFramed() && !scan.continued();
        return scan.damage() == null && (scan.isTorn() || lacksLink)
                ? scan.damagedBy("it is cut short or damaged, and a later file follows")
                : scan;
    }

    /** Its files, in order. */
    public List<PartScan> parts() {
        return scans;
    }

    public boolean isSingleFile() {
        return manifest == null;
    }

    /** Whether Olivine began this log. A peer may have added to it. */
    public boolean isOurs() {
        return hasOurBase || scans.stream().anyMatch(PartScan::isFramed);
    }

    /** Whether another server wrote any of it, so that Olivine cannot append to it. */
    public boolean isForeign() {
        return !hasOurBase
                || scans.stream()
                        .skip(1)
                        .anyMatch(
                                scan ->
                                        scan.hasBareCommands()
                                                || (!scan.isFramed() && scan.damage() == null));
    }

    /** When Olivine last wrote to it, or 0 if it never did. */
    public long writtenMillis(Disk disk) throws IOException {
        long based = hasOurBase ? SnapshotFile.cutMillis(disk, scans.getFirst().file()) : 0;
        return scans.stream().mapToLong(PartScan::lastMillis).reduce(based, Math::max);
    }

    /** The index of the first part that is damaged or torn, or -1. */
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
    public void load(Loader loader, boolean allowTornTail) throws IOException {
        for (PartScan scan : scans) {
            if (scan.damage() != null) {
                throw scan.damage();
            } else if (scan.isTorn() && !allowTornTail) {
                throw DataException.unreadable(
                        scan.file(),
                        scan.goodLength(),
                        "its last write is torn, and aof-load-truncated is no");
            }
        }
        for (PartScan scan : scans) {
            if (scan.snapshotLength() > 0) {
                loader.loadSnapshot(scan.file(), scan.snapshotLength());
            }
            loader.replay(scan.file(), scan.snapshotLength(), scan.goodLength());
        }
    }

    /**
     * Throws if the log has grown since it was surveyed. Its writer must then be a server that the
     * lock could not see, as in another container.
     */
    public void checkUnchanged(Disk disk) throws IOException {
        PartScan last = scans.getLast();
        if (disk.size(last.file()) != last.size()) {
            throw new DataException(
                    "%s has changed while it was loaded, so another server is writing it. Stop that server with SHUTDOWN SAVE, or give this one its own dir."
                            .formatted(last.file()));
        }
    }

    /** With the increments that were found by their links. */
    Manifest manifest() {
        return Objects.requireNonNull(manifest);
    }
}
