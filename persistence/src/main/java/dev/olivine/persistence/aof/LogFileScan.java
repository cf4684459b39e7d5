package dev.olivine.persistence.aof;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.rdb.SnapshotFile;

import org.jspecify.annotations.Nullable;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Arrays;

/**
 * What a check of one file of a log found. In order, and each perhaps empty, it holds a snapshot,
 * Olivine's frames, another server's bare commands, and a tail that is torn or damaged.
 *
 * @param snapshotLength where the snapshot ends. It is not checked until it is loaded.
 * @param frames null unless the file has Olivine's header
 * @param bareOffset where the bare commands begin
 * @param goodLength where the tail begins
 * @param lastMillis when the last good frame was written, or 0
 * @param continued whether that frame says that the log goes on in the next file
 * @param damage why the tail is not what a crash leaves
 */
public record LogFileScan(
        Path file,
        long size,
        long snapshotLength,
        @Nullable FrameFormat frames,
        long bareOffset,
        long goodLength,
        long lastMillis,
        boolean continued,
        @Nullable DataException damage) {

    /** A disk writes or loses this many bytes as a whole. */
    private static final int SECTOR_BYTES = 512;

    private static final int HEAD_BYTES = FrameFormat.FILE_HEADER_BYTES;

    static LogFileScan missing(Path file) {
        return refused(
                file,
                0,
                new DataException(
                        file
                                + " is part of the log, but is missing. Nothing was changed;"
                                + " restore it."));
    }

    /** Checks a base, or the one file of a log from before Redis 7. */
    static LogFileScan ofBase(Disk disk, Path file, long maxBytes) throws IOException {
        long size = disk.size(file);
        if (file.toString().endsWith(".rdb")) {
            return size == 0
                    ? refused(file, 0, DataException.unreadable(file, 0, "it is empty"))
                    : new LogFileScan(file, size, size, null, size, size, 0, false, null);
        }
        long preamble;
        try {
            preamble = SnapshotFile.preambleLength(disk, file, maxBytes);
        } catch (DataException e) {
            return refused(file, size, e);
        }
        return new LogFileScan(file, size, preamble, null, preamble, preamble, 0, false, null)
                .withBareCommands(disk, maxBytes);
    }

    /**
     * Checks the first {@code size} bytes of an increment.
     *
     * @param mustBeOurs whether what came before shows that Olivine made this file
     */
    static LogFileScan ofIncrement(
            Disk disk, Path file, long size, boolean mustBeOurs, long maxBytes) throws IOException {
        String head = disk.peek(file, 0, HEAD_BYTES);
        byte[] header = Arrays.copyOf(head.getBytes(ISO_8859_1), HEAD_BYTES);
        FrameFormat frames = FrameFormat.claimedBy(header);
        if (Arrays.equals(header, frames.fileHeader())) {
            return ofFrames(disk, file, size, frames, maxBytes);
        } else if (!mustBeOurs && !head.startsWith(FrameFormat.FILE_PREFIX)) {
            return new LogFileScan(file, size, 0, null, 0, 0, 0, false, null)
                    .withBareCommands(disk, maxBytes);
        }
        boolean isLater =
                head.matches("(?s)" + FrameFormat.FILE_PREFIX + "\\d+:.*")
                        && !head.startsWith(FrameFormat.FILE_PREFIX + FrameFormat.VERSION + ":");
        String cause =
                isLater
                        ? "its format is not version "
                                + FrameFormat.VERSION
                                + ", so it needs a later Olivine"
                        : "its header line is damaged";
        return refused(file, size, DataException.unreadable(file, 0, cause));
    }

    public boolean isTorn() {
        return goodLength < size;
    }

    boolean isFramed() {
        return frames != null;
    }

    /** Returns whether the file holds commands that another server wrote. */
    public boolean hasBareCommands() {
        return bareOffset < goodLength;
    }

    /** Returns what a scan would find if these frames had been written in place of any tail. */
    LogFileScan followedBy(QueuedFrames queued) {
        long end = queued.end();
        return new LogFileScan(file, end, 0, frames, end, end, queued.lastMillis(), false, null);
    }

    LogFileScan damagedBy(String cause) {
        return with(goodLength, DataException.unreadable(file, goodLength, cause));
    }

    private static LogFileScan refused(Path file, long size, DataException why) {
        return new LogFileScan(file, size, 0, null, 0, 0, 0, false, why);
    }

    private static LogFileScan ofFrames(
            Disk disk, Path file, long size, FrameFormat frames, long maxBytes) throws IOException {
        LogFileScan scan;
        try (FrameReader reader = new FrameReader(disk, file, frames, size)) {
            while (reader.next()) {
                // Each is checked as it is passed.
            }
            long end = reader.end();
            scan =
                    new LogFileScan(
                            file,
                            size,
                            0,
                            frames,
                            end,
                            end,
                            reader.timeMillis(),
                            reader.isLink(),
                            null);
        }
        if (!scan.isTorn()) {
            return scan;
        }
        long resumes = FrameReader.findLine(disk, file, frames, scan.goodLength);
        if (resumes >= 0 && resumes < size) {
            if (scan.goodLength >= SyncedLength.of(disk, file)
                    && hasBlankSector(disk, file, scan.goodLength, resumes)) {
                // A power cut kept a later page of what was not synced, and lost this one.
                return scan;
            }
            return scan.damagedBy(
                    "the frame there is damaged, and the log goes on at offset " + resumes);
        }
        return SnapshotFile.COMMANDS
                        .matcher(disk.peek(file, scan.goodLength, HEAD_BYTES))
                        .lookingAt()
                ? scan.withBareCommands(disk, maxBytes)
                : scan;
    }

    /**
     * Returns whether a stretch holds the end of a sector, and only zeros in its part of that
     * sector.
     */
    private static boolean hasBlankSector(Disk disk, Path file, long from, long to)
            throws IOException {
        try (InputStream in = new BufferedInputStream(disk.read(file, from))) {
            boolean blank = true;
            for (long end = from + 1; end <= to; end++) {
                blank &= in.read() == 0;
                if (end % SECTOR_BYTES == 0) {
                    if (blank) {
                        return true;
                    }
                    blank = true;
                }
            }
            return false;
        }
    }

    private LogFileScan withBareCommands(Disk disk, long maxBytes) throws IOException {
        try (CommandReader commands = new CommandReader(disk, file, bareOffset, size, maxBytes)) {
            try {
                while (commands.next() != null) {
                    // Each is parsed as it is passed.
                }
            } catch (DataException e) {
                return with(commands.unitOffset(), e);
            }
            return with(commands.wholeLength(), null);
        }
    }

    private LogFileScan with(long good, @Nullable DataException why) {
        return new LogFileScan(
                file, size, snapshotLength, frames, bareOffset, good, lastMillis, continued, why);
    }
}
