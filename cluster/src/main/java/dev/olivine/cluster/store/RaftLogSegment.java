package dev.olivine.cluster.store;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.olivine.persistence.disk.Disk;

import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.thirdparty.com.google.protobuf.CodedInputStream;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;

/**
 * One file of a log, as Ratis writes it: a header, then entries, then any zeros that were written
 * ahead. An entry is a varint length, a body, and a CRC32C of both.
 *
 * @param last the index at which its name says that it ends, or {@link #OPEN}
 */
record RaftLogSegment(Path file, long first, long last) {
    private static final long OPEN = -1;
    private static final Pattern NAME =
            Pattern.compile("log_(?:inprogress_(\\d{1,18})|(\\d{1,18})-(\\d{1,18}))");
    private static final byte[] HEADER = "RaftLog1".getBytes(US_ASCII);
    private static final int SECTOR_BYTES = 512;
    private static final int MAX_VARINT_BYTES = 5;

    /** What follows the last whole entry. */
    enum Tail {
        /** Nothing but zeros. */
        CLEAN,
        /** The file ends in an entry, or a sector is blank. A power cut can leave either. */
        TORN,
        /** Bytes that were written have changed since. */
        DAMAGED
    }

    /** The whole entries at the start of a segment, and the offset at which they end. */
    record Contents(List<LogEntryProto> entries, int endOffset, Tail tail) {}

    /** Returns the segments in a directory, in the order of their entries. */
    static List<RaftLogSegment> listIn(Disk disk, Path directory) throws IOException {
        return disk.list(directory).stream()
                .map(NAME::matcher)
                .filter(Matcher::matches)
                .map(name -> of(directory.resolve(name.group()), name))
                .sorted(
                        Comparator.comparingLong(RaftLogSegment::first)
                                .thenComparing(RaftLogSegment::file))
                .toList();
    }

    static boolean isClosedName(String name) {
        Matcher matcher = NAME.matcher(name);
        return matcher.matches() && matcher.group(1) == null;
    }

    boolean isOpen() {
        return last == OPEN;
    }

    /** Returns the name that it had while it was written. */
    Path openFile() {
        return file.resolveSibling("log_inprogress_" + first);
    }

    Contents read(Disk disk) throws IOException {
        try (InputStream in = disk.read(file, 0)) {
            return parse(in.readAllBytes());
        } catch (NoSuchFileException e) {
            // A running node renames its open segment when that is full, even while a tool reads
            // the log.
            for (RaftLogSegment closed : listIn(disk, file.resolveSibling(""))) {
                if (isOpen() && !closed.isOpen() && closed.first == first) {
                    return closed.read(disk);
                }
            }
            throw e;
        }
    }

    private static RaftLogSegment of(Path file, Matcher name) {
        return name.group(1) != null
                ? new RaftLogSegment(file, Long.parseLong(name.group(1)), OPEN)
                : new RaftLogSegment(
                        file, Long.parseLong(name.group(2)), Long.parseLong(name.group(3)));
    }

    private Contents parse(byte[] bytes) throws IOException {
        List<LogEntryProto> entries = new ArrayList<>();
        if (!Arrays.equals(Arrays.copyOf(bytes, HEADER.length), HEADER)) {
            return new Contents(entries, 0, tailAt(bytes, 0, HEADER.length));
        }
        int start = HEADER.length;
        while (start < bytes.length && bytes[start] != 0) {
            // The copy is padded, so that a length which the end of the file cuts can be read.
            CodedInputStream varint =
                    CodedInputStream.newInstance(
                            Arrays.copyOf(
                                    Arrays.copyOfRange(bytes, start, start + MAX_VARINT_BYTES),
                                    MAX_VARINT_BYTES + 1));
            long length = Integer.toUnsignedLong(varint.readRawVarint32());
            int body = start + varint.getTotalBytesRead();
            long end = body + length + Integer.BYTES;
            if (end > bytes.length || !hasChecksum(bytes, start, (int) end - Integer.BYTES)) {
                return new Contents(entries, start, tailAt(bytes, start, end));
            }
            LogEntryProto entry = LogEntryProto.parser().parseFrom(bytes, body, (int) length);
            if (entry.getIndex() != first + entries.size()) {
                return new Contents(entries, start, Tail.DAMAGED);
            }
            entries.add(entry);
            start = (int) end;
        }
        return new Contents(entries, start, tailAt(bytes, start, start + 1L));
    }

    private static boolean hasChecksum(byte[] bytes, int from, int to) {
        CRC32C crc = new CRC32C();
        crc.update(bytes, from, to - from);
        return (int) crc.getValue() == ByteBuffer.wrap(bytes).getInt(to);
    }

    /** Judges a range that should have been the header or an entry, and is not. */
    private static Tail tailAt(byte[] bytes, int start, long end) {
        if (isBlank(bytes, start, bytes.length)) {
            return Tail.CLEAN;
        } else if (end > bytes.length) {
            return Tail.TORN;
        }
        // A sector that missed a write still has the entries before it, and then zeros.
        for (int from = start, to; from < end; from = to) {
            to = Math.min((from / SECTOR_BYTES + 1) * SECTOR_BYTES, bytes.length);
            if (isBlank(bytes, from, to)) {
                return Tail.TORN;
            }
        }
        return Tail.DAMAGED;
    }

    private static boolean isBlank(byte[] bytes, int from, int to) {
        return IntStream.range(from, to).allMatch(at -> bytes[at] == 0);
    }
}
