package dev.olivine.persistence.disk;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Set;

/** The disk of a server that has no data directory. It refuses everything. */
public final class NoDisk implements Disk {
    /** Why such a server cannot do what needs a file. */
    public static final String REASON =
            "this server has no data directory and keeps nothing on disk; start it with one";

    @Override
    public DiskFile open(Path file) throws IOException {
        throw refusal();
    }

    @Override
    public InputStream read(Path file, long offset) throws IOException {
        throw refusal();
    }

    @Override
    public ReadableFile openToRead(Path file) throws IOException {
        throw refusal();
    }

    @Override
    public long size(Path file) throws IOException {
        throw refusal();
    }

    @Override
    public Instant modified(Path file) throws IOException {
        throw refusal();
    }

    @Override
    public void setModified(Path file, Instant time) throws IOException {
        throw refusal();
    }

    @Override
    public Set<String> list(Path directory) throws IOException {
        throw refusal();
    }

    @Override
    public void createDirectory(Path directory) throws IOException {
        throw refusal();
    }

    @Override
    public void rename(Path from, Path to) throws IOException {
        throw refusal();
    }

    @Override
    public void delete(Path file) throws IOException {
        throw refusal();
    }

    @Override
    public void syncDirectory(Path directory) throws IOException {
        throw refusal();
    }

    @Override
    public DirectoryLock lock(Path file) throws IOException {
        throw refusal();
    }

    private static DataException refusal() {
        return new DataException(REASON);
    }
}
