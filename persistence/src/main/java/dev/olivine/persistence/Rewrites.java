package dev.olivine.persistence;

import dev.olivine.persistence.aof.AppendOnlyLog;
import dev.olivine.persistence.disk.DataException;

import java.io.IOException;

/** When the log is rewritten. It runs on the {@link Keeper}. */
final class Rewrites {
    final Job job;
    final Alarm alarm;
    private final DataDirectory directory;
    private final Snapshotter snapshotter;
    private final boolean valuesOnDisk;
    private final long maxHeapBytes;

    Rewrites(
            Job job,
            Alarm alarm,
            DataDirectory directory,
            Snapshotter snapshotter,
            boolean valuesOnDisk,
            long maxHeapBytes) {
        this.job = job;
        this.alarm = alarm;
        this.directory = directory;
        this.snapshotter = snapshotter;
        this.valuesOnDisk = valuesOnDisk;
        this.maxHeapBytes = maxHeapBytes;
    }

    void runIfDue(Policy policy) throws IOException {
        AppendOnlyLog log = directory.log();
        if (log == null) {
            if (alarm.isDue()) {
                alarm.reset();
            }
        } else if ((alarm.isDue() || isBloated(log, policy)) && job.requestOnSchedule()) {
            job.run(() -> rewrite(true));
        }
    }

    /** Runs a rewrite that somebody asked for, which leaves nothing of what was deleted. */
    void run() throws IOException {
        job.run(() -> rewrite(false));
    }

    /**
     * With values on disk a rewrite copies far more than memory holds, so it must gain something:
     * what counts is dead space, not growth.
     */
    private boolean isBloated(AppendOnlyLog log, Policy policy) {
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
        boolean onSchedule = alarm.isDue();
        log.rewrite(keepFlushes);
        if (onSchedule) {
            alarm.reset(); // Only now, so that one that fails is tried again.
        }
    }
}
