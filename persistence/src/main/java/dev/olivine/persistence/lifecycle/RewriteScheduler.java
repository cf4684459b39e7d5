package dev.olivine.persistence.lifecycle;

import dev.olivine.persistence.aof.AppendOnlyLog;
import dev.olivine.persistence.disk.DataException;

import java.io.IOException;

/** When the log is rewritten. It runs on the {@link PersistenceExecutor}. */
public final class RewriteScheduler {
    public final BackgroundJob job;
    public final ScheduleTimer timer;
    private final DataDirectory directory;
    private final Snapshotter snapshotter;
    private final boolean valuesOnDisk;
    private final long maxHeapBytes;

    public RewriteScheduler(
            BackgroundJob job,
            ScheduleTimer timer,
            DataDirectory directory,
            Snapshotter snapshotter,
            boolean valuesOnDisk,
            long maxHeapBytes) {
        this.job = job;
        this.timer = timer;
        this.directory = directory;
        this.snapshotter = snapshotter;
        this.valuesOnDisk = valuesOnDisk;
        this.maxHeapBytes = maxHeapBytes;
    }

    public void runIfDue(PersistencePolicy policy) throws IOException {
        AppendOnlyLog log = directory.log();
        if (log == null) {
            if (timer.isDue()) {
                timer.reset();
            }
        } else if ((timer.isDue() || isBloated(log, policy)) && job.requestOnSchedule()) {
            job.run(() -> rewrite(true));
        }
    }

    /** Runs a rewrite that somebody asked for, which leaves nothing of what was deleted. */
    public void run() throws IOException {
        job.run(() -> rewrite(false));
    }

    /**
     * With values on disk a rewrite copies far more than memory holds, so it must gain something:
     * what counts is dead space, not growth.
     */
    private boolean isBloated(AppendOnlyLog log, PersistencePolicy policy) {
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
