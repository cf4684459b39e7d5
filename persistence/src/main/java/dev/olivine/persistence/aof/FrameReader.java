package dev.olivine.persistence.aof;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.disk.FileSource;

import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.zip.CRC32C;

/** Walks the frames of an increment for as long as they are good. */
final class FrameReader implements Closeable {
    static final int BUFFER_BYTES = 256 * 1024;

    private final InputStream in;
    private final FrameFormat frames;
    private final long size;
    private final byte[] line = new byte[FrameFormat.LINE_BYTES];
    private final byte[] buffer = new byte[BUFFER_BYTES];
    private long start;
    private long end;
    private long timeMillis;
    private boolean continued;

    /** Opens a file, of which it reads no more than {@code size} bytes. */
    FrameReader(FileSource disk, Path file, FrameFormat frames, long size) throws IOException {
        this(
                new BufferedInputStream(
                        disk.read(file, FrameFormat.FILE_HEADER_BYTES), BUFFER_BYTES),
                frames,
                FrameFormat.FILE_HEADER_BYTES,
                size);
    }

    /** Reads a stream that holds an increment's bytes from one offset up to another. */
    FrameReader(InputStream in, FrameFormat frames, long from, long to) {
        this.in = in;
        this.frames = frames;
        this.end = from;
        this.size = to;
    }

    /**
     * Moves to the next frame. If that is not good, it returns false, keeps its place, and must not
     * be called again.
     */
    boolean next() throws IOException {
        if (in.readNBytes(line, 0, line.length) < line.length || !frames.isLine(line, 0, end)) {
            return false;
        }
        long length = FrameFormat.length(line);
        if (end + line.length + length > size
                || checksum(in, length, buffer) != FrameFormat.checksum(line)) {
            return false;
        }
        continued =
                length == FrameFormat.CONTINUED.length()
                        && FrameFormat.CONTINUED.equals(
                                new String(buffer, 0, (int) length, ISO_8859_1));
        timeMillis = FrameFormat.timeMillis(line);
        start = end;
        end += line.length + length;
        return true;
    }

    /** Returns the offset of the frame's line. */
    long start() {
        return start;
    }

    /**
     * Returns the offset after the frame, or before the first frame the offset after the file's
     * header.
     */
    long end() {
        return end;
    }

    /** Returns when the frame was written, or 0 before the first. */
    long timeMillis() {
        return timeMillis;
    }

    /** Returns whether the frame says that the log goes on in the next file. */
    boolean isLink() {
        return continued;
    }

    @Override
    public void close() throws IOException {
        in.close();
    }

    static long checksum(InputStream in, long length, byte[] buffer) throws IOException {
        CRC32C checksum = new CRC32C();
        for (long left = length; left > 0; left -= buffer.length) {
            int count = in.readNBytes(buffer, 0, (int) Math.min(left, buffer.length));
            checksum.update(buffer, 0, count);
        }
        return checksum.getValue();
    }

    /** Returns the offset of the first valid frame line after an offset, or -1. */
    static long findLine(Disk disk, Path file, FrameFormat frames, long after) throws IOException {
        try (InputStream in = disk.read(file, after + 1)) {
            byte[] window = new byte[BUFFER_BYTES];
            int filled = in.readNBytes(window, 0, window.length);
            // Windows overlap by a line, less a byte, so that every offset is tried once.
            for (long offset = after + 1; filled >= FrameFormat.LINE_BYTES; ) {
                int tried = filled - FrameFormat.LINE_BYTES + 1;
                for (int at = 0; at < tried; at++) {
                    if (frames.isLine(window, at, offset + at)) {
                        return offset + at;
                    }
                }
                int kept = filled - tried;
                System.arraycopy(window, tried, window, 0, kept);
                filled = kept + in.readNBytes(window, kept, window.length - kept);
                offset += tried;
            }
        }
        return -1;
    }
}
