package dev.olivine.persistence.backlog;

import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.disk.FileThread;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.nio.file.Path;
import java.util.random.RandomGenerator;

/**
 * Makes the stores of one server's backlog on disk. A failure only costs the backlog its place
 * there.
 */
public final class BacklogStores {
    private static final Logger LOG = LoggerFactory.getLogger(BacklogStores.class);

    private final BacklogFiles files;
    private final FileThread thread;
    private final RandomGenerator salts;

    public BacklogStores(Disk disk, Path directory, RandomGenerator salts, FileThread thread) {
        this.files = new BacklogFiles(disk, directory);
        this.thread = thread;
        this.salts = salts;
    }

    /** Returns an empty store that begins at an offset. */
    BacklogStore create(ReplicationHistory history, long offset, boolean onDisk) {
        if (!onDisk) {
            return new MemoryBacklogStore(offset);
        }
        try {
            return DiskBacklogStore.create(
                    files, thread, new BacklogIndex(salts.nextLong(), offset, history));
        } catch (IOException e) {
            LOG.warn("The backlog stays in memory: {}", DataException.describe(e));
            return new MemoryBacklogStore(offset);
        }
    }

    /** Returns the store of an earlier run, if that holds the stream up to a position. */
    DiskBacklogStore.@Nullable ReopenedStore reopen(StreamPosition end) {
        try {
            return DiskBacklogStore.reopen(files, thread, end);
        } catch (IOException e) {
            LOG.info(
                    "The backlog starts afresh, so a replica that is behind needs a full sync: {}",
                    DataException.describe(e));
            return null;
        }
    }

    /** Deletes the files of an earlier run, which would otherwise keep its writes for ever. */
    public void deleteLeftovers() {
        try {
            thread.run(files::deleteAll);
        } catch (IOException e) {
            LOG.warn("Cannot delete the backlog in {}: {}", files, DataException.describe(e));
        }
    }
}
