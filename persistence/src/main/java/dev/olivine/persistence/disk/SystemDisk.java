package dev.olivine.persistence.disk;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The real file system. An interrupt closes a channel, so only our own threads may call it. */
public final class SystemDisk implements Disk {
    /** The JDK copies each write through a direct buffer of its size, and keeps that buffer. */
    private static final int MAX_WRITE_BYTES = 1024 * 1024;

    /** The same holds for reads, which more threads do. */
    private static final int MAX_READ_BYTES = 256 * 1024;

    @Override
    public DiskFile open(Path file) throws IOException {
        return new ChannelFile(FileChannel.open(file, CREATE, WRITE));
    }

    @Override
    public InputStream read(Path file, long offset) throws IOException {
        return Channels.newInputStream(FileChannel.open(file, READ).position(offset));
    }

    @Override
    public ReadableFile openToRead(Path file) throws IOException {
        return new ChannelFile(FileChannel.open(file, READ));
    }

    @Override
    public long size(Path file) throws IOException {
        return Files.size(file);
    }

    @Override
    public Set<String> list(Path directory) throws IOException {
        // A dangling link, as to a volume that is not mounted, is not an empty directory.
        if (Files.notExists(directory, LinkOption.NOFOLLOW_LINKS)) {
            return Set.of();
        }
        try (Stream<Path> files = Files.list(directory)) {
            return files.map(file -> file.getFileName().toString()).collect(Collectors.toSet());
        }
    }

    @Override
    public void createDirectory(Path directory) throws IOException {
        Path parent = directory.toAbsolutePath().getParent();
        if (parent != null && !Files.isDirectory(directory)) {
            createDirectory(parent);
            Files.createDirectories(directory);
            syncDirectory(parent);
        }
    }

    @Override
    public void rename(Path from, Path to) throws IOException {
        Files.move(from, to, StandardCopyOption.ATOMIC_MOVE);
    }

    @Override
    public void delete(Path file) throws IOException {
        Files.deleteIfExists(file);
    }

    @Override
    public void syncDirectory(Path directory) throws IOException {
        try (FileChannel channel = FileChannel.open(directory, READ)) {
            channel.force(true);
        }
    }

    /**
     * Takes two locks. Closing any descriptor of a file drops the POSIX locks that the process has
     * on it, so a second server in this JVM must lose before it opens the lock file. It loses on
     * the directory: the JVM refuses overlapping locks by a table of its own, even shared ones.
     */
    @Override
    public Closeable lock(Path file) throws IOException {
        Path directory = Objects.requireNonNull(file.toAbsolutePath().getParent());
        FileChannel guard = locked(FileChannel.open(directory, READ), true, file);
        try {
            FileChannel channel = locked(FileChannel.open(file, CREATE, WRITE), false, file);
            return () -> {
                try (guard) {
                    channel.close();
                }
            };
        } catch (IOException | RuntimeException e) {
            guard.close();
            throw e;
        }
    }

    /** Locks a channel, or closes it and throws. */
    private static FileChannel locked(FileChannel channel, boolean shared, Path lock)
            throws IOException {
        boolean locked = false;
        try {
            locked = channel.tryLock(0, Long.MAX_VALUE, shared) != null;
        } catch (OverlappingFileLockException e) {
            throw inUse(lock);
        } finally {
            if (!locked) {
                channel.close();
            }
        }
        if (!locked) {
            throw inUse(lock);
        }
        return channel;
    }

    private static DataException inUse(Path lock) {
        return new DataException(
                lock.getParent()
                        + " is in use by another Olivine server, which has locked "
                        + lock.getFileName()
                        + ". Stop that server, or give this one its own dir.");
    }

    private record ChannelFile(FileChannel channel) implements DiskFile, ReadableFile {
        @Override
        public void read(long position, byte[] bytes) throws IOException {
            int done = 0;
            while (done < bytes.length) {
                int count = Math.min(bytes.length - done, MAX_READ_BYTES);
                int read = channel.read(ByteBuffer.wrap(bytes, done, count), position + done);
                if (read < 0) {
                    throw new EOFException("the file ends too early");
                }
                done += read;
            }
        }

        @Override
        public void write(long position, byte[] bytes, int offset, int length) throws IOException {
            int done = 0;
            while (done < length) {
                int count = Math.min(length - done, MAX_WRITE_BYTES);
                done +=
                        channel.write(
                                ByteBuffer.wrap(bytes, offset + done, count), position + done);
            }
        }

        @Override
        public void truncate(long size) throws IOException {
            channel.truncate(size);
        }

        @Override
        public void sync() throws IOException {
            channel.force(false);
        }

        @Override
        public void close() throws IOException {
            channel.close();
        }
    }
}
