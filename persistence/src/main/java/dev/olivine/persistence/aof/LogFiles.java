package dev.olivine.persistence.aof;

import dev.olivine.persistence.aof.Manifest.ManifestPart;
import dev.olivine.persistence.disk.AtomicFile;
import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.disk.DirectoryLayout;
import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.disk.DiskFile;
import dev.olivine.persistence.values.ValueFiles;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.random.RandomGenerator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The log's directory: the names in it, and the steps that change it safely.
 *
 * <p>While there is a manifest, a start loads the log. Log files without one are refused, because
 * someone may have lost it, unless the <em>inactive</em> mark is there. That mark is the manifest
 * under another name, so one rename switches the log on or off.
 */
public final class LogFiles {
    private static final Logger LOG = LoggerFactory.getLogger(LogFiles.class);
    private static final Pattern SEQUENCE = Pattern.compile("\\.(\\d{1,18})\\.");
    private static final Pattern CUT_OFF_COPY =
            Pattern.compile(
                    "("
                            + Pattern.quote(LogRecovery.TORN)
                            + "\\d+|"
                            + Pattern.quote(LogRepair.SUFFIX)
                            + ")\\+*$");

    final Disk disk;
    private final ValueFiles values;
    private final Path directory;
    private final String prefix;
    private final RandomGenerator salts;
    private final Pattern partName;

    public LogFiles(
            Disk disk, ValueFiles values, Path directory, String prefix, RandomGenerator salts) {
        this.values = values;
        this.disk = disk;
        this.directory = directory;
        this.prefix = prefix;
        this.salts = salts;
        this.partName =
                Pattern.compile(
                        Pattern.quote(prefix) + "\\.\\d+\\.(base\\.(rdb|aof)|incr\\.aof|synced)");
    }

    /** Returns the log's files for a tool that works on them with no server. */
    public static LogFiles offline(Disk disk, DirectoryLayout layout) {
        return new LogFiles(
                disk,
                new ValueFiles(disk, false),
                layout.logDirectory(),
                layout.logPrefix(),
                new SecureRandom());
    }

    /**
     * Returns whether there is a log to load.
     *
     * @throws DataException if there are log files, but nothing says what they are
     */
    public boolean isActive() throws IOException {
        Set<String> names = disk.list(directory);
        if (names.contains(manifestName())) {
            return true;
        }
        if (names.stream().anyMatch(this::isArchiveNote)) {
            return false;
        }
        for (String name : names) {
            boolean leftOver = names.contains(markName()) && partName.matcher(name).matches();
            if (!leftOver
                    && !AtomicFile.isTemporary(name, prefix)
                    && name.matches(".*\\.(aof|rdb|manifest)")) {
                throw new DataException(
                        "%s holds %s, but no %s. Restore that manifest, set appendfilename to the name that the files have, or move them away."
                                .formatted(directory, name, manifestName()));
            }
        }
        return false;
    }

    /** Switches the log off, if it is on. {@link #removeInactive} then deletes its files. */
    public void deactivate() throws IOException {
        if (has(manifestName())) {
            disk.rename(path(manifestName()), path(markName()));
        }
    }

    public void removeInactive() throws IOException {
        if (has(markName())) {
            removeAllBut(Set.of());
            disk.syncDirectory(directory);
            disk.delete(path(markName()));
        }
    }

    /** Deletes what starts and repairs have cut off the log and kept beside it. */
    public void deleteCutOffCopies() throws IOException {
        deleteCutOffCopies(null);
    }

    /**
     * The same, but spares what was cut off the files that followed a log. That holds none of the
     * data which that log flushed, and may be the only copy of later writes.
     */
    void deleteCutOffCopies(@Nullable FlushedLog upTo) throws IOException {
        for (String name : names()) {
            if (name.startsWith(prefix)
                    && CUT_OFF_COPY.matcher(name).find()
                    && (upTo == null || !follows(name, upTo))) {
                LOG.info("Deleting {}, since it may hold data that was flushed", path(name));
                disk.delete(path(name));
            }
        }
    }

    /** Numbers start again when the log is switched on, and a copy changes times, so both count. */
    private boolean follows(String name, FlushedLog log) throws IOException {
        Matcher number = SEQUENCE.matcher(name.substring(prefix.length()));
        return number.lookingAt()
                && Long.parseLong(number.group(1)) > log.manifest().highestSequence()
                && disk.modified(path(name)).toEpochMilli() > log.replacedMillis();
    }

    /** Prepares for the files of a log that is not yet active. */
    void markInactive(Manifest planned) throws IOException {
        disk.createDirectory(directory);
        removeInactive();
        newQueueFile().deleteLeftover();
        AtomicFile.write(disk, path(markName()), out -> out.write(planned.toBytes()));
    }

    void activate() throws IOException {
        disk.rename(path(markName()), path(manifestName()));
        disk.syncDirectory(directory);
    }

    Manifest readManifest() throws IOException {
        return readManifest(manifestName());
    }

