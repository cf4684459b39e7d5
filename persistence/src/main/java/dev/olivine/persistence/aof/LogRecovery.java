package dev.olivine.persistence.aof;

import dev.olivine.persistence.disk.AtomicFile;
import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.disk.DiskFile;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Objects;

/** Makes a log that has been loaded ready to be appended to. */
final class LogRecovery {
    static final String TORN = ".torn-";

    private static final Logger LOG = LoggerFactory.getLogger(LogRecovery.class);

    private LogRecovery() {}

    /**
     * An increment that is open again.
     *
     * @param backlog the queue's frames that it had no room for
     */
    record Reopened(IncrementFile file, QueuedFrames backlog) {}

    /**
     * Sets a torn tail aside, appends the queue's frames, makes what was loaded durable, and clears
     * away leftovers.
     */
    static Reopened reopen(LogFiles files, LogScan found, @Nullable FlushedLog flushed)
            throws IOException {
        Disk disk = files.disk;
        Manifest manifest = found.manifest();
        LogFileScan last = found.parts().getLast();
        if (found.losesTail(last)) {
            setAside(disk, last.file(), last.goodLength());
        }
        // A power cut can keep a new increment's frames and lose the end of the one before.
        Path unlinked = files.path(files.incrementAfter(manifest).name());
        if (disk.exists(unlinked) && disk.size(unlinked) > FrameFormat.FILE_HEADER_BYTES) {
            setAside(disk, unlinked, 0);
        }
        for (LogFileScan scan : found.parts().subList(1, found.parts().size())) {
            cutTail(disk, scan);
        }
        if (!manifest.equals(files.readManifest())) {
            files.writeManifest(manifest);
        }
        files.removeAllBut(manifest, flushed);
        FrameFormat frames = Objects.requireNonNull(last.frames());
        QueuedFrames queued = found.queued();
        try {
            appendQueued(disk, found);
        } catch (IOException e) {
            // A server must start on a full disk.
            LOG.error(
                    "Cannot append the queue's writes to {}: {}",
                    last.file(),
                    DataException.describe(e));
            return new Reopened(
                    files.reopenIncrement(last.file(), frames, last.goodLength()), queued);
        }
        files.newQueueFile().deleteLeftover();
        long length = last.goodLength() + queued.bytes().length;
        return new Reopened(
                files.reopenIncrement(last.file(), frames, length), QueuedFrames.none());
    }

    /**
     * Appends the queue's frames to the last file, durably. After a crash it can be run again,
     * because a frame that the file has is no longer looked for in the queue.
     */
    static void appendQueued(Disk disk, LogScan log) throws IOException {
        QueuedFrames queued = log.queued();
        if (!queued.isEmpty()) {
            Path increment = log.parts().getLast().file();
            try (DiskFile file = disk.open(increment)) {
                file.write(queued.offset(), queued.bytes(), 0, queued.bytes().length);
                file.sync();
            }
            LOG.info(
                    "Appended {} bytes of writes from the queue to {}",
                    queued.bytes().length,
                    increment);
        }
    }

    static void cutTail(Disk disk, LogFileScan scan) throws IOException {
        try (DiskFile file = disk.open(scan.file())) {
            file.truncate(scan.goodLength());
            file.sync();
        }
    }

    /** Copies a file from an offset on, to its own name with a suffix, and returns the copy. */
    static Path keepCopy(Disk disk, Path file, long offset, String suffix) throws IOException {
        Path copy = disk.unusedName(Path.of(file + suffix));
        try (InputStream in = disk.read(file, offset)) {
            AtomicFile.write(disk, copy, in::transferTo);
        }
        return copy;
    }

    private static void setAside(Disk disk, Path file, long offset) throws IOException {
        Path aside = keepCopy(disk, file, offset, TORN + offset);
        LOG.warn(
                "{} has a torn tail, as a crash leaves: cut {} bytes at offset {}, and kept them in"
                        + " {}",
                file,
                disk.size(file) - offset,
                offset,
                aside.getFileName());
    }
}
