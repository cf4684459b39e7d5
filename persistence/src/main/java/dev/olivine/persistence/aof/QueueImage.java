package dev.olivine.persistence.aof;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.disk.Disk;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;

/**
 * The bytes of a queue file, and their format: a header, and then a {@link QueueRing}.
 *
 * <p>A frame's own checks tie it to one increment and one offset. The header adds what tells that
 * increment from an older copy of it, as a restored backup is:
 *
 * <ul>
 *   <li>The <em>anchor</em> is the line of a frame that this run of the server wrote to the
 *       increment before it used the ring. A copy from an earlier run lacks it.
 *   <li>The <em>floor</em> is a length that the increment had reached a second or two ago. It lags
 *       so that a copy of a live directory, which takes one file after another, still fits
 *       together.
 * </ul>
 *
 * A power cut can leave any mixture of old and new pages, and the log without its anchor or below
 * its floor. That only ends the frames early, and never lets a wrong one in.
 */
final class QueueImage {
    static final int VERSION = 1;
    static final int HEADER_BYTES = 128;

    /** No release makes a larger file, and no more than this is read. */
    private static final int MAX_BYTES = 64 * 1024 * 1024;

    private static final String MAGIC = "OLVQUEUE";
    private static final int VERSION_AT = 8;
    private static final int ANCHOR_OFFSET_AT = 16;
    private static final int FLOOR_AT = 24;
    private static final int INVERTED_FLOOR_AT = 32;
    private static final int ANCHOR_LINE_AT = 40;
    private static final int WIPE_BYTES = 4096;

    private final ByteBuffer bytes;

    QueueImage(ByteBuffer bytes) {
        this.bytes = bytes;
    }

    /** Copies a queue file, which a server may be using. One that is missing holds no frames. */
    static QueueImage read(Disk disk, Path file) throws IOException {
        QueueImage image;
        try (InputStream in = disk.read(file, 0)) {
            image = new QueueImage(ByteBuffer.wrap(in.readNBytes(MAX_BYTES)));
        } catch (NoSuchFileException e) {
            return empty();
        }
        if (image.version() > VERSION) {
            throw DataException.unreadable(
                    file,
                    VERSION_AT,
                    "its format is not version " + VERSION + ", so it needs a later Olivine");
        }
        return image;
    }

    static QueueImage empty() {
        return new QueueImage(ByteBuffer.allocate(0));
    }

    ByteBuffer ring() {
        return bytes.slice(HEADER_BYTES, bytes.capacity() - HEADER_BYTES);
    }

    /** Writes the header, given the line of a frame that the increment has at an offset. */
    void anchor(long offset, byte[] line) {
        bytes.put(0, MAGIC.getBytes(ISO_8859_1))
                .putInt(VERSION_AT, VERSION)
                .putLong(ANCHOR_OFFSET_AT, offset)
                .put(ANCHOR_LINE_AT, line);
    }

    void raiseFloor(long length) {
        if (length > floor()) {
            bytes.putLong(FLOOR_AT, length).putLong(INVERTED_FLOOR_AT, ~length);
        }
    }

    /** Overwrites everything with zeros. */
    void wipe() {
        byte[] zeros = new byte[WIPE_BYTES];
        for (int at = 0; at < bytes.capacity(); at += WIPE_BYTES) {
            bytes.put(at, zeros, 0, Math.min(WIPE_BYTES, bytes.capacity() - at));
        }
    }

    /** Returns the frames that follow an increment's last good one, or none if it is another's. */
    QueuedFrames framesAfter(Disk disk, LogFileScan increment) throws IOException {
        FrameFormat frames = increment.frames();
        if (frames == null || version() != VERSION || !belongsTo(disk, increment)) {
            return QueuedFrames.none();
        }
        long offset = increment.bareOffset();
        byte[] lap = lapFrom(offset);
        try (FrameReader reader =
                new FrameReader(
                        new ByteArrayInputStream(lap), frames, offset, offset + lap.length)) {
            while (reader.next()) {
                // Each is checked as it is passed.
            }
            int length = (int) (reader.end() - offset);
            return length == 0 || hasDiverged(disk, increment, frames, lap)
                    ? QueuedFrames.none()
                    : new QueuedFrames(offset, Arrays.copyOf(lap, length), reader.timeMillis());
        }
    }

    /**
     * Returns whether the increment has other frames than the ring at the same offsets. Then a
     * server that did not see this queue has gone on with it, and its end fits only by chance.
     */
    private static boolean hasDiverged(
            Disk disk, LogFileScan increment, FrameFormat frames, byte[] lap) throws IOException {
        int length = (int) Math.min(lap.length, increment.bareOffset());
        long start = increment.bareOffset() - length;
        byte[] written;
        try (InputStream in = disk.read(increment.file(), start)) {
            written = Arrays.copyOf(in.readNBytes(length), length);
        }
        byte[] queued = Arrays.copyOfRange(lap, lap.length - length, lap.length);
        for (int at = 0, end = FrameFormat.LINE_BYTES; end <= length; at++, end++) {
            if (frames.isLine(queued, at, start + at)
                    && !Arrays.equals(queued, at, end, written, at, end)) {
                return true;
            }
        }
        return false;
    }

    private boolean belongsTo(Disk disk, LogFileScan increment) throws IOException {
        long anchor = bytes.getLong(ANCHOR_OFFSET_AT);
        return anchor >= 0
                && anchor < increment.bareOffset()
                && increment.size() >= floor()
                && text(ANCHOR_LINE_AT, FrameFormat.LINE_BYTES)
                        .equals(disk.peek(increment.file(), anchor, FrameFormat.LINE_BYTES));
    }

    /** Returns the whole ring, beginning with the byte for an offset of the increment. */
    private byte[] lapFrom(long offset) {
        ByteBuffer ring = ring();
        byte[] lap = new byte[ring.capacity()];
        int index = (int) (offset % lap.length);
        ring.get(index, lap, 0, lap.length - index).get(0, lap, lap.length - index, index);
        return lap;
    }

    /** Returns 0 unless the file has a header. */
    private int version() {
        return bytes.capacity() > HEADER_BYTES && text(0, MAGIC.length()).equals(MAGIC)
                ? bytes.getInt(VERSION_AT)
                : 0;
    }

    /** Returns 0 if the floor was caught half-way through a change. */
    private long floor() {
        long floor = bytes.getLong(FLOOR_AT);
        return floor == ~bytes.getLong(INVERTED_FLOOR_AT) ? floor : 0;
    }

    private String text(int at, int length) {
        return ISO_8859_1.decode(bytes.slice(at, length)).toString();
    }
}
