package dev.olivine.persistence.lifecycle;

import dev.olivine.persistence.aof.AppendOnlyLog;
import dev.olivine.persistence.aof.FileLoadTarget;
import dev.olivine.persistence.aof.LogQueue;
import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.loading.PersistenceHost;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.function.Supplier;

/**
 * Brings the server back after the log has failed. It runs on the {@link PersistenceExecutor}.
 *
 * <p>That takes two steps. First the keyspace is <em>rewound</em> to what the log holds, which lets
 * waiting clients have their errors and reads go on. Then, about once a second, the log is asked to
 * take writes again.
 */
public final class LogSupervisor {
    private static final Logger LOG = LoggerFactory.getLogger(LogSupervisor.class);
    private static final int TICKS_BETWEEN_ATTEMPTS = 10;

    private final DataDirectory directory;
    private final LogQueue queue;
    private final Snapshotter snapshotter;
    private final Supplier<FileLoadTarget> loaders;
    private final PersistenceHost host;
    private long failedTicks;

    public LogSupervisor(
            DataDirectory directory,
            LogQueue queue,
            Snapshotter snapshotter,
            Supplier<FileLoadTarget> loaders,
            PersistenceHost host) {
        this.directory = directory;
        this.queue = queue;
        this.snapshotter = snapshotter;
        this.loaders = loaders;
        this.host = host;
    }

    /**
     * After a failed write, memory holds changes that the log does not. Loading the log again takes
     * them back, whatever they were, so that the error that their clients get is the truth.
     */
    public void rewindIfBroken() {
        AppendOnlyLog log = directory.log();
        if (log == null || !queue.isBroken()) {
            return;
        }
        LOG.warn("Taking back the writes that the log lacks. Writes are refused until it has room");
        try {
            log.trim();
        } catch (IOException e) {
            LOG.error("Cannot cut the failed frame off yet: {}", DataException.describe(e));
        }
        snapshotter.refill(
                () -> {
                    try {
                        log.reload(loaders.get());
                    } catch (IOException e) {
                        host.abort(e); // Before any unit can see the half-loaded keyspace.
                        throw new UncheckedIOException(e);
                    } finally {
                        queue.discardUnwritten();
                    }
                });
    }

    /** Is called at each tick while the log refuses writes. Throws if an attempt fails. */
    public void tryToResume(AppendOnlyLog log) throws IOException {
        if (failedTicks++ % TICKS_BETWEEN_ATTEMPTS == 0) {
            log.resumeWrites();
            failedTicks = 0;
            LOG.warn("The append-only file can be written again, and writes are accepted");
        }
    }
}
