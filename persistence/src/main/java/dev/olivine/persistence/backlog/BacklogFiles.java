package dev.olivine.persistence.backlog;

import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.disk.DiskFile;
import dev.olivine.persistence.disk.MappedFile;
import dev.olivine.persistence.disk.ReadableFile;

import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.function.LongPredicate;
import java.util.regex.Pattern;
import java.util.stream.LongStream;

/**
 * A backlog's directory: its {@link BacklogIndex}, the ring of its latest blocks, and the numbered
 * segments that hold the older ones. Only the backlog's own thread uses it.
 */
final class BacklogFiles {
    static final int BLOCKS_PER_SEGMENT = 128;

    private static final String SEGMENT = ".segment";

    private final Disk disk;
    private final Path directory;

    BacklogFiles(Disk disk, Path directory) {
        this.disk = disk;
        this.directory = directory;
    }

    @Nullable BacklogIndex readIndex() throws IOException {
        return BacklogIndex.read(disk, index());
    }

    void writeIndex(BacklogIndex content) throws IOException {
        disk.createDirectory(directory);
        content.write(disk, index());
    }

    /** Makes an empty ring in place of any other. Returns null if it cannot be mapped. */
    @Nullable MappedFile createRing(int bytes) throws IOException {
        MappedFile ring = disk.createMapped(ring(), bytes);
        if (ring == null) {
            disk.delete(ring());
        }
        disk.syncDirectory(directory);
        return ring;
    }

    /** Returns the bytes of the ring that a crash has left, or none. */
    byte[] readRing(int maxBytes) throws IOException {
        if (!disk.exists(ring())) {
            return new byte[0];
        }
        try (InputStream in = disk.read(ring(), 0)) {
            return in.readNBytes(maxBytes);
        }
    }

    /** Writes consecutive blocks of one segment. */
    void write(long firstBlock, ByteBuffer blocks) throws IOException {
        try (DiskFile file = disk.open(segmentOf(firstBlock))) {
            file.write(placeOf(firstBlock), blocks);
        }
    }

    /** Reads a block, which the caller must verify. */
    byte[] read(long block) throws IOException {
        byte[] bytes = new byte[BlockFormat.BYTES];
        try (ReadableFile file = disk.openToRead(segmentOf(block))) {
            file.read(placeOf(block), bytes);
        }
        return bytes;
    }

    /** Returns the first block of the oldest segment, or the highest number if there is none. */
    long firstBlock() throws IOException {
        return segments().map(number -> number * BLOCKS_PER_SEGMENT).min().orElse(Long.MAX_VALUE);
    }

    /** Deletes the segments that end before a block. */
    void deleteBefore(long block) throws IOException {
        deleteSegments(number -> number < block / BLOCKS_PER_SEGMENT);
    }

    /** Removes the blocks after one, durably, so that none can come back in place of a new one. */
    void deleteAfter(long block) throws IOException {
        deleteSegments(number -> number > block / BLOCKS_PER_SEGMENT);
        try (DiskFile file = disk.open(segmentOf(block))) {
            file.truncate(placeOf(block) + BlockFormat.BYTES);
            file.sync();
        }
        disk.syncDirectory(directory);
    }

    /** Empties the directory. The index goes first, since the rest means nothing without it. */
    void deleteAll() throws IOException {
        if (disk.exists(index())) {
            disk.delete(index());
        }
        for (String name : disk.list(directory)) {
            disk.delete(directory.resolve(name));
        }
    }

    @Override
    public String toString() {
        return directory.toString();
    }

    private void deleteSegments(LongPredicate which) throws IOException {
        for (long number : segments().filter(which).toArray()) {
            disk.delete(directory.resolve(number + SEGMENT));
        }
    }

    private LongStream segments() throws IOException {
        return disk.list(directory).stream()
                .filter(name -> name.matches("\\d{1,12}" + Pattern.quote(SEGMENT)))
                .mapToLong(name -> Long.parseLong(name.replace(SEGMENT, "")));
    }

    private Path segmentOf(long block) {
        return directory.resolve(block / BLOCKS_PER_SEGMENT + SEGMENT);
    }

    private static long placeOf(long block) {
        return block % BLOCKS_PER_SEGMENT * BlockFormat.BYTES;
    }

    private Path index() {
        return directory.resolve("index");
    }

    private Path ring() {
        return directory.resolve("ring");
    }
}
