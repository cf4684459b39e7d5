package dev.olivine.server.dispatch.runner;

import dev.olivine.server.config.Settings;
import dev.olivine.server.dispatch.api.ClusterRoute;
import dev.olivine.server.dispatch.api.CommandTable;
import dev.olivine.server.engine.Engine;
import dev.olivine.server.engine.blocking.BlockedClients;
import dev.olivine.server.session.ClientSession;
import dev.olivine.server.session.ServerCounters;
import dev.olivine.server.telemetry.Telemetry;

import org.jspecify.annotations.Nullable;

/** What the executors of one server share. */
public record ServerContext(
        Engine engine,
        BlockedClients blockedClients,
        CommandTable table,
        Settings settings,
        ServerCounters counters,
        AccessControl accessControl,
        Telemetry telemetry,
        ClusterRoute.@Nullable Maker routes) {
    public ServerContext(
            Engine engine,
            BlockedClients blockedClients,
            CommandTable table,
            Settings settings,
            ServerCounters counters,
            AccessControl accessControl,
            Telemetry telemetry) {
        this(engine, blockedClients, table, settings, counters, accessControl, telemetry, null);
    }

    public ServerContext on(Engine engine, CommandTable table) {
        return new ServerContext(
                engine, blockedClients, table, settings, counters, accessControl, telemetry);
    }

    public RequestProcessor newExecutor(ClientSession session) {
        return new RequestProcessor(this, session);
    }
}
