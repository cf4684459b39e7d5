package dev.olivine.server.commands.info;

import dev.olivine.persistence.Persistence;
import dev.olivine.persistence.lifecycle.BackgroundJob;
import dev.olivine.server.engine.Engine;
import dev.olivine.server.engine.ReplicationRole;
import dev.olivine.storage.keyspace.KeyspaceTotals;
import dev.olivine.storage.keyspace.LockedKeyspace;

/** Writes the Persistence section of INFO for a single server. */
public record PersistenceInfo(Persistence persistence, Engine engine, ServerStatistics statistics)
        implements InfoSection.Writer {
    @Override
    public void write(InfoSection section, LockedKeyspace locked) {
        // Read these before the states, so that a job that is no longer requested always shows its
        // result.
        boolean saveRequested = persistence.saves().job().isRequested();
        boolean rewriteRequested = persistence.rewrites().job().isRequested();
        BackgroundJob.JobState save = persistence.saves().job().state();
        BackgroundJob.JobState rewrite = persistence.rewrites().job().state();
        Persistence.LogStatus log = persistence.logStatus();
        Persistence.SnapshotHistory history = persistence.snapshotHistory();
        ReplicationRole role = engine.role();
        boolean rewriteWaits = rewriteRequested && save.running();
        section.flag(
                        "loading",
                        role.isStarting() || role.state() == ReplicationRole.RoleState.LOADING)
                .field(
                        "rdb_changes_since_last_save",
                        KeyspaceTotals.of(locked).changes() - persistence.saves().savedChanges())
                .flag("rdb_bgsave_in_progress", saveRequested)
                .field("rdb_last_save_time", persistence.saves().savedAtMillis() / 1000)
                .status("rdb_last_bgsave_status", save.failures() == 0)
                .field("rdb_last_bgsave_time_sec", Math.floorDiv(save.lastMillis(), 1000))
                .field("rdb_current_bgsave_time_sec", secondsRunning(save, locked))
                .field("rdb_saves", persistence.saves().job().runs())
                .field("rdb_last_cow_size", history.retainedByDump())
                .field("rdb_last_load_keys_loaded", history.keysLoaded())
                .field(
                        "rdb_last_load_keys_expired",
                        0) // Due keys are loaded, and expire afterwards.
                .flag("aof_enabled", log.enabled())
                .flag("aof_rewrite_in_progress", rewriteRequested && !save.running())
                .flag("aof_rewrite_scheduled", rewriteWaits)
                .field("aof_last_rewrite_time_sec", Math.floorDiv(rewrite.lastMillis(), 1000))
                .field("aof_current_rewrite_time_sec", secondsRunning(rewrite, locked))
                .status("aof_last_bgrewrite_status", rewrite.failures() == 0)
                .field("aof_rewrites", persistence.rewrites().job().runs())
                .field("aof_rewrites_consecutive_failures", rewrite.failures())
                .status("aof_last_write_status", !log.failed())
                .field("aof_last_cow_size", history.retainedByBase());
        if (log.enabled()) {
            section.field("aof_current_size", log.size())
                    .field("aof_base_size", log.baseSize())
                    .flag("aof_pending_rewrite", rewriteWaits)
                    .field("aof_buffer_length", engine.log().queuedBytes())
                    .flag("aof_pending_bio_fsync", log.syncing())
                    .field("aof_delayed_fsync", statistics.slowSyncs());
        }
    }

    private static long secondsRunning(BackgroundJob.JobState job, LockedKeyspace locked) {
        return job.running() ? (locked.now() - job.startedMillis()) / 1000 : -1;
    }
}
