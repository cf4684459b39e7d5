package dev.olivine.persistence.lifecycle;

import com.google.errorprone.annotations.concurrent.GuardedBy;

import dev.olivine.persistence.aof.LogQueue;
import dev.olivine.persistence.backlog.StreamPosition;
import dev.olivine.persistence.lifecycle.BackgroundSave.SaveStage;

import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.time.InstantSource;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * Decides when the dump is written, and refuses writes while that fails. The saves themselves,
 * {@link #run} and {@link #runIfDue}, are for the {@link PersistenceExecutor}'s thread. Any thread
 * may call the rest.
 */
public final class SaveScheduler {
    private static final String REFUSAL =
            "MISCONF Olivine is configured to save RDB snapshots, but it's currently unable to"
                    + " persist to disk. Writes are refused until a save succeeds (see"
                    + " stop-writes-on-bgsave-error); the log has the cause.";

    private final BackgroundJob job;
    private final PersistenceExecutor executor;
    private final DataDirectory directory;
    private final Snapshotter snapshotter;
    private final LogQueue queue;
    private final Supplier<PersistencePolicy> policy;
    private final InstantSource clock;
    private volatile long savedAtMillis;
    private volatile long savedChanges;
    private volatile StreamPosition savedPosition = StreamPosition.NONE;
    private volatile boolean flushed;

    /** The latest save that nobody waits for. The monitor keeps it in step with the job's claim. */
    @GuardedBy("this")
    private @Nullable BackgroundSave background;

    /** Whether a log was loaded, which may hold writes of an earlier run that the dump lacks. */
    private volatile boolean behindLoadedLog;

    public SaveScheduler(
            String dumpName,
            PersistenceExecutor executor,
            DataDirectory directory,
            Snapshotter snapshotter,
            LogQueue queue,
            Supplier<PersistencePolicy> policy,
            InstantSource clock) {
        this.job = new BackgroundJob("Saving " + dumpName, clock);
        this.executor = executor;
        this.directory = directory;
        this.snapshotter = snapshotter;
        this.queue = queue;
        this.policy = policy;
        this.clock = clock;
    }

    public BackgroundJob job() {
        return job;
    }

    /** Saves a snapshot and waits for that. Returns false if a save is in progress already. */
    public boolean save() throws IOException {
        boolean claimed = job.request();
        if (claimed) {
            executor.call(() -> run(() -> {}));
        }
        return claimed;
    }

    /**
     * Starts a save, unless one that has yet to take its snapshot will do for it. Returns false if
     * a save is in progress already.
     *
     * @param awaitSnapshot whether to return only once the snapshot has been taken
     */
    public boolean start(boolean awaitSnapshot) {
        BackgroundSave save;
        synchronized (this) {
            if (!awaitSnapshot && background != null && background.stage() == SaveStage.SCHEDULED) {
                return true;
            }
            save = claimInBackground(job::request);
        }
        if (save != null) {
            CompletableFuture<Boolean> taken = new CompletableFuture<>();
            CompletableFuture<?> done =
                    executor.start(() -> runInBackground(save, () -> taken.complete(true)));
            if (awaitSnapshot) {
                CompletableFuture.anyOf(taken, done.exceptionally(_ -> null)).join();
            }
        }
        return save != null;
    }

    /**
     * Cancels the save that {@link #start} or the schedule has asked for, and returns the stage
     * that it was at. One that is being written ends soon after, and deletes its temporary file.
     */
    public synchronized SaveStage cancel() {
        SaveStage stage = background == null ? SaveStage.OVER : background.cancel();
        if (stage == SaveStage.SCHEDULED) {
            job.withdraw();
        }
        return stage;
    }

    private synchronized @Nullable BackgroundSave claimInBackground(BooleanSupplier claim) {
        // A run that was ahead in the queue may have given up the claim of one that still waits.
        if ((background != null && background.stage() == SaveStage.SCHEDULED)
                || !claim.getAsBoolean()) {
            return null;
        }
        background = new BackgroundSave();
        return background;
    }

    private void runInBackground(BackgroundSave save, Runnable whileLocked) throws IOException {
        try {
            if (!save.isCancelled()) {
                snapshotter.onBehalfOf(
                        save,
                        () ->
                                run(
                                        () -> {
                                            save.noteSnapshot();
                                            whileLocked.run();
                                        }));
            }
        } finally {
            save.end();
        }
    }

    /** Returns when the last save succeeded, or else when the directory was opened. */
    public long savedAtMillis() {
        return savedAtMillis;
    }

    /** Returns the keyspace's count of changes at {@link #savedAtMillis}. */
    public long savedChanges() {
        return savedChanges;
    }

    /** Returns whether dumps are saved by the rules, and so at a shutdown too. */
    public boolean areScheduled() {
        PersistencePolicy now = policy.get();
        return !now.saveRules().isEmpty() && (now.savesBesideLog() || directory.log() == null);
    }

    public long unsavedChanges() {
        return Math.max(snapshotter.changes() - savedChanges, behindLoadedLog ? 1 : 0);
    }

    /** Returns where the last dump of this run stands in the replication stream. */
    public StreamPosition savedPosition() {
        return savedPosition;
    }

    public void noteLoaded(boolean fromLog) {
        noteSaved(snapshotter.changes());
        behindLoadedLog = fromLog;
    }

    /** Everything was deleted, so the schedule should not wait to replace the old dump. */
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
        BackgroundSave save = due ? claimInBackground(job::requestOnSchedule) : null;
        if (save != null) {
            runInBackground(save, () -> {});
        }
    }

    public void run(Runnable whileLocked) throws IOException {
        try {
            job.run(
                    () -> {
                        directory.writeDump(whileLocked);
                        noteSaved(snapshotter.changesAtSnapshot());
                        savedPosition = snapshotter.positionAtSnapshot();
                    });
        } finally {
            updateRefusal();
        }
    }

    /** Refuses writes, or stops that, as the settings and the last save require. */
    public synchronized void updateRefusal() {
        boolean refuse =
                policy.get().stopWritesOnSaveError()
                        && areScheduled()
                        && job.state().failures() > 0;
        queue.refuseFor(refuse ? REFUSAL : null);
    }
}
