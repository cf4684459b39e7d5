package dev.olivine.persistence.rdb;

import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.disk.ProgressInput;
import dev.olivine.persistence.disk.UnreadableException;
import dev.olivine.storage.Bytes;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;

/**
 * A snapshot on disk that has been read without error.
 *
 * @param rdbLength where the RDB data ends, and any {@link DeadlineTrailer} begins
 */
public record SnapshotFile(int version, long keys, long rdbLength) {
    /** Olivine's first note, in Unix seconds. The peers begin with their version. */
    private static final String CREATED = "ctime";

    /** The instant of the cut, in Unix milliseconds. */
    private static final String CUT = "olivine-cut-ms";

    /** Enough for the header and the notes that Olivine writes. */
    private static final int HEAD_BYTES = 128;

    /** Writes the notes that each of Olivine's snapshots begins with. */
    public static void begin(RdbWriter writer, long cutMillis) throws IOException {
        writer.note(CREATED, cutMillis / 1000);
        writer.note(CUT, cutMillis);
    }

    /** Reads the first bytes of a file, and logs the progress of a long one. */
    public static SnapshotFile read(
            Disk disk, Path file, long length, int databases, RdbReader.Sink sink)
            throws IOException {
        try (InputStream in = new ProgressInput(disk, file, 0, length)) {
            RdbReader reader = new RdbReader(in, file.toString(), length, databases, sink);
            long end = reader.read();
            if (reader.note(DeadlineTrailer.NOTE) != null) {
                DeadlineTrailer.verify(disk, file, end, length);
            } else if (end < length) {
                throw DataException.unreadable(file, end, "bytes follow the end mark");
            }
            return new SnapshotFile(reader.version(), reader.keys(), end);
        }
    }

    /** Reads a file and stores nothing. No string may be longer than {@code maxBytes}. */
    public static SnapshotFile verify(Disk disk, Path file, long length, long maxBytes)
            throws IOException {
        return read(disk, file, length, Integer.MAX_VALUE, RdbReader.Sink.discardingUpTo(maxBytes));
    }

    /** Where the commands of a peer's append-only file begin: after its RDB data, or at 0. */
    public static long preambleLength(Disk disk, Path file, long maxBytes) throws IOException {
        if (!disk.peek(file, 0, HEAD_BYTES).matches("(?s)(REDIS|VALKEY).*")) {
            return 0;
        }
        long size = disk.size(file);
        try (InputStream in = new ProgressInput(disk, file, 0, size)) {
            RdbReader.Sink sink = RdbReader.Sink.discardingUpTo(maxBytes);
            return new RdbReader(in, file.toString(), size, Integer.MAX_VALUE, sink).read();
        }
    }

    public static boolean isOurs(Disk disk, Path file) throws IOException {
        String firstNote = (char) Rdb.AUX + Character.toString(CREATED.length()) + CREATED;
        return disk.peek(file, 0, HEAD_BYTES).startsWith(firstNote, RdbReader.HEADER_BYTES);
    }

    /**
     * The start of the second in which a peer saved a snapshot, or 0 if it is ours or does not say.
     */
    public static long peersMillis(Disk disk, Path file) throws IOException {
        if (isOurs(disk, file)) {
            return 0;
        }
        try {
            RdbInput in = notes(disk, file);
            while (in.unsignedByte() == Rdb.AUX) {
                String name = in.string().toString();
                String value = in.string().toString();
                if (name.equals(CREATED)) {
                    return Long.parseLong(value) * 1000;
                }
            }
        } catch (UnreadableException | NumberFormatException _) {
            // Damage is for whoever loads the file to report.
        }
        return 0;
    }

    /**
     * The instant that one of Olivine's snapshots shows, or the end of its second if that is all it
     * says.
     */
    public static long cutMillis(Disk disk, Path file) throws IOException {
        RdbInput in = notes(disk, file);
        long millis = 0;
        try {
            while (in.unsignedByte() == Rdb.AUX) {
                String name = in.string().toString();
                long value = Long.parseLong(in.string().toString());
                millis =
                        name.equals(CUT)
                                ? value
                                : name.equals(CREATED) ? value * 1000 + 999 : millis;
            }
        } catch (NumberFormatException e) {
            throw in.unreadable("its time is damaged");
        }
        return millis;
    }

    private static RdbInput notes(Disk disk, Path file) throws IOException {
        RdbInput in =
                new RdbInput(Bytes.of(disk.peek(file, 0, HEAD_BYTES)), file.toString(), _ -> {});
        in.bytes(RdbReader.HEADER_BYTES);
        return in;
    }
}
