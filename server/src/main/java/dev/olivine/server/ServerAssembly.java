package dev.olivine.server;

import dev.olivine.persistence.Persistence;
import dev.olivine.persistence.disk.DirectoryLayout;
import dev.olivine.persistence.disk.NoDisk;
import dev.olivine.persistence.log.EffectLog;
import dev.olivine.server.commands.admin.ClusterCommands;
import dev.olivine.server.commands.admin.ConfigCommands;
import dev.olivine.server.commands.admin.ConfigRewriteCommand;
import dev.olivine.server.commands.admin.InfoCommand;
import dev.olivine.server.commands.admin.IntrospectionCommands;
import dev.olivine.server.commands.admin.LiveSettings;
import dev.olivine.server.commands.admin.MemoryReportCommands;
import dev.olivine.server.commands.admin.PersistenceCommands;
import dev.olivine.server.commands.admin.ServerLifecycle;
import dev.olivine.server.commands.admin.ServerStatistics;
import dev.olivine.server.commands.admin.UnsupportedCommands;
import dev.olivine.server.commands.connection.AclCommands;
import dev.olivine.server.commands.connection.ClientCommands;
import dev.olivine.server.commands.connection.ClientFlagCommands;
import dev.olivine.server.commands.connection.ClientListLine;
import dev.olivine.server.commands.connection.ConnectionCommands;
import dev.olivine.server.commands.connection.MonitorCommand;
import dev.olivine.server.commands.connection.PauseCommands;
import dev.olivine.server.commands.connection.PublishCommands;
import dev.olivine.server.commands.connection.SubscribeCommands;
import dev.olivine.server.commands.connection.TrackingCommands;
import dev.olivine.server.commands.diagnostics.LatencyCommands;
import dev.olivine.server.commands.diagnostics.SlowLogCommands;
import dev.olivine.server.commands.lists.BlockingListCommands;
import dev.olivine.server.commands.sortedsets.BlockingZsetCommands;
import dev.olivine.server.commands.streams.RedisDeletionCommands;
import dev.olivine.server.commands.transfer.MigrateCommand;
import dev.olivine.server.config.ClusterSettings;
import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
import dev.olivine.server.dispatch.api.CommandTable;
import dev.olivine.server.dispatch.runner.AccessControl;
import dev.olivine.server.dispatch.runner.CommandRuleNames;
import dev.olivine.server.dispatch.runner.ServerContext;
import dev.olivine.server.engine.ClientPause;
import dev.olivine.server.engine.Engine;
import dev.olivine.server.engine.Evictor;
import dev.olivine.server.engine.ReplicationRole;
import dev.olivine.server.engine.SlowTaskExecutor;
import dev.olivine.server.engine.blocking.BlockedClients;
import dev.olivine.server.engine.memory.ClientMemoryPool;
import dev.olivine.server.engine.memory.DataLimit;
import dev.olivine.server.engine.memory.HeapPlan;
import dev.olivine.server.events.feed.ChangeFeed;
import dev.olivine.server.events.pubsub.ChannelRegistry;
import dev.olivine.server.events.tracking.TrackingTable;
import dev.olivine.server.replication.BackupCommands;
import dev.olivine.server.replication.PeerOnlyCommands;
import dev.olivine.server.replication.Replica;
import dev.olivine.server.replication.ReplicaCommands;
import dev.olivine.server.replication.Replication;
import dev.olivine.server.replication.WaitCommands;
import dev.olivine.server.scripting.LibraryCommands;
import dev.olivine.server.scripting.Scripting;
import dev.olivine.server.security.acl.UserFile;
import dev.olivine.server.security.tls.TlsService;
import dev.olivine.server.session.ClientRegistry;
import dev.olivine.server.session.ClientSession;
import dev.olivine.server.session.ServerCounters;
import dev.olivine.server.telemetry.Telemetry;
import dev.olivine.storage.keyspace.Keyspace;

import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.util.HexFormat;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;

/**
 * The parts of one server, made and joined. Nothing runs yet: {@link Server} starts and stops them.
 */
final class ServerAssembly {
    private static final int RUN_ID_BYTES = 20;

    final Persistence persistence;
    final Engine engine;
    final SlowTaskExecutor slowTasks;
    final LiveSettings live;
    final ServerContext context;
    final ServerStatistics statistics;
    final Scripting scripting;
    final ClientRegistry clients = new ClientRegistry();
    final ClientMemoryPool buffers;
    final TlsService tls;
    final ExecutorService pulseThread;
    final UserFile userFile;
    private final Settings settings;
    private final Environment environment;
    private final HeapPlan heap;
    private final ServerThreads threads;
    private final @Nullable ClusterNode cluster;

