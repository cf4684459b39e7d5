package dev.olivine.server;

import dev.olivine.persistence.Layout;
import dev.olivine.persistence.Persistence;
import dev.olivine.persistence.disk.NoDisk;
import dev.olivine.persistence.log.Log;
import dev.olivine.server.access.UserFile;
import dev.olivine.server.admin.AbsentFeatures;
import dev.olivine.server.admin.ClusterCommands;
import dev.olivine.server.admin.CommandCommands;
import dev.olivine.server.admin.ConfigCommands;
import dev.olivine.server.admin.ConfigFile;
import dev.olivine.server.admin.InfoCommand;
import dev.olivine.server.admin.Lifecycle;
import dev.olivine.server.admin.LiveSettings;
import dev.olivine.server.admin.MemoryReports;
import dev.olivine.server.admin.PersistenceCommands;
import dev.olivine.server.admin.Statistics;
import dev.olivine.server.blocking.Waiters;
import dev.olivine.server.command.CommandTable;
import dev.olivine.server.command.Dispatch;
import dev.olivine.server.command.Guard;
import dev.olivine.server.command.RuleNames;
import dev.olivine.server.connection.AclCommands;
import dev.olivine.server.connection.ClientCommands;
import dev.olivine.server.connection.ClientLine;
import dev.olivine.server.connection.ConnectionCommands;
import dev.olivine.server.connection.MonitorCommand;
import dev.olivine.server.connection.PauseCommands;
import dev.olivine.server.connection.PreferenceCommands;
import dev.olivine.server.connection.PublishCommands;
import dev.olivine.server.connection.SubscribeCommands;
import dev.olivine.server.connection.TrackingCommands;
import dev.olivine.server.diagnostics.LatencyCommands;
import dev.olivine.server.diagnostics.LogCommands;
import dev.olivine.server.engine.Chores;
import dev.olivine.server.engine.Engine;
import dev.olivine.server.engine.Evictor;
import dev.olivine.server.engine.Pause;
import dev.olivine.server.engine.Role;
import dev.olivine.server.feed.Feed;
import dev.olivine.server.lists.BlockingListPops;
import dev.olivine.server.measure.Instruments;
import dev.olivine.server.memory.BufferPool;
import dev.olivine.server.memory.DataLimit;
import dev.olivine.server.memory.HeapPlan;
import dev.olivine.server.pubsub.Channels;
import dev.olivine.server.replication.BackupCommands;
import dev.olivine.server.replication.PeerOnlyCommands;
import dev.olivine.server.replication.Replica;
import dev.olivine.server.replication.ReplicaCommands;
import dev.olivine.server.replication.Replication;
import dev.olivine.server.replication.WaitCommands;
import dev.olivine.server.scripting.LibraryCommands;
import dev.olivine.server.scripting.Scripting;
import dev.olivine.server.session.Clients;
import dev.olivine.server.session.Counters;
import dev.olivine.server.session.Session;
import dev.olivine.server.settings.Catalog;
import dev.olivine.server.settings.ClusterSettings;
import dev.olivine.server.settings.Settings;
import dev.olivine.server.sortedsets.BlockingScorePops;
import dev.olivine.server.streams.RedisDeletions;
import dev.olivine.server.tls.Tls;
import dev.olivine.server.tracking.Tracking;
import dev.olivine.server.transfer.MigrateCommand;
import dev.olivine.storage.Keyspace;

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
final class Assembly {
    private static final int RUN_ID_BYTES = 20;

    final Persistence persistence;
    final Engine engine;
    final Chores chores;
    final LiveSettings live;
    final Dispatch dispatch;
    final Statistics statistics;
    final Scripting scripting;
    final Clients clients = new Clients();
    final BufferPool buffers;
    final Tls tls;
    final ExecutorService pulseThread;
    final UserFile userFile;
    private final Settings settings;
    private final Environment environment;
    private final HeapPlan heap;
    private final Threads threads;
    private final @Nullable ClusterNode cluster;

