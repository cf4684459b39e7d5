package dev.olivine.persistence.aof;

import com.google.errorprone.annotations.concurrent.GuardedBy;

import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.disk.DiskFile;
import dev.olivine.persistence.disk.MappedFile;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.function.LongSupplier;

/**
 * The life of the file that holds a log's {@link QueueRing}. It is made after a run's first write,
 * so a server that writes nothing has none. It is wiped when the log moves on to another increment,
 * and deleted at a clean stop.
 *
 * <p>A file that an earlier run left is never mapped again. It is deleted once the log has its
 * frames and is synced, and before the log takes any other, since after a power cut it may hold
 * frames beyond a gap.
 */
public final class QueueFile {
    static final String SUFFIX = ".queue";

    private static final Logger LOG = LoggerFactory.getLogger(QueueFile.class);
    private static final int BYTES = 2 * 1024 * 1024;

    private final Disk disk;
    private final Path path;

    @GuardedBy("this")
    private @Nullable MappedFile mapped;

    /** The header that ties the ring to the increment, or null while there is none. */
    @GuardedBy("this")
    private @Nullable QueueImage anchored;

    /** Whether the file could not be made, which is not tried again for every write. */
    @GuardedBy("this")
    private boolean unavailable;

    @GuardedBy("this")
    private long nextFloor;

    QueueFile(Disk disk, Path path) {
        this.disk = disk;
        this.path = path;
    }

    /**
     * Ties the file to an increment, by a frame that has just been written there at an offset.
     * Returns the bytes for a new ring, or null if it is tied already or cannot be made.
     */
    synchronized @Nullable ByteBuffer anchor(long offset, FrameBuffer frame) {
        if (mapped == null && !unavailable) {
            mapped = create();
            unavailable = mapped == null;
        }
        if (mapped == null || anchored != null) {
            return null;
        }
        QueueImage image = new QueueImage(mapped.bytes());
        if (!tryToChange(() -> image.anchor(offset, frame.line()))) {
            deleteOwn();
            unavailable = true;
            return null;
        }
        anchored = image;
        return image.ring();
    }

    /**
     * Is called each second, and makes the increment's length of the time before the floor. The
     * length is asked for under this monitor, so that it cannot be that of an earlier increment.
     */
    synchronized void raiseFloor(LongSupplier length) {
        QueueImage image = anchored;
        long floor = nextFloor;
        if (image != null) {
            var _ = tryToChange(() -> image.raiseFloor(floor));
            nextFloor = length.getAsLong();
        }
    }

    /** Erases the frames of an increment that has ended, so that a rewrite leaves no old data. */
    synchronized void wipe() {
        QueueImage image = anchored;
        if (image != null && !tryToChange(image::wipe)) {
            deleteOwn();
        }
        anchored = null;
        nextFloor = 0;
        unavailable = false;
    }

    /** Makes the frames outlast a power cut, for when the log cannot take them. */
    synchronized void sync() throws IOException {
        if (mapped != null) {
            mapped.sync();
        } else if (disk.exists(path)) {
            try (DiskFile file = disk.open(path)) {
                file.sync();
            }
        }
        disk.syncDirectory(path.resolveSibling(""));
    }

    /** Deletes a file that an earlier run left, durably. The log must have synced its frames. */
    synchronized void deleteLeftover() throws IOException {
        if (mapped == null && disk.exists(path)) {
            disk.delete(path);
            disk.syncDirectory(path.resolveSibling(""));
        }
        unavailable = false;
    }

    /** Deletes the file that this run made, if any. Its ring must be empty, and out of use. */
    synchronized void deleteOwn() {
        MappedFile own = mapped;
        mapped = null;
        anchored = null;
        try {
            if (own != null) {
                own.delete();
            }
        } catch (IOException e) {
            LOG.warn(
                    "Cannot delete {}, whose writes the log has: {}",
                    path,
                    DataException.describe(e));
        }
    }

    /** Renames a file whose frames cannot follow the log any more, and returns its new name. */
    Path setAside() throws IOException {
        Path aside = disk.unusedName(Path.of(path + LogRepair.SUFFIX));
        disk.rename(path, aside);
        disk.syncDirectory(path.resolveSibling(""));
        return aside;
    }

    /** Returns false if the mapping has failed, which must not end the thread that calls. */
    private boolean tryToChange(Runnable change) {
        try {
            change.run();
            MappedFile.checkStores();
            return true;
        } catch (InternalError e) {
            LOG.debug("Cannot write to {}: {}", path, e.getMessage());
            return false;
        }
    }

    private @Nullable MappedFile create() {
        try {
            MappedFile file = disk.createMapped(path, BYTES);
            if (file == null) {
                LOG.info("{} cannot be mapped safely here, so replies wait for the log", path);
            }
            return file;
        } catch (IOException e) {
            LOG.warn(
                    "Cannot make {}, so replies wait for the log: {}",
                    path,
                    DataException.describe(e));
            try {
                disk.delete(path);
            } catch (IOException alsoFailed) {
                LOG.debug("{} stays, with no frames: {}", path, DataException.describe(alsoFailed));
            }
            return null;
        }
    }
}
