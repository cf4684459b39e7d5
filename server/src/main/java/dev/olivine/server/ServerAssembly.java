package dev.olivine.server;

import static dev.olivine.server.session.ServerCounters.Counter.DUMP_PAYLOAD_SANITIZATIONS;
import static dev.olivine.server.session.ServerCounters.Counter.UNEXPECTED_ERROR_REPLIES;

import dev.olivine.persistence.Persistence;
import dev.olivine.persistence.disk.DirectoryLayout;
import dev.olivine.persistence.log.EffectLog;
import dev.olivine.protocol.MemoryAllowance;
import dev.olivine.server.commands.admin.LiveSettings;
import dev.olivine.server.commands.connection.ClientListLine;
import dev.olivine.server.commands.connection.PublishCommands;
import dev.olivine.server.commands.diagnostics.HotKeyTracking;
import dev.olivine.server.commands.info.ServerStatistics;
import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
import dev.olivine.server.dispatch.api.CommandTable;
import dev.olivine.server.dispatch.extension.ServiceExtension.ExtensionHost;
import dev.olivine.server.dispatch.runner.AccessControl;
import dev.olivine.server.dispatch.runner.CommandRuleNames;
import dev.olivine.server.dispatch.runner.EffectApplier;
import dev.olivine.server.dispatch.runner.EffectApplier.Isolation;
import dev.olivine.server.dispatch.runner.RequestProcessors;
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
import dev.olivine.server.frontend.FrontendServices;
import dev.olivine.server.replication.Replication;
import dev.olivine.server.replication.replica.LinkServices;
import dev.olivine.server.replication.replica.Replica;
import dev.olivine.server.scripting.Scripting;
import dev.olivine.server.security.acl.UserFile;
import dev.olivine.server.security.tls.TlsService;
import dev.olivine.server.session.ClientRegistry;
import dev.olivine.server.session.ClientSession;
import dev.olivine.server.session.ServerCounters;
import dev.olivine.server.telemetry.Telemetry;
import dev.olivine.storage.keyspace.Keyspace;
import dev.olivine.storage.stream.IdempotencyLimits;

import java.io.IOException;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * The parts of one server, made and joined. Nothing runs yet: {@link Server} starts and stops them.
 */
final class ServerAssembly {

    final Persistence persistence;
    final Engine engine;
    final SlowTaskExecutor slowTasks;
    final LiveSettings live;
    final ChannelRegistry channels;
    final TrackingTable tracking;
    final ChangeFeed feed;
    final BlockedClients blockedClients;
    final CommandTable table;
    final AccessControl accessControl;
    final Telemetry telemetry;
    final HotKeyTracking hotKeys;
    final FrontendServices frontend;
    final ServerStatistics statistics;
    final Scripting scripting;
    final ExtensionServices extensions;
    final ClientRegistry clients = new ClientRegistry();

    /** Whether due keys that nobody touches are removed. Only DEBUG turns that off. */
    final AtomicBoolean activeExpiry = new AtomicBoolean(true);

    final ClientMemoryPool buffers;
    final TlsService tls;
    final ExecutorService clockThread;
    final UserFile userFile;
    final Settings settings;
    final Environment environment;
    final HeapPlan heap;
    final ServerThreads threads;
    final Replication replication;
    final ServerMode mode;
    final int port;

    private final ClientNotifications notifications;

