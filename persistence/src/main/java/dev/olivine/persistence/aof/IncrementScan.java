package dev.olivine.persistence.aof;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.disk.Disk;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.zip.CRC32C;

/**
 * What a check of every frame in an increment found.
 *
 * @param goodLength where the last good frame ends; anything after it is a torn tail
 * @param continued whether that frame says that the log goes on in the next file
 */
record IncrementScan(Path file, Frames frames, long size, long goodLength, boolean continued) {
    private static final int BUFFER_BYTES = 256 * 1024;

    /**
     * Checks the first {@code size} bytes of a file.
     *
     * @throws DataException if they are damaged, rather than cut short
     */
    static IncrementScan of(Disk disk, Path file, long size) throws IOException {
        IncrementScan scan;
        try (InputStream in = new BufferedInputStream(disk.read(file, 0), BUFFER_BYTES)) {
            scan = readFrames(in, file, readHeader(in, file), size);
        }
        if (scan.isTorn()) {
            scan.checkTail(disk);
        }
        return scan;
    }

    boolean isTorn() {
        return goodLength < size;
    }

    private static Frames readHeader(InputStream in, Path file) throws IOException {
        byte[] header =
                Arrays.copyOf(in.readNBytes(Frames.FILE_HEADER_BYTES), Frames.FILE_HEADER_BYTES);
        Frames frames = Frames.claimedBy(header);
        if (Arrays.equals(header, frames.fileHeader())) {
            return frames;
        }
        String text = new String(header, ISO_8859_1);
        String cause;
        if (!text.startsWith(Frames.FILE_PREFIX)) {
            cause = "it lacks Olivine's header line, so it is damaged or another server wrote it";
        } else if (text.startsWith(Frames.FILE_PREFIX + Frames.VERSION + ":")) {
            cause = "its header line is damaged";
        } else {
            cause = "its format is not version " + Frames.VERSION + ", so it needs a later Olivine";
        }
        throw DataException.unreadable(file, 0, cause);
    }

    private static IncrementScan readFrames(InputStream in, Path file, Frames frames, long size)
            throws IOException {
        byte[] line = new byte[Frames.LINE_BYTES];
        byte[] buffer = new byte[BUFFER_BYTES];
        long offset = Frames.FILE_HEADER_BYTES;
        boolean continued = false;
        while (in.readNBytes(line, 0, line.length) == line.length
                && frames.isLine(line, 0, offset)) {
            long length = Frames.length(line);
            if (offset + line.length + length > size
                    || checksum(in, length, buffer) != Frames.checksum(line)) {
                break;
            }
            continued =
                    length == Frames.CONTINUED.length()
                            && Frames.CONTINUED.equals(
                                    new String(buffer, 0, (int) length, ISO_8859_1));
            offset += line.length + length;
        }
        return new IncrementScan(file, frames, size, offset, continued);
    }

    private static long checksum(InputStream in, long length, byte[] buffer) throws IOException {
        CRC32C checksum = new CRC32C();
        for (long left = length; left > 0; left -= buffer.length) {
            int count = in.readNBytes(buffer, 0, (int) Math.min(left, buffer.length));
            checksum.update(buffer, 0, count);
        }
        return checksum.getValue();
    }

    /** Throws unless the bytes after the good frames are what a crash leaves. */
    private void checkTail(Disk disk) throws IOException {
        try (InputStream in = disk.read(file, goodLength)) {
            byte[] window = new byte[BUFFER_BYTES];
            int filled = in.readNBytes(window, 0, window.length);
            String start = new String(window, 0, Math.min(filled, 16), ISO_8859_1);
            if (start.matches("(?s)(\\*\\d+\r\n\\$|#TS:).*")) {
                throw DataException.unreadable(
                        file, goodLength, "another server has appended commands without checksums");
            }
            // Windows overlap by a line, less a byte, so that every offset is tried once.
            for (long offset = goodLength; filled >= Frames.LINE_BYTES; ) {
                int tried = filled - Frames.LINE_BYTES + 1;
                for (int at = offset == goodLength ? 1 : 0; at < tried; at++) {
                    if (frames.isLine(window, at, offset + at)) {
                        throw DataException.unreadable(
                                file,
                                goodLength,
                                "the frame there is damaged, and the log goes on at offset "
                                        + (offset + at));
                    }
                }
                int kept = filled - tried;
                System.arraycopy(window, tried, window, 0, kept);
                filled = kept + in.readNBytes(window, kept, window.length - kept);
                offset += tried;
            }
        }
    }
}
