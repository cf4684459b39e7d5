package dev.olivine.server.dispatch.runner;

import dev.olivine.server.config.Settings;
import dev.olivine.server.dispatch.api.CommandTable;
import dev.olivine.server.dispatch.api.RequestRoute;
import dev.olivine.server.engine.Engine;
import dev.olivine.server.engine.blocking.BlockedClients;
import dev.olivine.server.events.pubsub.ChannelRegistry;
import dev.olivine.server.session.ClientSession;
import dev.olivine.server.session.ServerCounters;
import dev.olivine.server.telemetry.Telemetry;

import org.jspecify.annotations.Nullable;

/**
 * Makes the {@link RequestProcessor} of each client of one server. It shows nobody else what they
 * share.
 */
public final class RequestProcessors {
    final Engine engine;
    final BlockedClients blockedClients;
    final CommandTable table;
    final Settings settings;
    final ServerCounters counters;
    final AccessControl accessControl;
    final Telemetry telemetry;
    final ChannelRegistry monitors;
    final RequestRoute.@Nullable Factory cluster;

    /** Takes a null cluster for a single server. */
    public RequestProcessors(
            Engine engine,
            BlockedClients blockedClients,
            CommandTable table,
            Settings settings,
            ServerCounters counters,
            AccessControl accessControl,
            Telemetry telemetry,
            ChannelRegistry monitors,
            RequestRoute.@Nullable Factory cluster) {
        this.engine = engine;
        this.blockedClients = blockedClients;
        this.table = table;
        this.settings = settings;
        this.counters = counters;
        this.accessControl = accessControl;
        this.telemetry = telemetry;
        this.monitors = monitors;
        this.cluster = cluster;
    }

    public RequestProcessor forClient(ClientSession session) {
        return new RequestProcessor(this, session);
    }
}