    /**
     * Makes all but the commands that need the server itself.
     *
     * @param port the plain TCP port, or 0 if there is none
     */
    ServerAssembly(
            Settings settings,
            Environment environment,
            ServerThreads threads,
            Executor slowTaskThread,
            Consumer<Throwable> abort,
            ServerMode mode,
            int port) {
        this.mode = mode;
        this.port = port;
        this.settings = settings;
        this.environment = environment;
        this.threads = threads;
        heap = environment.planHeap(settings);
        Keyspace keyspace =
                new Keyspace(
                        mode.databases(settings),
                        settings.get(SettingCatalog.VALUES_ON_DISK),
                        environment.moduleTypes(),
                        environment.clock(),
                        environment.random());
        mode.prepare(keyspace);
        extensions =
                new ExtensionServices(
                        environment.services(),
                        new ExtensionHost(keyspace, threads.named("extension"), this::heapHasRoom));
        persistence =
                new Persistence(
                        keyspace,
                        mode.disk(environment),
                        layout(settings),
                        LiveSettings.persistencePolicy(settings),
                        environment.clock(),
                        environment.random(),
                        new ReplayHost(keyspace, heap.loadBytes(), threads, abort, extensions));
        EffectLog log = mode.log(persistence);
        blockedClients = new BlockedClients(keyspace, threads.named("timeouts"));
        channels = new ChannelRegistry(log);
        tracking =
                new TrackingTable(
                        () -> settings.get(SettingCatalog.TRACKING_TABLE_MAX_KEYS),
                        heap.maxClientBytes() / 8);
        feed = new ChangeFeed(keyspace, log);
        notifications =
                new ClientNotifications(
                        channels,
                        () -> settings.get(SettingCatalog.NOTIFY_KEYSPACE_EVENTS),
                        tracking,
                        blockedClients,
                        keyspace.isPartitioned());
        engine =
                new Engine(
                        keyspace,
                        log,
                        persistence.values(),
                        notifications,
                        new DataLimit(keyspace, heap, this::maxmemory, this::bytesLentToClients),
                        new Evictor(this::evictionRules),
                        new ReplicationRole(ReplicationRole.RoleState.PRIMARY),
                        new ClientPause(),
                        abort);
        live = new LiveSettings(settings, persistence, keyspace, heap);
        slowTasks = new SlowTaskExecutor(engine, slowTaskThread);
        tls = new TlsService(settings, threads.named("tls"));
        buffers = new ClientMemoryPool(heap.clientBytes(), engine.limit()::lendableBytes);
        ServerCounters counters = new ServerCounters();
        accessControl =
                new AccessControl(
                        settings,
                        counters,
                        environment.clock(),
                        session -> ClientListLine.of(clients, session));
        table =
                DataCommands.table(
                        slowTasks,
                        () -> settings.get(SettingCatalog.PROTO_MAX_BULK_LEN),
                        () -> settings.get(SettingCatalog.ENCODING.hllSparseMaxBytes),
                        this::idempotencyDefaults,
                        persistence.saves()::noteFlushAll,
                        counters.of(DUMP_PAYLOAD_SANITIZATIONS)::increment,
                        keyspace.moduleTypes());
        extensions.addCommandsTo(table);
        statistics = new ServerStatistics(counters, table, persistence, engine);
        clockThread = Executors.newSingleThreadExecutor(threads.named("coarse-clock"));
        telemetry = new Telemetry(settings, environment.clock(), clockThread, this::addressOf);
        hotKeys = new HotKeyTracking(telemetry);
        frontend =
                new FrontendServices(
                        new RequestProcessors(
                                engine,
                                blockedClients,
                                table,
                                settings,
                                counters,
                                accessControl,
                                telemetry,
                                channels,
                                mode.routes()),
                        settings,
                        counters,
                        accessControl,
                        log);
        userFile = new UserFile(settings, accessControl.users(), new CommandRuleNames(table));
        scripting =
                new Scripting(
                        keyspace,
                        engine.limit(),
                        table,
                        settings,
                        counters,
                        environment.random()::nextLong);
        replication = newReplication();
    }

    private Replication newReplication() {
        Replica replica =
                new Replica(
                        engine,
                        blockedClients,
                        this::primaryApplier,
                        persistence,
                        clients,
                        buffers,
                        heap);
        return new Replication(
                engine,
                persistence,
                table,
                buffers,
                new LinkServices(
                        replica,
                        settings,
                        tls,
                        frontend.counters(),
                        port,
                        threads.named("replication")),
                primary -> live.record(SettingCatalog.REPLICA.primary, primary));
    }

