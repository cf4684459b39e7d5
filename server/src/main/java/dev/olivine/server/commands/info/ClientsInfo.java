package dev.olivine.server.commands.info;

import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
import dev.olivine.server.engine.ClientPause;
import dev.olivine.server.engine.Engine;
import dev.olivine.server.engine.blocking.BlockedClients;
import dev.olivine.server.events.pubsub.ChannelRegistry;
import dev.olivine.server.events.tracking.TrackingTable;
import dev.olivine.server.session.ClientRegistry;
import dev.olivine.server.session.ServerCounters;
import dev.olivine.storage.keyspace.LockedKeyspace;

/** Writes INFO's Clients section. */
public record ClientsInfo(
        Settings settings,
        Engine engine,
        ClientRegistry clients,
        BlockedClients blockedClients,
        ChannelRegistry channels,
        TrackingTable tracking,
        ServerCounters counters)
        implements InfoSection.Writer {
    @Override
    public void write(InfoSection section, LockedKeyspace locked) {
        ClientPause pause = engine.pause();
        section.field("connected_clients", clients.count() - clients.countReplicas())
                .field("maxclients", settings.get(SettingCatalog.MAXCLIENTS))
                .field("client_recent_max_input_buffer", counters.inputBuffers().get())
                .field("client_recent_max_output_buffer", counters.outputBuffers().get())
                .field("blocked_clients", blockedClients.count())
                .field("clients_in_timeout_table", blockedClients.countWithTimeout())
                .field("tracking_clients", tracking.totals().clients())
                .field(
                        "paused_reason",
                        pause.isHeld()
                                ? "failover_in_progress"
                                : pause.isOn() ? "client_pause" : "none")
                .field(
                        "paused_actions",
                        pause.stopsReads() ? "all" : pause.isOn() ? "write" : "none")
                .field("paused_timeout_milliseconds", pause.millisLeft())
                .field("total_blocking_keys", blockedClients.countKeys())
                .field("total_blocking_keys_on_nokey", blockedClients.countKeysWithDependents())
                .field("pubsub_clients", channels.subscribedClients())
                .field("watching_clients", clients.watching())
                .field("total_watched_keys", locked.whole().watchedKeys());
        if (!engine.keyspace().isPartitioned()) {
            section.field("cluster_connections", 0);
        }
    }
}
