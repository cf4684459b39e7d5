package dev.olivine.persistence.disk;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Set;

/**
 * A file system. A file's bytes survive a power cut once the file is synced, and its name once its
 * directory is.
 */
public interface Disk {
    /** Opens a file for writing, making it if need be. */
    DiskFile open(Path file) throws IOException;

    InputStream read(Path file, long offset) throws IOException;

    ReadableFile openToRead(Path file) throws IOException;

    long size(Path file) throws IOException;

    /** The names in a directory; none if it does not exist. Any other failure is thrown. */
    Set<String> list(Path directory) throws IOException;

    /** Makes a directory and its parents, durably, unless it exists. */
    void createDirectory(Path directory) throws IOException;

    /** Moves a file atomically, in place of any other of that name. */
    void rename(Path from, Path to) throws IOException;

    /** Deletes a file if it exists. */
    void delete(Path file) throws IOException;

    void syncDirectory(Path directory) throws IOException;

    /** Takes a lock that ends when it is closed or the process ends, or throws if it is taken. */
    Closeable lock(Path file) throws IOException;

    /** Opens a file for writing, empty. */
    default DiskFile create(Path file) throws IOException {
        delete(file);
        return open(file);
    }
}
