package dev.olivine.server.commands.info;

import dev.olivine.server.dispatch.api.CommandTable;
import dev.olivine.server.events.pubsub.ChannelRegistry;
import dev.olivine.server.events.pubsub.SubscriptionKind;
import dev.olivine.server.events.tracking.TrackingTable;
import dev.olivine.server.session.ServerCounters;
import dev.olivine.server.session.ServerCounters.Counter;
import dev.olivine.storage.keyspace.KeyspaceTotals;
import dev.olivine.storage.keyspace.LockedKeyspace;

/** Writes INFO's Stats section. */
public record StatsInfo(
        ServerStatistics statistics,
        ServerCounters counters,
        CommandTable table,
        ChannelRegistry channels,
        TrackingTable tracking)
        implements InfoSection.Writer {
    @Override
    public void write(InfoSection section, LockedKeyspace locked) {
        for (Counter counter : Counter.values()) {
            section.field(counter.field(), counters.of(counter).sum());
        }
        section.field("total_commands_processed", table.calls())
                .field("instantaneous_ops_per_sec", statistics.commandsPerSecond());
        statistics
                .traffic()
                .forEach((name, bytes) -> section.decimal(name, bytes.perSecond() / 1024));
        addKeys(section, locked);
        addDefragmentation(section);
        section.field("tracking_total_keys", tracking.totals().keys())
                .field("tracking_total_items", tracking.totals().items())
                .field("tracking_total_prefixes", tracking.totals().prefixes())
                .field("pubsub_channels", channels.count(SubscriptionKind.CHANNEL))
                .field("pubsub_patterns", channels.count(SubscriptionKind.PATTERN))
                .field("pubsubshard_channels", channels.count(SubscriptionKind.SHARD_CHANNEL));
        // These count what Olivine never does.
        section.zeros(
                "latest_fork_usec",
                "total_forks",
                "migrate_cached_sockets",
                "slave_expires_tracked_keys",
                "io_threaded_reads_processed",
                "io_threaded_writes_processed",
                "io_threaded_total_prefetch_batches",
                "io_threaded_total_prefetch_entries");
    }

    private void addKeys(InfoSection section, LockedKeyspace locked) {
        KeyspaceTotals totals = statistics.sinceReset(locked);
        section.field("keyspace_hits", totals.hits())
                .field("keyspace_misses", totals.misses())
                .field("expired_keys", totals.expired())
                .field("expired_fields", totals.expiredFields())
                .decimal("expired_stale_perc", 100 * locked.whole().dueShare())
                .field("expired_time_cap_reached_count", statistics.fullExpiryCycles())
                .field("expire_cycle_cpu_milliseconds", statistics.expiryMillis())
                .field("evicted_keys", totals.evicted())
                .field("total_eviction_exceeded_time", statistics.overLimit().totalMillis())
                .field("current_eviction_exceeded_time", statistics.overLimit().currentMillis());
    }

    /** A key is one block, and every block of an evacuated slab moves, so there are no misses. */
    private void addDefragmentation(InfoSection section) {
        long moved = statistics.defragmentedKeys();
        section.field("active_defrag_hits", moved)
                .field("active_defrag_key_hits", moved)
                .zeros("active_defrag_misses", "active_defrag_key_misses")
                .field("total_active_defrag_time", statistics.defragmenting().totalMillis())
                .field("current_active_defrag_time", statistics.defragmenting().currentMillis());
    }
}
