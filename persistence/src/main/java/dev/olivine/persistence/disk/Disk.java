package dev.olivine.persistence.disk;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Set;

/**
 * A file system. A file's bytes survive a power cut once the file is synced, and its name once its
 * directory is.
 */
public interface Disk extends FileSource {
    /** Opens a file for writing. If it has to be made, only its owner can read it. */
    DiskFile open(Path file) throws IOException;

    /**
     * Makes a file of zeros in place of any other, for its owner alone, and maps it. It has at most
     * {@code maxBytes}, all of which the disk has room for. Returns null if this file system cannot
     * promise that, or cannot map. After a failure, a part of the file may be left.
     */
    default @Nullable MappedFile createMapped(Path file, int maxBytes) throws IOException {
        return null;
    }

    ReadableFile openToRead(Path file) throws IOException;

    long size(Path file) throws IOException;

    Instant modified(Path file) throws IOException;

    /** Sets the time at which a file was last modified, durably. */
    void setModified(Path file, Instant time) throws IOException;

    /**
     * Returns the names in a directory, or none if it does not exist. Any other failure is thrown.
     */
    Set<String> list(Path directory) throws IOException;

    /** Makes a directory and its parents, durably and for their owner alone, unless it exists. */
    void createDirectory(Path directory) throws IOException;

    /** Moves a file atomically, in place of any other of that name. */
    void rename(Path from, Path to) throws IOException;

    /** Deletes a file if it exists. */
    void delete(Path file) throws IOException;

    void syncDirectory(Path directory) throws IOException;

    /** Locks a directory by a file in it, or throws if another server uses the directory. */
    DirectoryLock lock(Path file) throws IOException;

    /** Describes a running Redis or Valkey server whose directory this is, or returns null. */
    default @Nullable String runningPeer(Path directory) {
        return null;
    }

    default boolean exists(Path file) throws IOException {
        return list(file.resolveSibling("")).contains(file.getFileName().toString());
    }

    /** Reads up to {@code length} bytes of a file, as one character each. */
    default String peek(Path file, long offset, int length) throws IOException {
        try (InputStream in = read(file, offset)) {
            return new String(in.readNBytes(length), ISO_8859_1);
        }
    }

    /** Returns this name, with as many plus signs appended as it takes to make it unused. */
    default Path unusedName(Path wanted) throws IOException {
        Path name = wanted;
        while (exists(name)) {
            name = Path.of(name + "+");
        }
        return name;
    }

    /** Opens a file for writing, empty. */
    default DiskFile create(Path file) throws IOException {
        delete(file);
        return open(file);
    }
}
