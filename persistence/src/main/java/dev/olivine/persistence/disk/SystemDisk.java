package dev.olivine.persistence.disk;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import org.jspecify.annotations.Nullable;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The real file system. An interrupt closes a channel, so only our own threads may call it. */
public final class SystemDisk implements Disk {
    /** The JDK copies each write through a direct buffer of its size, and keeps that buffer. */
    private static final int MAX_WRITE_BYTES = 1024 * 1024;

    /** Reads go through such a buffer too, and more threads read than write. */
    private static final int MAX_READ_BYTES = 256 * 1024;

    @Override
    public DiskFile open(Path file) throws IOException {
        return new ChannelFile(openPrivately(file));
    }

    @Override
    public @Nullable MappedFile createMapped(Path file, int maxBytes) throws IOException {
        return SystemMappedFile.create(this, file, maxBytes);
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
    public Instant modified(Path file) throws IOException {
        return Files.getLastModifiedTime(file).toInstant();
    }

    @Override
    public void setModified(Path file, Instant time) throws IOException {
        Files.setLastModifiedTime(file, FileTime.from(time));
        syncWithMetadata(file);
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
            Files.createDirectories(directory, mode("rwx------"));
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
        syncWithMetadata(directory);
    }

    @Override
    public DirectoryLock lock(Path file) throws IOException {
        Path directory = file.toAbsolutePath().resolveSibling("");
        String peer = runningPeer(directory);
        if (peer != null) {
            throw new DataException(
                    "%s is in use by %s. Nothing was changed. Stop that server with SHUTDOWN SAVE, or give this one its own dir."
                            .formatted(directory, peer));
        }
        return SystemDirectoryLock.take(file);
    }

    @Override
    public @Nullable String runningPeer(Path directory) {
        return LocalProcesses.peerWorkingIn(directory);
    }

    /** Opens a file for writing. If it has to be made, only its owner can read it. */
    static FileChannel openPrivately(Path file) throws IOException {
        return FileChannel.open(file, Set.of(CREATE, WRITE), mode("rw-------"));
    }

    private static FileAttribute<?> mode(String permissions) {
        return PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(permissions));
    }

    private static void syncWithMetadata(Path path) throws IOException {
        try (FileChannel channel = FileChannel.open(path, READ)) {
            channel.force(true);
        }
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
        public void write(long position, ByteBuffer bytes) throws IOException {
            for (long at = position; bytes.hasRemaining(); ) {
                at += channel.write(bytes, at);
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
