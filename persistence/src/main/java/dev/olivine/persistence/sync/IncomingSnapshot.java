package dev.olivine.persistence.sync;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.olivine.persistence.backlog.PositionMark;
import dev.olivine.persistence.backlog.StreamPosition;
import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.disk.DiskFile;
import dev.olivine.persistence.disk.FileOutput;
import dev.olivine.persistence.disk.FileThread;
import dev.olivine.persistence.disk.UnreadableException;
import dev.olivine.persistence.rdb.RdbReader;
import dev.olivine.persistence.rdb.SnapshotFile;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.file.Path;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadFactory;

/**
 * A snapshot on its way from a primary. It is read once, as it arrives, and may be copied to a file
 * in the same pass. That file serves to load it later, and if Olivine wrote the snapshot, it can
 * become the log's base or the dump by a rename.
 *
 * <p>One thread at a time uses it, which must be a platform thread. Closing it deletes the file.
 */
final class IncomingSnapshot implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(IncomingSnapshot.class);
    private static final String SOURCE = "the primary's snapshot";

    private final Disk disk;
    private final Path path;
    private final FileThread syncer;
    private final InputStream in;
    private final long size;
    private final boolean isOurs;
    private @Nullable DiskFile file;
    private boolean syncs;
    private long readBytes;
    private long syncedBytes;
    private CompletableFuture<?> syncing = CompletableFuture.completedFuture(true);
    private volatile boolean syncFailed;
    private @Nullable SnapshotFile contents;

    /**
     * Waits for the first bytes.
     *
     * @param size how many bytes the stream has, or {@link RdbReader#UNKNOWN_SIZE}
     */
    IncomingSnapshot(InputStream in, long size, Disk disk, Path path, ThreadFactory threads)
            throws IOException {
        byte[] head = in.readNBytes(SnapshotFile.ORIGIN_BYTES);
        this.isOurs = SnapshotFile.isOurs(new String(head, ISO_8859_1));
        this.in = new SequenceInputStream(new ByteArrayInputStream(head), in);
        this.size = size;
        this.disk = disk;
        this.path = path;
        this.syncer = new FileThread(threads);
    }

    boolean isOurs() {
        return isOurs;
    }

    /**
     * Has {@link #read} copy the snapshot to the file.
     *
     * @param durably whether the file may be kept, and so is worth syncing as it grows
     */
    void store(boolean durably) throws IOException {
        file = disk.create(path);
        syncs = durably;
    }

    /** Reads all of it, and throws unless it is whole. */
    SnapshotFile read(int databases, RdbReader.KeySink sink) throws IOException {
        CopyingInput input = new CopyingInput();
        RdbReader reader = new RdbReader(input, SOURCE, size, databases, sink);
        long end = reader.read();
        // A primary that is itself a replica passes its stream on with no SELECT of its own.
        int database = PositionMark.readDatabase(reader.auxFields());
        if (end < readBytes || in.read() >= 0) {
            throw new UnreadableException(SOURCE, end, "bytes follow the end mark");
        } else if (database < 0 || database >= databases) {
            throw new UnreadableException(
                    SOURCE,
                    0,
                    "its stream is in database " + database + ", beyond the setting databases");
        }
        startSync();
        contents = new SnapshotFile(reader.version(), reader.keys(), end, reader.auxFields());
        return contents;
    }

    /** Returns where a snapshot that has been read stands, given the primary's id and offset. */
    StreamPosition positionAt(StreamPosition announced) {
        int database = PositionMark.readDatabase(Objects.requireNonNull(contents).auxFields());
        return new StreamPosition(announced.id(), announced.offset(), database);
    }

    /**
     * Returns the file if it is synced, and says nothing that a snapshot taken here and now could
     * not say. Otherwise it returns null.
     */
    @Nullable Path asOwnFile(StreamPosition position, long nowMillis) throws IOException {
        SnapshotFile read = Objects.requireNonNull(contents);
        // A time in this server's future would hide that the file holds data from before a flush.
        if (!syncs
                || !read.isPlain()
                || !PositionMark.readFields(read.auxFields()).equals(position)
                || SnapshotFile.instantMillis(disk, path) > nowMillis) {
            return null;
        }
        syncing.join();
        return syncFailed ? null : path;
    }

    /** A failure is only logged, so that it cannot pass for a failure of the sync. */
    @Override
    public void close() {
        syncer.close();
        try (DiskFile stored = file) {
            if (stored != null) {
                disk.delete(path);
            }
        } catch (IOException e) {
            LOG.warn("Cannot delete a temporary file: {}", DataException.describe(e));
        }
    }

    /** Another thread syncs, so that the disk works while this one reads. */
    private void startSync() {
        DiskFile stored = file;
        if (syncs && stored != null) {
            syncedBytes = readBytes;
            syncing = syncer.start(() -> sync(stored));
        }
    }

    private void sync(DiskFile stored) {
        try {
            stored.sync();
        } catch (IOException e) {
            LOG.warn("Cannot sync {}: {}", path, DataException.describe(e));
            syncFailed = true;
        }
    }

    private final class CopyingInput extends InputStream {
        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
        }

        @Override
        public int read(byte[] bytes, int offset, int length) throws IOException {
            int count = in.read(bytes, offset, length);
            if (count > 0 && file != null) {
                file.write(readBytes, bytes, offset, count);
            }
            readBytes += Math.max(count, 0);
            if (readBytes - syncedBytes >= FileOutput.SYNC_EVERY_BYTES && syncing.isDone()) {
                startSync();
            }
            return count;
        }
    }
}
