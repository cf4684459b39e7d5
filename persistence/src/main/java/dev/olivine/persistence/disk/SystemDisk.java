package dev.olivine.persistence.disk;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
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
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The real file system. An interrupt closes a channel, so only our own threads may call it. */
public final class SystemDisk implements Disk {
    /** The JDK copies each write through a direct buffer of its size, and keeps that buffer. */
    private static final int MAX_WRITE_BYTES = 1024 * 1024;

    @Override
    public DiskFile open(Path file) throws IOException {
        return new ChannelFile(FileChannel.open(file, CREATE, WRITE));
    }

    @Override
    public InputStream read(Path file, long offset) throws IOException {
        return Channels.newInputStream(FileChannel.open(file, READ).position(offset));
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

    @Override
    public Closeable lock(Path file) throws IOException {
        FileChannel channel = FileChannel.open(file, CREATE, WRITE);
        boolean locked = false;
        try {
            locked = channel.tryLock() != null;
        } catch (OverlappingFileLockException e) {
            throw inUse(file);
        } finally {
            if (!locked) {
                channel.close();
            }
        }
        if (!locked) {
            throw inUse(file);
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

    private record ChannelFile(FileChannel channel) implements DiskFile {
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
