package dev.olivine.persistence.aof;

import dev.olivine.persistence.disk.AtomicFile;
import dev.olivine.persistence.disk.Disk;

import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;

/**
 * Moves the files of a log that is no longer in use into a subdirectory, so that nothing deletes
 * them. They cannot move all at once, so a note that lists them comes first, and a start finishes
 * whatever move a crash has cut short.
 */
public final class LogArchive {
    /** Follows the manifest's name in that of the note, and precedes the subdirectory's. */
    static final String NOTE = ".moving-to-";

    private final LogFiles files;
    private final Disk disk;

    public LogArchive(LogFiles files) {
        this.files = files;
        this.disk = files.disk;
    }

    /** Notes where a log is to go. It stays in use until its manifest is replaced. */
    public void prepare(LogScan log, String subdirectory) throws IOException {
        Path target = disk.unusedName(files.path(subdirectory));
        AtomicFile.write(
                disk,
                Path.of(files.manifestPath() + NOTE + target.getFileName()),
                out -> out.write(log.manifest().toBytes()));
    }

    /** Takes a log out of use, with none in its place, and returns where it now is. */
    public Path remove(LogScan log, String subdirectory) throws IOException {
        prepare(log, subdirectory);
        disk.delete(files.manifestPath());
        return Objects.requireNonNull(finish());
    }

    /**
     * Carries out the move that was prepared, and returns its subdirectory. Returns null if there
     * is none, or if its log is still in use, which calls the move off.
     */
    public @Nullable Path finish() throws IOException {
        Set<String> names = files.names();
        String note = names.stream().filter(files::isArchiveNote).findFirst().orElse(null);
        if (note == null) {
            return null;
        }
        Set<String> moving = new TreeSet<>(files.readManifest(note).names().toList());
        if (!files.isActive()) {
            names.stream().filter(files::belongsToLog).forEach(moving::add);
        } else if (files.readManifest().names().anyMatch(moving::contains)) {
            disk.delete(files.path(note));
            return null;
        }
        moving.retainAll(names);

        Path target = files.path(note.substring(note.lastIndexOf(NOTE) + NOTE.length()));
        disk.syncDirectory(files.directory()); // The old manifest must not come back.
        disk.createDirectory(target);
        for (String name : moving) {
            disk.rename(files.path(name), target.resolve(name));
        }
        disk.syncDirectory(target);
        disk.syncDirectory(files.directory());
        disk.rename(files.path(note), target.resolve(files.manifestPath().getFileName()));
        disk.syncDirectory(target);
        return target;
    }
}
