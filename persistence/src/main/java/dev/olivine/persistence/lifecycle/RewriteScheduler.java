package dev.olivine.persistence.lifecycle;

import dev.olivine.persistence.aof.AppendOnlyLog;
import dev.olivine.persistence.disk.DataException;

import java.io.IOException;
import java.time.InstantSource;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Decides when the log is rewritten. The rewrites themselves, {@link #run} and {@link #runIfDue},
 * are for the {@link PersistenceExecutor}'s thread. Any other thread may call the rest.
 */
public final class RewriteScheduler {
    private final BackgroundJob job;
    private final ScheduleTimer timer;
    private final PersistenceExecutor executor;
    private final DataDirectory directory;
    private final Snapshotter snapshotter;
    private final boolean valuesOnDisk;
    private final long maxHeapBytes;

    public RewriteScheduler(
            PersistenceExecutor executor,
            InstantSource clock,
            DataDirectory directory,
            Snapshotter snapshotter,
            boolean valuesOnDisk,
            long maxHeapBytes) {
        this.job = new BackgroundJob("Rewriting the append-only file", clock);
        this.timer = new ScheduleTimer(clock);
        this.executor = executor;
        this.directory = directory;
        this.snapshotter = snapshotter;
        this.valuesOnDisk = valuesOnDisk;
        this.maxHeapBytes = maxHeapBytes;
    }

    public BackgroundJob job() {
        return job;
    }

    public void follow(Schedule schedule) {
        timer.follow(schedule);
    }

    /** Starts a rewrite. Returns false if one is in progress already. */
    public boolean start() {
        boolean claimed = job.request();
        if (claimed) {
            executor.post(this::run);
        }
        return claimed;
    }

    /**
     * Waits for a rewrite that begins after this call, behind any that is running. Returns false if
     * the log is off.
     */
    public boolean rewrite() throws IOException {
        AtomicBoolean logIsOn = new AtomicBoolean();
        executor.call(
                () -> {
                    if (directory.log() != null) {
                        logIsOn.set(true);
                        run();
                    }
                });
        return logIsOn.get();
    }

    public void runIfDue(PersistencePolicy policy) throws IOException {
        AppendOnlyLog log = directory.log();
        if (log == null) {
            if (timer.isDue()) {
                timer.reset();
            }
        } else if ((timer.isDue() || isTooLarge(log, policy)) && job.requestOnSchedule()) {
            job.run(() -> rewrite(true));
        }
    }

    /** Runs a rewrite that somebody asked for, which leaves nothing of what was deleted. */
    public void run() throws IOException {
        job.run(() -> rewrite(false));
    }

    /**
     * Returns whether the log has grown enough for a rewrite. With values on disk a rewrite copies
     * far more than memory holds, so there it is dead space that counts, and not growth.
     */
    private boolean isTooLarge(AppendOnlyLog log, PersistencePolicy policy) {
        return policy.wantsRewrite(
                log.size(), valuesOnDisk ? snapshotter.liveBytes() : log.baseSize());
    }

    private void rewrite(boolean keepFlushes) throws IOException {
        AppendOnlyLog log = directory.log();
        if (log == null) {
            return;
        } else if (valuesOnDisk && snapshotter.heapBytesAfterRelocation() > maxHeapBytes) {
            throw new DataException(
                    "open cursors would keep too many old keys in memory; close them");
        }
        boolean onSchedule = timer.isDue();
        log.rewrite(keepFlushes);
        if (onSchedule) {
            timer.reset(); // Only now, so that one that fails is tried again.
        }
    }
}