    /** Makes all but the commands that need the server itself. */
    ServerAssembly(
            Settings settings,
            Environment environment,
            ServerThreads threads,
            Executor choresThread,
            Consumer<Throwable> abort,
            @Nullable ClusterNode cluster) {
        this.cluster = cluster;
        this.settings = settings;
        this.environment = environment;
        this.threads = threads;
        heap = new HeapPlan(environment.heapBytes(), settings.get(SettingCatalog.VALUES_ON_DISK));
        Keyspace keyspace =
                new Keyspace(
                        cluster == null
                                ? settings.get(SettingCatalog.DATABASES)
                                : ClusterSettings.MAX_GROUPS,
                        settings.get(SettingCatalog.VALUES_ON_DISK),
                        environment.clock(),
                        environment.random());
        if (cluster != null) {
            keyspace.partition();
        }
        persistence =
                new Persistence(
                        keyspace,
                        cluster == null ? environment.disk() : new NoDisk(),
                        layout(settings),
                        LiveSettings.persistencePolicy(settings),
                        environment.clock(),
                        environment.random(),
                        new ReplayHost(keyspace, heap.loadBytes(), threads, abort));
        EffectLog log = cluster == null ? persistence.log() : cluster.log();
        BlockedClients blockedClients = new BlockedClients(keyspace, threads.named("timeouts"));
        engine =
                new Engine(
                        keyspace,
                        log,
                        persistence.values(),
                        new ChangeFeed(keyspace, log),
                        new ChannelRegistry(log),
                        new TrackingTable(
                                () -> settings.get(SettingCatalog.TRACKING_TABLE_MAX_KEYS),
                                heap.bufferBytes() / 8),
                        () -> settings.get(SettingCatalog.NOTIFY_KEYSPACE_EVENTS),
                        new DataLimit(
                                keyspace,
                                this::maxmemory,
                                heap.dataBytes(),
                                heap.ceilingBytes(),
                                heap.maxStringBytes()),
                        new Evictor(this::evictionRules),
                        new ReplicationRole(ReplicationRole.State.PRIMARY),
                        new ClientPause(),
                        blockedClients::lose,
                        abort);
        live = new LiveSettings(settings, persistence, keyspace, heap);
        slowTasks = new SlowTaskExecutor(engine, choresThread);
        tls = new TlsService(settings, threads.named("tls"));
        buffers = new ClientMemoryPool(heap.bufferBytes());
        ServerCounters counters = new ServerCounters();
        AccessControl accessControl =
                new AccessControl(
                        settings,
                        counters,
                        environment.clock(),
                        session -> ClientListLine.of(clients, session));
        CommandTable table =
                DataCommands.table(
                        new ConnectionCommands(accessControl),
                        slowTasks,
                        () -> settings.get(SettingCatalog.PROTO_MAX_BULK_LEN),
                        () -> settings.get(SettingCatalog.HLL_SPARSE_MAX_BYTES),
                        persistence.saves()::noteFlushAll);
        statistics = new ServerStatistics(counters, table, persistence, keyspace::usedBytes);
        pulseThread = Executors.newSingleThreadExecutor(threads.named("pulse"));
        Telemetry telemetry =
                new Telemetry(settings, environment.clock(), pulseThread, this::addressOf);
        context =
                new ServerContext(
                        engine,
                        blockedClients,
                        table,
                        settings,
                        counters,
                        accessControl,
                        telemetry,
                        cluster);
        userFile = new UserFile(settings, accessControl.users(), new CommandRuleNames(table));
        scripting =
                new Scripting(context, threads.named("scripts"), environment.random()::nextLong);
    }

