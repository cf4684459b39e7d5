package dev.olivine.persistence.aof;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.disk.FileSource;
import dev.olivine.persistence.disk.ProgressInput;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.file.Path;

/**
 * Whole, consecutive frames that belong at the end of an increment, and are only in the queue.
 *
 * @param offset where in the increment they begin
 * @param lastMillis the time of the last one, or 0 if that is not known
 */
@SuppressWarnings("ArrayRecordComponent") // Nobody changes or compares the bytes.
public record QueuedFrames(long offset, byte[] bytes, long lastMillis) {
    static QueuedFrames none() {
        return new QueuedFrames(0, new byte[0], 0);
    }

    public boolean isEmpty() {
        return bytes.length == 0;
    }

    /** Returns the offset after the last frame. */
    public long end() {
        return offset + bytes.length;
    }

    /** Returns whether an increment's torn tail is just a first part of these frames. */
    boolean beginWithTailOf(Disk disk, LogFileScan increment) throws IOException {
        if (isEmpty() || increment.size() > end()) {
            return false;
        }
        int length = (int) (increment.size() - offset);
        return disk.peek(increment.file(), offset, length)
                .equals(new String(bytes, 0, length, ISO_8859_1));
    }

    /** Returns the files of a disk as they will be once an increment has these frames. */
    public FileSource appendedTo(Path increment, FileSource disk) {
        return (file, from) ->
                isEmpty() || !file.equals(increment)
                        ? disk.read(file, from)
                        : read(increment, disk, from);
    }

    private InputStream read(Path increment, FileSource disk, long from) throws IOException {
        return from >= offset
                ? new ByteArrayInputStream(bytes, (int) (from - offset), (int) (end() - from))
                : new SequenceInputStream(
                        new ProgressInput(disk, increment, from, offset),
                        new ByteArrayInputStream(bytes));
    }
}
