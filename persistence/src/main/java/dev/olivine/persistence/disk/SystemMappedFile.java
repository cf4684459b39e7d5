package dev.olivine.persistence.disk;

import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Objects;
import java.util.Set;

/**
 * A mapping of a real file. A store into a page for which the disk has no room is a fault that
 * cannot be handled, so every page is written before it is mapped.
 */
final class SystemMappedFile implements MappedFile {
    /** These put a changed page in a new block, so writing a file in advance reserves nothing. */
    private static final Set<String> COPY_ON_WRITE = Set.of("apfs", "bcachefs", "btrfs", "zfs");

    private static final int FILL_BYTES = 64 * 1024;

    private final Path path;
    private final @Nullable Object identity;
    private final MappedByteBuffer bytes;

    private SystemMappedFile(Path path, MappedByteBuffer bytes) throws IOException {
        this.path = path;
        this.identity = identityOf(path);
        this.bytes = bytes;
    }

    /** See {@link Disk#createMapped}. */
    static @Nullable MappedFile create(Disk disk, Path path, int size) throws IOException {
        if (copiesOnWrite(path.toAbsolutePath().resolveSibling(""))) {
            return null;
        }
        try (DiskFile file = disk.create(path)) {
            byte[] zeros = new byte[FILL_BYTES];
            for (int at = 0; at < size; at += FILL_BYTES) {
                file.write(at, zeros, 0, Math.min(FILL_BYTES, size - at));
            }
        }
        try (FileChannel channel = FileChannel.open(path, READ, WRITE)) {
            return new SystemMappedFile(path, channel.map(FileChannel.MapMode.READ_WRITE, 0, size));
        } catch (UnsupportedOperationException e) {
            Files.delete(path);
            return null;
        }
    }

    @Override
    public ByteBuffer bytes() {
        return bytes;
    }

    @Override
    public void sync() throws IOException {
        try {
            bytes.force();
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    @Override
    public void delete() throws IOException {
        if (!Objects.equals(identity, identityOf(path))) {
            return; // The directory was moved, and this name may be another server's mapping.
        }
        // Only the collector can end a mapping, but a file of no length holds no pages.
        try (FileChannel channel = FileChannel.open(path, WRITE)) {
            Files.delete(path);
            channel.truncate(0);
        }
    }

    private static @Nullable Object identityOf(Path path) throws IOException {
        return Files.readAttributes(path, BasicFileAttributes.class).fileKey();
    }

    private static boolean copiesOnWrite(Path directory) {
        try {
            return COPY_ON_WRITE.contains(Files.getFileStore(directory).type());
        } catch (IOException e) {
            return false; // Inside a chroot, the mount may not be listed.
        }
    }
}
