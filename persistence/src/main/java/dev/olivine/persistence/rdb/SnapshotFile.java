package dev.olivine.persistence.rdb;

import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.disk.ProgressInput;
import dev.olivine.persistence.disk.UnreadableException;
import dev.olivine.storage.Bytes;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * A snapshot on disk that has been read without error.
 *
 * @param trailerOffset where its {@link DeadlineTrailer} begins, or its length if it has none
 */
public record SnapshotFile(
        int version, long keys, long trailerOffset, Map<String, String> auxFields) {
    private static final Logger LOG = LoggerFactory.getLogger(SnapshotFile.class);

    /**
     * The first auxiliary field of Olivine's files, in Unix seconds. Redis and Valkey begin with
     * their version.
     */
    private static final String CREATED = "ctime";

    private static final String FIRST_FIELD =
            (char) RdbFormat.AUX + Character.toString(CREATED.length()) + CREATED;

    /** How many of a snapshot's first bytes show whether Olivine wrote it. */
    public static final int ORIGIN_BYTES = RdbReader.HEADER_BYTES + FIRST_FIELD.length();

    /** The auxiliary field for the instant that the snapshot shows, in Unix milliseconds. */
    private static final String INSTANT = "olivine-cut-ms";

    /** Enough for the header and the auxiliary fields that Olivine writes. */
    private static final int HEAD_BYTES = 128;

    /** What {@code redis-cli --rdb -} leaves after a snapshot, since it cannot truncate a pipe. */
    private static final Pattern TRANSFER_MARK = Pattern.compile("\\p{XDigit}{40}");

    /** How the commands in another server's append-only file begin. */
    public static final Pattern COMMANDS = Pattern.compile("\\*\\d+\r\n\\$|#TS:");

    /** Writes the auxiliary fields that each of Olivine's snapshots begins with. */
    public static void begin(RdbWriter writer, long cutMillis) throws IOException {
        writer.auxField(CREATED, cutMillis / 1000);
        writer.auxField(INSTANT, cutMillis);
    }

    /** Reads the first bytes of a file, and logs the progress of a long one. */
    public static SnapshotFile read(
            Disk disk, Path file, long length, int databases, RdbReader.KeySink sink)
            throws IOException {
        try (InputStream in = new ProgressInput(disk, file, 0, length)) {
            RdbReader reader = new RdbReader(in, file.toString(), length, databases, sink);
            long end = reader.read();
            if (reader.auxFields().containsKey(DeadlineTrailer.AUX_FIELD)) {
                DeadlineTrailer.verify(disk, file, end, length);
                return new SnapshotFile(reader.version(), reader.keys(), end, reader.auxFields());
            } else if (end < length) {
                checkTrailingBytes(disk, file, reader.version(), end, length);
            }
            return new SnapshotFile(reader.version(), reader.keys(), length, reader.auxFields());
        }
    }

    /**
     * Redis and Valkey ignore whatever follows a dump's checksum. So does Olivine, unless that
     * would drop writes or hide damage.
     */
    private static void checkTrailingBytes(Disk disk, Path file, int version, long end, long length)
            throws IOException {
        String start = disk.peek(file, end, (int) Math.min(length - end, HEAD_BYTES));
        if (COMMANDS.matcher(start).lookingAt()) {
            throw DataException.unreadable(
                    file,
                    end,
                    "commands follow the snapshot, so this is an append-only file. Name it"
                            + " appendonly.aof to load them too, or cut it off at this offset");
        } else if (version < RdbFormat.FIRST_VERSION_WITH_CHECKSUM) {
            throw DataException.unreadable(
                    file, end, "bytes follow the end mark, which may be a damaged byte");
        } else if (!TRANSFER_MARK.matcher(start).matches()) {
            LOG.warn("Ignoring {} bytes after the end of the snapshot in {}", length - end, file);
        }
    }

    /** Reads a file and stores nothing. No string may be longer than {@code maxBytes}. */
    public static SnapshotFile verify(Disk disk, Path file, long length, long maxBytes)
            throws IOException {
        return read(
                disk, file, length, Integer.MAX_VALUE, RdbReader.KeySink.discardingUpTo(maxBytes));
    }

    /**
     * Returns where the commands of another server's append-only file begin: after its RDB data, or
     * at 0.
     */
    public static long preambleLength(Disk disk, Path file, long maxBytes) throws IOException {
        if (!disk.peek(file, 0, HEAD_BYTES).matches("(?s)(REDIS|VALKEY).*")) {
            return 0;
        }
        long size = disk.size(file);
        try (InputStream in = new ProgressInput(disk, file, 0, size)) {
            RdbReader.KeySink sink = RdbReader.KeySink.discardingUpTo(maxBytes);
            return new RdbReader(in, file.toString(), size, Integer.MAX_VALUE, sink).read();
        }
    }

    public static boolean isOurs(Disk disk, Path file) throws IOException {
        return isOurs(disk.peek(file, 0, ORIGIN_BYTES));
    }

    /** Returns whether Olivine wrote a snapshot, given its first {@link #ORIGIN_BYTES}. */
    public static boolean isOurs(String head) {
        return head.startsWith(FIRST_FIELD, RdbReader.HEADER_BYTES);
    }

    /** Returns whether it has the form that a dump and a base share, which every peer reads. */
    public boolean isPlain() {
        return version == RdbDialect.COMMON.version
                && !auxFields.containsKey(DeadlineTrailer.AUX_FIELD);
    }

    /**
     * Returns when a snapshot was saved, or 0 if it does not say. Most give only the second, which
     * then counts from its start.
     */
    public static long savedMillis(Disk disk, Path file) throws IOException {
        Map<String, Long> times = times(disk, file);
        return times.getOrDefault(INSTANT, times.getOrDefault(CREATED, 0L) * 1000);
    }

    /**
     * The instant that one of Olivine's snapshots shows, or the end of its second if that is all it
     * says.
     */
    public static long instantMillis(Disk disk, Path file) throws IOException {
        Map<String, Long> times = times(disk, file);
        return times.getOrDefault(INSTANT, times.getOrDefault(CREATED, 0L) * 1000 + 999);
    }

    /** Reads the auxiliary fields on time that a snapshot begins with. */
    private static Map<String, Long> times(Disk disk, Path file) throws IOException {
        Map<String, Long> times = new HashMap<>();
        RdbInput in =
                new RdbInput(Bytes.of(disk.peek(file, 0, HEAD_BYTES)), file.toString(), _ -> {});
        try {
            in.bytes(RdbReader.HEADER_BYTES);
            while (in.unsignedByte() == RdbFormat.AUX) {
                String name = in.string().toString();
                String value = in.string().toString();
                if (name.equals(INSTANT) || name.equals(CREATED)) {
                    times.put(name, Long.parseLong(value));
                }
            }
        } catch (UnreadableException | NumberFormatException _) {
            // The auxiliary fields go on beyond what was read, or are damaged, which loading the
            // file reports.
        }
        return times;
    }
}
