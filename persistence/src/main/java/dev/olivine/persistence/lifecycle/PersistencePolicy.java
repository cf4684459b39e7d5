package dev.olivine.persistence.lifecycle;

import dev.olivine.persistence.aof.FsyncPolicy;

import java.util.List;

/**
 * The persistence settings that can change while a server runs.
 *
 * @param rewritePercentage the growth over the base that starts a rewrite; 0 for never
 * @param rewriteSchedule when else to rewrite
 * @param flushUndoSeconds how long a log that holds a flush outlives an automatic rewrite
 * @param saveRules when to save a snapshot
 * @param savesBesideLog whether those rules hold while the log is on, too
 */
public record PersistencePolicy(
        FsyncPolicy fsync,
        int rewritePercentage,
        long rewriteMinBytes,
        Schedule rewriteSchedule,
        int flushUndoSeconds,
        List<SaveRule> saveRules,
        boolean savesBesideLog,
        boolean stopWritesOnSaveError) {

    /** Save once both this long has passed and this much has changed. */
    public record SaveRule(long seconds, long changes) {}

    boolean wantsRewrite(long size, long baseSize) {
        return rewritePercentage > 0
                && size > rewriteMinBytes
                && (size - baseSize) * 100.0 >= (double) baseSize * rewritePercentage;
    }

    boolean wantsSave(long secondsSinceSave, long changes) {
        return saveRules.stream()
                .anyMatch(rule -> secondsSinceSave >= rule.seconds() && changes >= rule.changes());
    }
}