    /** Adds the commands that a replay never runs, and returns what REPLICAOF steers. */
    Replication addServerCommands(ServerLifecycle lifecycle, int port) {
        CommandTable table = context.table();
        Keyspace keyspace = engine.keyspace();
        AccessControl accessControl = context.accessControl();
        live.add(tls);
        live.add(
                (wanted, _) ->
                        () ->
                                engine.tracking()
                                        .trim(wanted.get(SettingCatalog.TRACKING_TABLE_MAX_KEYS)));
        live.add(context.telemetry());
        live.add(accessControl.users());
        table.add(
                new AclCommands(accessControl, userFile, table, clients, environment.random())
                        .family());
        table.add(
                new MigrateCommand(engine, tls, threads.named("migrate"), lifecycle::isStopping)
                        .family());
        Replication replication =
                new Replication(
                        new Replica(context, this::primaryCommands, persistence, buffers, heap),
                        settings,
                        primary -> live.record(SettingCatalog.REPLICA.primary, primary),
                        tls,
                        settings.get(SettingCatalog.TLS.replication)
                                        && settings.get(SettingCatalog.TLS.port) != 0
                                ? settings.get(SettingCatalog.TLS.port)
                                : port,
                        threads.named("replication"));
        table.add(BlockingListCommands.family());
        table.add(BlockingZsetCommands.family());
        table.add(
                new ClientCommands(
                                clients,
                                context.blockedClients(),
                                engine.pause(),
                                keyspace.databases(),
                                accessControl.users())
                        .family(table));
        table.add(new TrackingCommands(engine.tracking(), clients, engine.channels()).family());
        table.add(new PauseCommands(engine.pause()).family());
        table.add(ClientFlagCommands.family());
        table.add(UnsupportedCommands.family());
        table.add(ClusterCommands.family(table));
        table.add(new SubscribeCommands(engine.channels(), clients).family());
        table.add(new PublishCommands(engine.channels()).family(table));
        table.add(new IntrospectionCommands(table).family());
        table.add(new ConfigCommands(settings, live, statistics).family(table));
        table.add(
                new InfoCommand(
                                identity(port),
                                settings,
                                engine,
                                persistence,
                                clients,
                                context.blockedClients(),
                                buffers,
                                statistics,
                                scripting::usage,
                                cluster == null ? replication::info : cluster::replicationInfo,
                                cluster == null ? null : cluster::persistenceInfo)
                        .family());
        table.add(new ConfigRewriteCommand(settings, userFile::changedDirectives).family());
        table.add(new MemoryReportCommands(engine, buffers, statistics).family());
        table.add(new SlowLogCommands(context.telemetry()).family(table));
        table.add(new LatencyCommands(context.telemetry().spikes(), settings, table).family());
        table.add(new MonitorCommand(engine.channels(), clients).family());
        table.add(new PersistenceCommands(persistence, lifecycle).family());
        table.add(new ReplicaCommands(replication, persistence).family());
        table.add(new BackupCommands(persistence, clients, threads.named("backup")).family());
        table.add(new WaitCommands(persistence).family());
        return replication;
    }

    /** What a cluster's node needs. Comes after {@link #addServerCommands}. */
    ClusterNode.Host clusterHost(Consumer<IOException> quit) {
        ServerContext repeating =
                new ServerContext(
                        engine.forFollower(),
                        context.blockedClients(),
                        primaryCommands(),
                        settings,
                        new ServerCounters(),
                        context.accessControl(),
                        Telemetry.unread(settings));
        return new ClusterNode.Host(context, repeating, heap, tls, quit);
    }

    /** As in a replay, what the primary has accepted is not judged again. */
    private CommandTable primaryCommands() {
        CommandTable table =
                DataCommands.table(
                        new ConnectionCommands(context.accessControl()),
                        slowTasks,
                        () -> Long.MAX_VALUE,
                        () -> settings.get(SettingCatalog.HLL_SPARSE_MAX_BYTES),
                        persistence.saves()::noteFlushAll);
        table.add(LibraryCommands.forReplay(engine.keyspace()));
        table.add(RedisDeletionCommands.family());
        table.add(PeerOnlyCommands.family());
        table.add(new PublishCommands(engine.channels()).family(table));
        return table;
    }

    private String addressOf(ClientSession session) {
        ClientRegistry.Client client = clients.of(session);
        return client == null
                ? "internal:0"
                : ClientListLine.address(client.link().remoteAddress());
    }

    private long maxmemory() {
        long setting = settings.get(SettingCatalog.MAXMEMORY);
        return setting == 0 ? heap.defaultLimitBytes() : setting;
    }

    private Evictor.Rules evictionRules() {
        if (engine.role().state().isReplica()) {
            return Evictor.NEVER.get();
        }
        return new Evictor.Rules(
                settings.get(SettingCatalog.MAXMEMORY_POLICY),
                settings.get(SettingCatalog.MAXMEMORY_SAMPLES));
    }

    private InfoCommand.Identity identity(int port) {
        byte[] runId = new byte[RUN_ID_BYTES];
        environment.random().nextBytes(runId);
        return new InfoCommand.Identity(
                HexFormat.of().formatHex(runId),
                port,
                environment.clock().millis(),
                environment.clock());
    }

    static DirectoryLayout layout(Settings settings) {
        return new DirectoryLayout(
                settings.get(SettingCatalog.DIR),
                settings.get(SettingCatalog.DBFILENAME),
                settings.get(SettingCatalog.APPENDDIRNAME),
                settings.get(SettingCatalog.APPENDFILENAME));
    }
}
