package dev.olivine.persistence.lifecycle;

import dev.olivine.persistence.aof.LogQueue;

import java.io.IOException;
import java.time.InstantSource;
import java.util.function.Supplier;

/**
 * When the dump is written, and what its failure means for writes. It runs on the {@link
 * PersistenceExecutor}.
 */
public final class SaveScheduler {
    private static final String REFUSAL =
            "MISCONF Olivine is configured to save RDB snapshots, but it's currently unable to"
                    + " persist to disk. Writes are refused until a save succeeds (see"
                    + " stop-writes-on-bgsave-error); the log has the cause.";

    public final BackgroundJob job;
    private final DataDirectory directory;
    private final Snapshotter snapshotter;
    private final LogQueue queue;
    private final Supplier<PersistencePolicy> policy;
    private final InstantSource clock;
    private volatile long savedAtMillis;
    private volatile long savedChanges;
    private volatile boolean flushed;

    /** Whether a log was loaded, which may hold writes of an earlier run that the dump lacks. */
    private volatile boolean behindLoadedLog;

    public SaveScheduler(
            BackgroundJob job,
            DataDirectory directory,
            Snapshotter snapshotter,
            LogQueue queue,
            Supplier<PersistencePolicy> policy,
            InstantSource clock) {
        this.job = job;
        this.directory = directory;
        this.snapshotter = snapshotter;
        this.queue = queue;
        this.policy = policy;
        this.clock = clock;
    }

    public long savedAtMillis() {
        return savedAtMillis;
    }

    public long savedChanges() {
        return savedChanges;
    }

    /** Whether dumps are saved by the rules, and at a shutdown. */
    public boolean areScheduled() {
        PersistencePolicy now = policy.get();
        return !now.saveRules().isEmpty() && (now.savesBesideLog() || directory.log() == null);
    }

    public long unsavedChanges() {
        return Math.max(snapshotter.changes() - savedChanges, behindLoadedLog ? 1 : 0);
    }

    public void noteLoaded(boolean fromLog) {
        noteSaved(snapshotter.changes());
        behindLoadedLog = fromLog;
    }

    public void noteFlushAll() {
        flushed = true;
    }

    private void noteSaved(long changes) {
        behindLoadedLog = false;
        savedChanges = changes;
        savedAtMillis = clock.millis();
    }

    public void runIfDue() throws IOException {
        boolean afterFlush = flushed;
        flushed = false;
        boolean due =
                areScheduled()
                        && (afterFlush
                                || job.state().failures() > 0
                                || policy.get()
                                        .wantsSave(
                                                (clock.millis() - savedAtMillis) / 1000,
                                                unsavedChanges()));
        if (due && job.requestOnSchedule()) {
            run(() -> {});
        }
    }

    public void run(Runnable atTheCut) throws IOException {
        try {
            job.run(
                    () -> {
                        directory.writeDump(atTheCut);
                        noteSaved(snapshotter.changesAtCut());
                    });
        } finally {
            updateRefusal();
        }
    }

    /** Any thread may call it. */
    public synchronized void updateRefusal() {
        boolean refuse =
                policy.get().stopWritesOnSaveError()
                        && areScheduled()
                        && job.state().failures() > 0;
        queue.refuseFor(refuse ? REFUSAL : null);
    }
}