    /** Makes all but the commands that need the server itself. */
    Assembly(
            Settings settings,
            Environment environment,
            Threads threads,
            Executor choresThread,
            Consumer<Throwable> abort,
            @Nullable ClusterNode cluster) {
        this.cluster = cluster;
        this.settings = settings;
        this.environment = environment;
        this.threads = threads;
        heap = new HeapPlan(environment.heapBytes(), settings.get(Catalog.VALUES_ON_DISK));
        Keyspace keyspace =
                new Keyspace(
                        cluster == null
                                ? settings.get(Catalog.DATABASES)
                                : ClusterSettings.MAX_GROUPS,
                        settings.get(Catalog.VALUES_ON_DISK),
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
        Log log = cluster == null ? persistence.log() : cluster.log();
        Waiters waiters = new Waiters(keyspace, threads.named("timeouts"));
        engine =
                new Engine(
                        keyspace,
                        log,
                        persistence.values(),
                        new Feed(log),
                        new Channels(log),
                        new Tracking(
                                () -> settings.get(Catalog.TRACKING_TABLE_MAX_KEYS),
                                heap.bufferBytes() / 8),
                        () -> settings.get(Catalog.NOTIFY_KEYSPACE_EVENTS),
                        new DataLimit(
                                keyspace,
                                this::maxmemory,
                                heap.dataBytes(),
                                heap.ceilingBytes(),
                                heap.maxStringBytes()),
                        new Evictor(this::evictionRules),
                        new Role(Role.Standing.PRIMARY),
                        new Pause(),
                        waiters::lose,
                        abort);
        live = new LiveSettings(settings, persistence, keyspace, heap);
        chores = new Chores(engine, choresThread);
        tls = new Tls(settings, threads.named("tls"));
        buffers = new BufferPool(heap.bufferBytes());
        Counters counters = new Counters();
        Guard guard =
                new Guard(
                        settings,
                        counters,
                        environment.clock(),
                        session -> ClientLine.of(clients, session));
        CommandTable table =
                DataCommands.table(
                        new ConnectionCommands(guard),
                        chores,
                        () -> settings.get(Catalog.PROTO_MAX_BULK_LEN),
                        () -> settings.get(Catalog.HLL_SPARSE_MAX_BYTES),
                        persistence::noteFlushAll);
        statistics = new Statistics(counters, table, persistence, keyspace::usedBytes);
        pulseThread = Executors.newSingleThreadExecutor(threads.named("pulse"));
        Instruments instruments =
                new Instruments(settings, environment.clock(), pulseThread, this::addressOf);
        dispatch =
                new Dispatch(
                        engine, waiters, table, settings, counters, guard, instruments, cluster);
        userFile = new UserFile(settings, guard.users(), new RuleNames(table));
        scripting =
                new Scripting(dispatch, threads.named("scripts"), environment.random()::nextLong);
    }

    /** Adds the commands that a replay never runs, and returns what REPLICAOF steers. */
    Replication addServerCommands(Lifecycle lifecycle, int port) {
        CommandTable table = dispatch.table();
        Keyspace keyspace = engine.keyspace();
        Guard guard = dispatch.guard();
        live.add(tls);
        live.add(
                (wanted, _) ->
                        () -> engine.tracking().trim(wanted.get(Catalog.TRACKING_TABLE_MAX_KEYS)));
        live.add(dispatch.instruments());
        live.add(guard.users());
        table.add(new AclCommands(guard, userFile, table, clients, environment.random()).family());
        table.add(
                new MigrateCommand(engine, tls, threads.named("migrate"), lifecycle::isStopping)
                        .family());
        Replication replication =
                new Replication(
                        new Replica(dispatch, this::primaryCommands, persistence, buffers, heap),
                        settings,
                        primary -> live.record(Catalog.REPLICA.primary, primary),
                        tls,
                        settings.get(Catalog.TLS.replication) && settings.get(Catalog.TLS.port) != 0
                                ? settings.get(Catalog.TLS.port)
                                : port,
                        threads.named("replication"));
        table.add(BlockingListPops.family());
        table.add(BlockingScorePops.family());
        table.add(
                new ClientCommands(
                                clients,
                                dispatch.waiters(),
                                engine.pause(),
                                keyspace.databases(),
                                guard.users())
                        .family(table));
        table.add(new TrackingCommands(engine.tracking(), clients, engine.channels()).family());
        table.add(new PauseCommands(engine.pause()).family());
        table.add(PreferenceCommands.family());
        table.add(AbsentFeatures.family());
        table.add(ClusterCommands.family(table));
        table.add(new SubscribeCommands(engine.channels(), clients).family());
        table.add(new PublishCommands(engine.channels()).family(table));
        table.add(new CommandCommands(table).family());
        table.add(new ConfigCommands(settings, live, statistics).family(table));
        table.add(
                new InfoCommand(
                                identity(port),
                                settings,
                                engine,
                                persistence,
                                clients,
                                dispatch.waiters(),
                                buffers,
                                statistics,
                                scripting,
                                cluster == null ? replication::info : cluster::replicationInfo,
                                cluster == null ? null : cluster::persistenceInfo)
                        .family());
        table.add(new ConfigFile(settings, userFile::changedDirectives).family());
        table.add(new MemoryReports(engine, buffers, statistics).family());
        table.add(new LogCommands(dispatch.instruments()).family(table));
        table.add(new LatencyCommands(dispatch.instruments().spikes(), settings, table).family());
        table.add(new MonitorCommand(engine.channels(), clients).family());
        table.add(new PersistenceCommands(persistence, lifecycle).family());
        table.add(new ReplicaCommands(replication, persistence).family());
        table.add(new BackupCommands(persistence, clients, threads.named("backup")).family());
        table.add(new WaitCommands(persistence).family());
        return replication;
    }

    /** What a cluster's node needs. Comes after {@link #addServerCommands}. */
    ClusterNode.Host clusterHost(Consumer<IOException> quit) {
        Dispatch repeating =
                new Dispatch(
                        engine.forFollower(),
                        dispatch.waiters(),
                        primaryCommands(),
                        settings,
                        new Counters(),
                        dispatch.guard(),
                        Instruments.unread(settings));
        return new ClusterNode.Host(dispatch, repeating, heap, tls, quit);
    }

    /** As in a replay, what the primary has accepted is not judged again. */
    private CommandTable primaryCommands() {
        CommandTable table =
                DataCommands.table(
                        new ConnectionCommands(dispatch.guard()),
                        chores,
                        () -> Long.MAX_VALUE,
                        () -> settings.get(Catalog.HLL_SPARSE_MAX_BYTES),
                        persistence::noteFlushAll);
        table.add(LibraryCommands.forReplay(engine.keyspace()));
        table.add(RedisDeletions.family());
        table.add(PeerOnlyCommands.family());
        table.add(new PublishCommands(engine.channels()).family(table));
        return table;
    }

    private String addressOf(Session session) {
        Clients.Client client = clients.of(session);
        return client == null ? "internal:0" : ClientLine.address(client.link().remoteAddress());
    }

    private long maxmemory() {
        long setting = settings.get(Catalog.MAXMEMORY);
        return setting == 0 ? heap.defaultLimitBytes() : setting;
    }

    private Evictor.Rules evictionRules() {
        if (engine.role().standing().isReplica()) {
            return Evictor.NEVER.get();
        }
        return new Evictor.Rules(
                settings.get(Catalog.MAXMEMORY_POLICY), settings.get(Catalog.MAXMEMORY_SAMPLES));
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

    static Layout layout(Settings settings) {
        return new Layout(
                settings.get(Catalog.DIR),
                settings.get(Catalog.DBFILENAME),
                settings.get(Catalog.APPENDDIRNAME),
                settings.get(Catalog.APPENDFILENAME));
    }
}