    /** Returns what a cluster's node works with. It comes after {@link ServerCommands#addTo}. */
    ClusterNode.Host clusterHost(Consumer<IOException> quit) {
        // A leader has accepted the writes, and the node itself keeps a group within the heap.
        Engine follower =
                Engine.forReplay(
                        engine.keyspace(),
                        engine.values(),
                        notifications.withoutKeyspaceEvents(),
                        Long.MAX_VALUE / 4,
                        engine.abort());
        CommandTable replayed = replayedCommands();
        Supplier<EffectApplier> appliers =
                () ->
                        new EffectApplier(
                                follower,
                                replayed,
                                Isolation.LOCK_EVERY_SHARD,
                                blockedClients,
                                MemoryAllowance.UNLIMITED);
        return new ClusterNode.Host(
                engine,
                follower,
                appliers,
                table,
                blockedClients,
                channels,
                accessControl.users(),
                heap,
                tls,
                quit);
    }

    /**
     * Returns an applier for a primary's stream. As in Redis, {@code maxmemory} is then the
     * primary's business.
     */
    private EffectApplier primaryApplier(MemoryAllowance allowance) {
        DataLimit heapLimit = DataLimit.of(engine.keyspace(), heap);
        CommandTable replayed = replayedCommands();
        replayed.add(new PublishCommands(channels).family(replayed));
        replayed.countIn(table);
        EffectApplier applier =
                new EffectApplier(
                        engine.forPrimaryStream(heapLimit),
                        replayed,
                        Isolation.QUEUE,
                        blockedClients,
                        allowance);
        applier.reportTo(
                telemetry, channels, frontend.counters().of(UNEXPECTED_ERROR_REPLIES)::increment);
        return applier;
    }

    private CommandTable replayedCommands() {
        CommandTable replayed =
                DataCommands.forReplay(
                        engine.keyspace(),
                        slowTasks,
                        () -> settings.get(SettingCatalog.ENCODING.hllSparseMaxBytes),
                        this::idempotencyDefaults,
                        persistence.saves()::noteFlushAll);
        extensions.addCommandsTo(replayed);
        return replayed;
    }

    private boolean heapHasRoom() {
        return engine.limit().hasReserve();
    }

    private String addressOf(ClientSession session) {
        ClientRegistry.Client client = clients.of(session);
        return client == null
                ? "internal:0"
                : ClientListLine.address(client.link().remoteAddress());
    }

    private long bytesLentToClients() {
        return Math.min(buffers.borrowedBytes(), heap.maxLoanBytes());
    }

    private long maxmemory() {
        long setting = settings.get(SettingCatalog.MAXMEMORY);
        return setting == 0 ? heap.defaultLimitBytes() : setting;
    }

    private Evictor.EvictionRules evictionRules() {
        if (engine.role().state().isReplica()) {
            return Evictor.NO_EVICTION;
        }
        return new Evictor.EvictionRules(
                settings.get(SettingCatalog.MAXMEMORY_POLICY),
                settings.get(SettingCatalog.MAXMEMORY_SAMPLES));
    }

    /**
     * Returns the parts for a tool that loads a directory and serves no client. A fault ends the
     * load, which reports it.
     */
    static ServerAssembly offline(
            Settings settings, Environment environment, ServerThreads threads) {
        return new ServerAssembly(
                settings, environment, threads, Runnable::run, _ -> {}, new SingleServerMode(), 0);
    }

    static DirectoryLayout layout(Settings settings) {
        return new DirectoryLayout(
                settings.get(SettingCatalog.PERSISTENCE.dir),
                settings.get(SettingCatalog.PERSISTENCE.dbFileName),
                settings.get(SettingCatalog.PERSISTENCE.appendDirName),
                settings.get(SettingCatalog.PERSISTENCE.appendFileName));
    }

    private IdempotencyLimits idempotencyDefaults() {
        return new IdempotencyLimits(
                settings.get(SettingCatalog.ENCODING.streamIdmpDuration),
                settings.get(SettingCatalog.ENCODING.streamIdmpMaxsize));
    }
}
