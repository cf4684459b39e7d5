package dev.olivine.cluster.raft;

import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.disk.DiskFile;

import org.apache.ratis.thirdparty.com.google.protobuf.CodedInputStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;

/**
 * Cuts off a log's last entry if a crash has left only part of it. Ratis fills a segment with zeros
 * ahead of its writes, and would then take that entry for damage and refuse to start.
 *
 * <p>A segment is a header, then entries: a varint length, a body, and a CRC32C of both.
 */
final class TornTail {
    private static final Logger LOG = LoggerFactory.getLogger(TornTail.class);
    private static final String OPEN_SEGMENT = "log_inprogress_";
    private static final int HEADER_BYTES = "RaftLog1".length();
    private static final int SECTOR_BYTES = 512;

    private TornTail() {}

    /** Takes the directory of a log's segments, before Ratis opens them. */
    static void cut(Disk disk, Path segments) throws IOException {
        for (String name : disk.list(segments)) {
            if (name.startsWith(OPEN_SEGMENT)) {
                cutFile(disk, segments.resolve(name));
            }
        }
    }

    /** Where a torn entry begins, or -1 if all are whole or something else is wrong. */
    static int find(byte[] segment) throws IOException {
        for (int start = HEADER_BYTES; start < segment.length && segment[start] != 0; ) {
            CodedInputStream in =
                    CodedInputStream.newInstance(segment, start, segment.length - start);
            long checksumAt =
                    Integer.toUnsignedLong(in.readRawVarint32()) + in.getTotalBytesRead() + start;
            if (checksumAt + Integer.BYTES > segment.length) {
                break; // Ratis knows what to do with a file that ends early.
            }
            int end = (int) checksumAt + Integer.BYTES;
            CRC32C crc = new CRC32C();
            crc.update(segment, start, (int) checksumAt - start);
            if ((int) crc.getValue() != ByteBuffer.wrap(segment).getInt((int) checksumAt)) {
                return isBlank(segment, end, segment.length) && lacksASector(segment, start, end)
                        ? start
                        : -1;
            }
            start = end;
        }
        return -1;
    }

    private static void cutFile(Disk disk, Path file) throws IOException {
        int start;
        try (InputStream in = disk.read(file, 0)) {
            start = find(in.readAllBytes());
        }
        try (DiskFile open = disk.open(file)) {
            if (start >= 0) {
                LOG.warn(
                        "Cutting {} at byte {}, before an entry that was never written whole",
                        file,
                        start);
                open.truncate(start);
            }
            // Ratis will acknowledge all that it finds, which a killed process may not have synced.
            open.sync();
        }
    }

    /** An entry that was synced and has decayed since has no such hole, and must not be dropped. */
    private static boolean lacksASector(byte[] segment, int start, int end) {
        return IntStream.range(start / SECTOR_BYTES + 1, Math.ceilDiv(end, SECTOR_BYTES))
                .anyMatch(
                        sector ->
                                isBlank(
                                        segment,
                                        sector * SECTOR_BYTES,
                                        Math.min((sector + 1) * SECTOR_BYTES, end)));
    }

    private static boolean isBlank(byte[] segment, int from, int to) {
        return IntStream.range(from, to).allMatch(at -> segment[at] == 0);
    }
}
