package dev.olivine.server.replication;

import static dev.olivine.server.config.SettingCatalog.REPLICA;

import dev.olivine.server.config.Settings;
import dev.olivine.server.config.value.Endpoint;
import dev.olivine.server.replication.ReplicationProgress.Phase;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** The fields of INFO replication. */
final class ReplicationInfo {
    /** Tells Sentinel never to promote this server, which other replicas could not follow. */
    private static final int PRIORITY = 0;

    private ReplicationInfo() {}

    static Map<String, Object> fields(Settings settings, ReplicationProgress progress) {
        Map<String, Object> fields = new LinkedHashMap<>();
        Endpoint primary = settings.get(REPLICA.primary).orElse(null);
        Phase phase = progress.phase;
        StreamPosition position = progress.position;
        fields.put("role", primary == null ? "master" : "slave");
        if (primary != null) {
            fields.put("master_host", primary.host());
            fields.put("master_port", primary.port());
            addLink(fields, phase, progress);
            fields.put("slave_read_repl_offset", progress.readOffset);
            fields.put("slave_repl_offset", position.offset());
            fields.put("slave_priority", PRIORITY);
            fields.put("slave_read_only", settings.get(REPLICA.readOnly) ? 1 : 0);
            fields.put("replica_full_syncs", progress.fullSyncs);
            fields.put("replica_partial_syncs", progress.partialSyncs);
        }
        fields.put("connected_slaves", 0);
        fields.put("master_replid", position.history());
        fields.put("master_repl_offset", position.offset());
        return fields;
    }

    private static void addLink(
            Map<String, Object> fields, Phase phase, ReplicationProgress progress) {
        boolean up = phase == Phase.CONNECTED;
        fields.put("master_link_status", up ? "up" : "down");
        fields.put("master_link_halted", phase == Phase.HALTED ? 1 : 0);
        fields.put("master_last_io_seconds_ago", up ? secondsSince(progress.heardAt) : -1);
        fields.put("master_sync_in_progress", phase == Phase.SYNC ? 1 : 0);
        if (phase == Phase.SYNC) {
            fields.put("master_sync_total_bytes", progress.snapshotBytes);
            fields.put("master_sync_read_bytes", progress.snapshotBytesRead);
            fields.put("master_sync_last_io_seconds_ago", secondsSince(progress.heardAt));
        }
        if (!up) {
            fields.put("master_link_down_since_seconds", secondsSince(progress.downSince));
            fields.put("master_link_error", progress.failure);
        }
    }

    private static long secondsSince(long nanos) {
        return nanos == ReplicationProgress.NEVER
                ? -1
                : TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - nanos);
    }
}
