package dev.olivine.server.replication;

import static dev.olivine.server.config.SettingCatalog.REPLICA;

import dev.olivine.persistence.backlog.ReplicationHistory.FormerId;
import dev.olivine.persistence.backlog.StreamPosition;
import dev.olivine.persistence.backlog.StreamStatus;
import dev.olivine.server.config.Settings;
import dev.olivine.server.config.value.Endpoint;
import dev.olivine.server.replication.primary.ConnectedReplica;
import dev.olivine.server.replication.primary.ConnectedReplicas;
import dev.olivine.server.replication.replica.ReplicationProgress;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** The fields of INFO replication. */
final class ReplicationInfo {
    /** Tells Sentinel never to promote this server. */
    private static final int NEVER_PROMOTE = 0;

    private final Replication replication;
    private final Settings settings;
    private final StreamStatus stream;
    private final Map<String, Object> fields = new LinkedHashMap<>();

    ReplicationInfo(Replication replication, Settings settings, StreamStatus stream) {
        this.replication = replication;
        this.settings = settings;
        this.stream = stream;
    }

    Map<String, Object> fields() {
        Endpoint followed = replication.followed();
        fields.put("role", followed == null ? "master" : "slave");
        long offset = replication.reportedOffset(stream);
        if (followed != null) {
            addOwnLink(followed, offset);
        }
        addReplicas();
        fields.put("master_failover_state", replication.failover().state().text);
        addStream(offset);
        return fields;
    }

    private void addOwnLink(Endpoint followed, long offset) {
        ReplicationProgress progress = replication.progress();
        fields.put("master_host", followed.host());
        fields.put("master_port", followed.port());
        progress.describe(fields);
        fields.put("slave_read_repl_offset", Math.max(progress.readOffset(), offset));
        fields.put("slave_repl_offset", offset);
        fields.put(
                "slave_priority",
                replication.isUnfitToTakeOver() ? NEVER_PROMOTE : settings.get(REPLICA.priority));
        fields.put("slave_read_only", settings.get(REPLICA.readOnly) ? 1 : 0);
        fields.put("replica_announced", settings.get(REPLICA.announced) ? 1 : 0);
    }

    private void addReplicas() {
        ConnectedReplicas connected = replication.primary().replicas();
        List<ConnectedReplica> replicas = connected.list();
        fields.put("connected_slaves", replicas.size());
        if (ConnectedReplicas.areRequired(settings)) {
            fields.put("min_slaves_good_slaves", connected.countGood(settings));
        }
        for (int i = 0; i < replicas.size(); i++) {
            ConnectedReplica replica = replicas.get(i);
            fields.put(
                    "slave" + i,
                    "ip=%s,port=%s,state=%s,offset=%s,lag=%s"
                            .formatted(
                                    replica.host(),
                                    replica.port(),
                                    replica.state().name().toLowerCase(Locale.ROOT),
                                    replica.offset(),
                                    replica.isOnline() ? replica.lagSeconds() : 0));
        }
    }

    /** These fields count the stream's bytes from 1, as PSYNC does. */
    private void addStream(long offset) {
        Optional<FormerId> former = stream.history().formerIds().stream().findFirst();
        fields.put("master_replid", stream.history().id());
        fields.put("master_replid2", former.map(FormerId::id).orElse(StreamPosition.NONE.id()));
        fields.put("master_repl_offset", offset);
        fields.put("second_repl_offset", former.map(id -> id.endOffset() + 1).orElse(-1L));
        fields.put("repl_backlog_active", stream.isKept() ? 1 : 0);
        fields.put("repl_backlog_size", replication.primary().backlogSize(stream));
        fields.put(
                "repl_backlog_first_byte_offset", stream.isKept() ? stream.startOffset() + 1 : 0);
        fields.put("repl_backlog_histlen", stream.offset() - stream.startOffset());
        fields.put("repl_backlog_on_disk", stream.isOnDisk() ? 1 : 0);
    }
}
