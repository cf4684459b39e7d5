package dev.olivine.persistence.aof;

import dev.olivine.persistence.disk.AtomicFile;
import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.disk.FileSource;
import dev.olivine.persistence.disk.ProgressInput;
import dev.olivine.persistence.rdb.SnapshotFile;
import dev.olivine.protocol.Request;

import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;

/**
 * The earlier states that a log can restore. Each is the base and the commands up to some place, so
 * it is rebuilt by copying those, with no keyspace and in constant memory.
 */
public final class LogHistory {
    /** A place between two units, by the index of its part. */
    public record LogPlace(int part, long offset) {}

    /**
     * A FLUSHALL or FLUSHDB that the log holds.
     *
     * @param timeMillis 0 if another server logged it
     */
    public record Flush(String command, LogPlace before, long timeMillis) {
        @Override
        public String toString() {
            return timeMillis == 0
                    ? command + " at offset " + before.offset()
                    : command + " of " + Instant.ofEpochMilli(timeMillis);
        }
    }

    private record Frame(long start, long timeMillis) {}

    private final Disk disk;
    private final FileSource content;
    private final LogScan log;
    private final long maxBytes;

    /** The log's files, up to and including the first that is damaged. */
    private final List<LogFileScan> parts;

    public LogHistory(Disk disk, LogScan log, long maxBytes) {
        this.disk = disk;
        this.log = log;
        this.maxBytes = maxBytes;
        int bad = log.firstBadPart();
        this.content = log.contentOn(disk);
        this.parts = bad < 0 ? log.partsWithQueue() : log.partsWithQueue().subList(0, bad + 1);
    }

    /**
     * Returns whether Olivine wrote all of the log. The commands of other servers have no times.
     */
    public boolean hasTimes() {
        return !log.isForeign() && parts.size() > 1 && parts.get(1).isFramed();
    }

    /** Returns the time of the base's snapshot. */
    public long startMillis() throws IOException {
        return SnapshotFile.instantMillis(disk, parts.getFirst().file());
    }

    /** Returns the last time that the log is known to cover. */
    public long endMillis() throws IOException {
        return Math.max(
                startMillis(), parts.stream().mapToLong(LogFileScan::lastMillis).max().orElse(0));
    }

    /** Returns the damage that hides what came after {@link #endMillis}, or null. */
    public @Nullable DataException damage() {
        return parts.getLast().damage();
    }

    /** Returns the last flushes, oldest first. */
    public List<Flush> flushes(int limit) throws IOException {
        Deque<Flush> found = new ArrayDeque<>();
        for (int i = 0; i < parts.size(); i++) {
            LogFileScan part = parts.get(i);
            if (part.goodLength() <= part.snapshotLength()) {
                continue;
            }
            try (CommandReader commands =
                    new CommandReader(
                            content,
                            part.file(),
                            part.snapshotLength(),
                            part.goodLength(),
                            maxBytes)) {
                for (Request next = commands.next(); next != null; next = commands.next()) {
                    if (next.is(0, "flushall") || next.is(0, "flushdb")) {
                        String name = next.is(0, "flushall") ? "FLUSHALL" : "FLUSHDB";
                        found.add(new Flush(name, new LogPlace(i, commands.unitOffset()), 0));
                    }
                    if (found.size() > limit) {
                        found.remove();
                    }
                }
            }
        }
        List<Flush> timed = new ArrayList<>();
        for (Flush flush : found) {
            Frame frame = frameAround(flush.before());
            timed.add(
                    new Flush(
                            flush.command(),
                            flush.before(),
                            frame == null ? 0 : frame.timeMillis()));
        }
        return timed;
    }

    /**
     * Returns the place after every frame that was written by a time. The log must {@link #hasTimes
     * have times}.
     */
    public LogPlace placeAt(long millis) throws IOException {
        LogPlace place = new LogPlace(1, FrameFormat.FILE_HEADER_BYTES);
        for (int i = 1; i < parts.size() && parts.get(i).isFramed(); i++) {
            place = new LogPlace(i, FrameFormat.FILE_HEADER_BYTES);
            try (FrameReader frames = framesOf(parts.get(i))) {
                while (frames.next() && !frames.isLink()) {
                    if (frames.timeMillis() > millis) {
                        return place;
                    }
                    place = new LogPlace(i, frames.end());
                }
            }
        }
        return place;
    }

    /** Writes a log that ends at a place, in the form that this one has. */
    public void copy(LogPlace end, LogFiles target, Path singleFile) throws IOException {
        LogFileScan first = parts.getFirst();
        if (first.snapshotLength() > 0) {
            SnapshotFile.verify(disk, first.file(), first.snapshotLength(), maxBytes);
        }
        if (log.isSingleFile()) {
            AtomicFile.write(disk, singleFile, out -> copyLast(end, out));
            return;
        }
        disk.createDirectory(Objects.requireNonNull(target.manifestPath().getParent()));
        for (LogFileScan part : parts.subList(0, end.part())) {
            AtomicFile.write(
                    disk,
                    target.path(name(part)),
                    out -> copyBytes(part.file(), 0, part.goodLength(), out));
        }
        AtomicFile.write(disk, target.path(name(parts.get(end.part()))), out -> copyLast(end, out));
        target.writeManifest(log.manifest().first(end.part() + 1));
    }

    /**
     * Copies the last file up to a place. A frame may hold several units, so the one that the place
     * is in gets a new line.
     */
    private void copyLast(LogPlace end, OutputStream out) throws IOException {
        LogFileScan part = parts.get(end.part());
        Frame frame = frameAround(end);
        if (frame == null) {
            copyBytes(part.file(), 0, end.offset(), out);
            return;
        }
        long from = frame.start() + FrameFormat.LINE_BYTES;
        byte[] line = new byte[FrameFormat.LINE_BYTES];
        try (InputStream in = content.read(part.file(), from)) {
            long length = end.offset() - from;
            long checksum = FrameReader.checksum(in, length, new byte[FrameReader.BUFFER_BYTES]);
            Objects.requireNonNull(part.frames())
                    .writeLine(line, frame.start(), length, frame.timeMillis(), checksum);
        }
        copyBytes(part.file(), 0, frame.start(), out);
        out.write(line);
        copyBytes(part.file(), from, end.offset(), out);
    }

    /** Returns the frame that a place is inside, or null. */
    private @Nullable Frame frameAround(LogPlace place) throws IOException {
        LogFileScan part = parts.get(place.part());
        if (part.isFramed()) {
            try (FrameReader frames = framesOf(part)) {
                while (frames.next() && frames.start() < place.offset()) {
                    if (frames.end() > place.offset()) {
                        return new Frame(frames.start(), frames.timeMillis());
                    }
                }
            }
        }
        return null;
    }

    private FrameReader framesOf(LogFileScan part) throws IOException {
        return new FrameReader(
                content, part.file(), Objects.requireNonNull(part.frames()), part.size());
    }

    private void copyBytes(Path file, long from, long to, OutputStream out) throws IOException {
        try (InputStream in = new ProgressInput(content, file, from, to)) {
            if (in.transferTo(out) < to - from) {
                throw DataException.unreadable(file, from, "it became shorter while it was copied");
            }
        }
    }

    private static String name(LogFileScan part) {
        return part.file().getFileName().toString();
    }
}