    Manifest readManifest(String name) throws IOException {
        Path file = path(name);
        if (disk.size(file) > Manifest.MAX_BYTES) {
            throw DataException.unreadable(
                    file, Manifest.MAX_BYTES, "it is too long for a manifest");
        }
        try (InputStream in = disk.read(file, 0)) {
            return Manifest.parse(file, in.readAllBytes());
        }
    }

    void writeManifest(Manifest manifest) throws IOException {
        AtomicFile.write(disk, path(manifestName()), out -> out.write(manifest.toBytes()));
    }

    /** Makes an increment whose name and header are durable. */
    IncrementFile createIncrement(ManifestPart part) throws IOException {
        FrameFormat frames = new FrameFormat(salts.nextLong());
        Path path = path(part.name());
        values.retire(
                path); // A rewrite that failed may have left a file of this name, with no frame.
        disk.delete(path(SyncedLength.nameFor(part.name())));
        try (DiskFile file = disk.create(path)) {
            file.write(0, frames.fileHeader(), 0, FrameFormat.FILE_HEADER_BYTES);
            file.sync();
        }
        SyncedLength synced = new SyncedLength(disk, path);
        var _ = synced.open();
        return openIncrement(path, synced, frames, FrameFormat.FILE_HEADER_BYTES);
    }

    /** Opens an increment that is synced up to its end, even if no new file can be made. */
    IncrementFile reopenIncrement(Path path, FrameFormat frames, long length) throws IOException {
        SyncedLength synced = new SyncedLength(disk, path);
        synced.note(length); // A server must start on a full disk, so this one may fail.
        return openIncrement(path, synced, frames, length);
    }

    /** Makes the names of both files durable. */
    private IncrementFile openIncrement(
            Path path, SyncedLength synced, FrameFormat frames, long length) throws IOException {
        try {
            long address = values.addressOf(path);
            disk.syncDirectory(directory);
            return new IncrementFile(disk.open(path), synced, frames, length, values, address);
        } catch (IOException e) {
            synced.close();
            throw e;
        }
    }

    /** Deletes the files of a log that never came into use. */
    void delete(Manifest unused) throws IOException {
        for (String name : unused.names().toList()) {
            disk.delete(path(name));
            disk.delete(path(SyncedLength.nameFor(name)));
        }
    }

    /** Stops reading values from any other file than these. No key may point into one. */
    void retireAllBut(Manifest manifest) {
        values.retireAllBut(manifest.names().map(this::path).toList());
    }

    /** Deletes the bases, increments and temporary files that neither log has. */
    void removeAllBut(Manifest manifest, @Nullable FlushedLog flushed) throws IOException {
        Set<String> kept = new HashSet<>(manifest.names().toList());
        kept.add(queueName());
        manifest.increments().forEach(part -> kept.add(SyncedLength.nameFor(part.name())));
        if (flushed != null) {
            kept.add(flushed.name());
            kept.addAll(flushed.manifest().names().toList());
        }
        removeAllBut(kept);
    }

    private void removeAllBut(Set<String> kept) throws IOException {
        // The rename that made them needless must be durable first.
        disk.syncDirectory(directory);
        for (String name : disk.list(directory)) {
            if ((belongsToLog(name) || AtomicFile.isTemporary(name, prefix))
                    && !kept.contains(name)) {
                disk.delete(path(name));
            }
        }
    }

    /**
     * Whether a name is that of a base, an increment, or what goes with them, other than the
     * manifest.
     */
    boolean belongsToLog(String name) {
        return partName.matcher(name).matches()
                || name.equals(queueName())
                || name.startsWith(manifestName() + FlushedLog.MARK);
    }

    boolean isArchiveNote(String name) {
        return name.startsWith(manifestName() + LogArchive.NOTE);
    }

    Manifest newManifest(long sequence) {
        return new Manifest(base(sequence), List.of(increment(sequence)));
    }

    /** A base takes the number of the increment that follows it. */
    ManifestPart base(long sequence) {
        return new ManifestPart(prefix + "." + sequence + ".base.rdb", sequence);
    }

    ManifestPart increment(long sequence) {
        return new ManifestPart(prefix + "." + sequence + ".incr.aof", sequence);
    }

    ManifestPart incrementAfter(Manifest manifest) {
        return increment(manifest.increments().getLast().sequence() + 1);
    }

    Path path(String name) {
        return directory.resolve(name);
    }

    Path directory() {
        return directory;
    }

    Path manifestPath() {
        return path(manifestName());
    }

    Path queuePath() {
        return path(queueName());
    }

    /** Returns the queue's file, for a writer or a repair to take charge of. */
    QueueFile newQueueFile() {
        return new QueueFile(disk, queuePath());
    }

    Set<String> names() throws IOException {
        return disk.list(directory);
    }

    private boolean has(String name) throws IOException {
        return names().contains(name);
    }

    private String manifestName() {
        return prefix + ".manifest";
    }

    private String queueName() {
        return prefix + QueueFile.SUFFIX;
    }

    private String markName() {
        return manifestName() + ".inactive";
    }
}
