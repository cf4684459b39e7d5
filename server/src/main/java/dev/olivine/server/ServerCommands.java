package dev.olivine.server;

import dev.olivine.persistence.Persistence;
import dev.olivine.server.commands.admin.ClusterCommands;
import dev.olivine.server.commands.admin.ConfigCommands;
import dev.olivine.server.commands.admin.ConfigRewriteCommand;
import dev.olivine.server.commands.admin.IntrospectionCommands;
import dev.olivine.server.commands.admin.LiveSettings;
import dev.olivine.server.commands.admin.LolwutCommand;
import dev.olivine.server.commands.admin.PersistenceCommands;
import dev.olivine.server.commands.admin.ServerLifecycle;
import dev.olivine.server.commands.connection.AclCommands;
import dev.olivine.server.commands.connection.ClientCommands;
import dev.olivine.server.commands.connection.ClientFlagCommands;
import dev.olivine.server.commands.connection.ConnectionCommands;
import dev.olivine.server.commands.connection.ModuleCommand;
import dev.olivine.server.commands.connection.MonitorCommand;
import dev.olivine.server.commands.connection.PauseCommands;
import dev.olivine.server.commands.connection.PublishCommands;
import dev.olivine.server.commands.connection.SubscribeCommands;
import dev.olivine.server.commands.connection.TrackingCommands;
import dev.olivine.server.commands.debug.DebugCommand;
import dev.olivine.server.commands.debug.DebugSubcommand;
import dev.olivine.server.commands.debug.KeyInspection;
import dev.olivine.server.commands.debug.KeyPopulator;
import dev.olivine.server.commands.debug.ReloadSubcommands;
import dev.olivine.server.commands.debug.SampleReplies;
import dev.olivine.server.commands.debug.ServerControls;
import dev.olivine.server.commands.diagnostics.HotKeyCommands;
import dev.olivine.server.commands.diagnostics.LatencyCommands;
import dev.olivine.server.commands.diagnostics.SlowLogCommands;
import dev.olivine.server.commands.info.InfoCommand;
import dev.olivine.server.commands.info.MemoryReportCommands;
import dev.olivine.server.commands.lists.BlockingListCommands;
import dev.olivine.server.commands.sortedsets.BlockingZsetCommands;
import dev.olivine.server.commands.transaction.TransactionCommands;
import dev.olivine.server.commands.transfer.MigrateCommand;
import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
import dev.olivine.server.dispatch.api.CommandTable;
import dev.olivine.server.dispatch.runner.AccessControl;
import dev.olivine.server.engine.Engine;
import dev.olivine.server.replication.FailoverCommand;
import dev.olivine.server.replication.RoleCommands;
import dev.olivine.server.replication.SyncCommands;
import dev.olivine.server.replication.WaitCommands;
import dev.olivine.server.session.ClientRegistry;
import dev.olivine.storage.keyspace.Keyspace;

import java.util.ArrayList;
import java.util.List;

/**
 * Lists the commands about connections and the server, which a replay never runs. {@link
 * DataCommands} lists the rest.
 */
final class ServerCommands {

    private ServerCommands() {}

    static void addTo(ServerAssembly parts, ServerLifecycle lifecycle) {
        CommandTable table = parts.table;
        Settings settings = parts.settings;
        LiveSettings live = parts.live;
        Engine engine = parts.engine;
        Persistence persistence = parts.persistence;
        ClientRegistry clients = parts.clients;
        Keyspace keyspace = engine.keyspace();
        AccessControl accessControl = parts.accessControl;
        live.add(parts.tls);
        live.add(
                (wanted, _) ->
                        () ->
                                parts.tracking.trim(
                                        wanted.get(SettingCatalog.TRACKING_TABLE_MAX_KEYS)));
        live.add(parts.telemetry);
        live.add((wanted, _) -> () -> parts.replication.primary().applySettings(wanted));
        live.add(accessControl.users());
        table.add(
                new AclCommands(
                                accessControl,
                                parts.userFile,
                                table,
                                clients,
                                parts.environment.random())
                        .family());
        table.add(
                new MigrateCommand(
                                engine,
                                parts.settings,
                                parts.tls,
                                parts.threads.named("migrate"),
                                lifecycle::isStopping)
                        .family());
        table.add(
                new ConnectionCommands(
                                accessControl,
                                parts.settings,
                                table,
                                parts.replication::reasonToBeReplaced)
                        .family());
        table.add(TransactionCommands.family());
        table.add(BlockingListCommands.family());
        table.add(BlockingZsetCommands.family());
        table.add(
                new ClientCommands(
                                clients,
                                parts.blockedClients,
                                engine.pause(),
                                keyspace.databases(),
                                accessControl.users())
                        .family(table));
        table.add(new TrackingCommands(parts.tracking, clients, parts.channels).family());
        table.add(new PauseCommands(engine.pause()).family());
        table.add(ClientFlagCommands.family());
        table.add(LolwutCommand.family());
        table.add(ModuleCommand.family(table));
        table.add(new DebugCommand(settings, debugSubcommands(parts, lifecycle)).family());
        table.add(ClusterCommands.family(table));
        table.add(new SubscribeCommands(parts.channels, clients).family());
        table.add(new PublishCommands(parts.channels).family(table));
        table.add(new IntrospectionCommands(table).family());
        table.add(new ConfigCommands(settings, live, parts.statistics).family(table));
        table.add(new InfoCommand(parts.environment.clock(), InfoSections.of(parts)).family());
        table.add(new ConfigRewriteCommand(settings, parts.userFile::changedDirectives).family());
        table.add(new MemoryReportCommands(engine, parts.buffers, parts.statistics).family());
        table.add(new SlowLogCommands(parts.telemetry).family(table));
        table.add(new LatencyCommands(parts.telemetry.spikes(), settings, table).family());
        table.add(new HotKeyCommands(parts.hotKeys).family(table));
        table.add(new MonitorCommand(parts.channels, clients).family());
        table.add(new PersistenceCommands(persistence, lifecycle).family());
        table.add(new RoleCommands(parts.replication, persistence).family());
        table.add(new SyncCommands(parts.replication, persistence, clients).family());
        table.add(new FailoverCommand(parts.replication).family());
        table.add(new WaitCommands(persistence, parts.replication.primary()).family());
    }

    private static List<DebugSubcommand> debugSubcommands(
            ServerAssembly parts, ServerLifecycle lifecycle) {
        List<DebugSubcommand> all = new ArrayList<>();
        all.addAll(new KeyInspection(parts.engine).subcommands());
        all.addAll(
                new KeyPopulator(
                                parts.engine,
                                () -> parts.settings.get(SettingCatalog.PROTO_MAX_BULK_LEN),
                                lifecycle::isStopping)
                        .subcommands());
        all.addAll(new ServerControls(parts.activeExpiry, lifecycle::isStopping).subcommands());
        all.addAll(new ReloadSubcommands(parts.persistence, parts.engine.role()).subcommands());
        all.add(new RoleCommands(parts.replication, parts.persistence).debugSubcommand());
        all.addAll(SampleReplies.subcommands());
        return all;
    }
}
