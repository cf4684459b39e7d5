package dev.olivine.server;

import dev.olivine.persistence.Layout;
import dev.olivine.persistence.Persistence;
import dev.olivine.persistence.disk.DataException;
import dev.olivine.server.admin.CommandCommands;
import dev.olivine.server.admin.ConfigCommands;
import dev.olivine.server.admin.FunctionCommands;
import dev.olivine.server.admin.InfoCommand;
import dev.olivine.server.admin.Lifecycle;
import dev.olivine.server.admin.LiveSettings;
import dev.olivine.server.admin.PersistenceCommands;
import dev.olivine.server.admin.Statistics;
import dev.olivine.server.blocking.Waiters;
import dev.olivine.server.command.CommandTable;
import dev.olivine.server.command.Dispatch;
import dev.olivine.server.connection.ClientCommands;
import dev.olivine.server.connection.ConnectionCommands;
import dev.olivine.server.connection.PublishCommands;
import dev.olivine.server.connection.SubscribeCommands;
import dev.olivine.server.engine.Chores;
import dev.olivine.server.engine.Engine;
import dev.olivine.server.engine.Evictor;
import dev.olivine.server.engine.Pruner;
import dev.olivine.server.engine.Room;
import dev.olivine.server.engine.Work;
import dev.olivine.server.feed.Feed;
import dev.olivine.server.lists.BlockingListPops;
import dev.olivine.server.local.LocalClients;
import dev.olivine.server.memory.BufferPool;
import dev.olivine.server.memory.DataLimit;
import dev.olivine.server.memory.HeapPlan;
import dev.olivine.server.network.Connections;
import dev.olivine.server.network.Listener;
import dev.olivine.server.pubsub.Channels;
import dev.olivine.server.session.Clients;
import dev.olivine.server.session.Counters;
import dev.olivine.server.settings.Catalog;
import dev.olivine.server.settings.Settings;
import dev.olivine.server.sortedsets.BlockingScorePops;
import dev.olivine.storage.Expiry;
import dev.olivine.storage.Keyspace;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/**
 * One running server. It shares nothing with others in the JVM, and never exits the JVM: whoever
 * starts it waits for {@link #awaitStopRequest} and then closes it.
 */
public final class Server implements Lifecycle, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Server.class);
    private static final int RUN_ID_BYTES = 20;

    private record Stop(BooleanSupplier save, Duration grace) {}

    /** All that only a server with a socket has. */
    private record Network(Listener listener, Connections connections) {}

    private final Settings settings;
    private final Threads threads = new Threads();
    private final Persistence persistence;
    private final Engine engine;
    private final Waiters waiters;
    private final Statistics statistics;
    private final CommandTable table;
    private final LocalClients localClients;
    private final @Nullable Network network;
    private final ScheduledExecutorService timers;
    private final ExecutorService choresThread =
            Executors.newSingleThreadExecutor(threads.named("chores"));
    private final CompletableFuture<Stop> stop = new CompletableFuture<>();

    private volatile boolean aborted;

    private Server(Settings settings, Environment environment, @Nullable Listener listener) {
        this.settings = settings;
        // A second thread, so that a pruner that waits for the log keeps no connection waiting.
        timers = Executors.newScheduledThreadPool(listener == null ? 1 : 2, threads.named("timer"));
        HeapPlan heap = new HeapPlan(environment.heapBytes(), settings.get(Catalog.VALUES_ON_DISK));
        Keyspace keyspace =
                new Keyspace(
                        settings.get(Catalog.DATABASES),
                        settings.get(Catalog.VALUES_ON_DISK),
                        environment.clock(),
                        environment.random());
        persistence =
                new Persistence(
                        keyspace,
                        environment.disk(),
                        layout(settings),
                        LiveSettings.persistencePolicy(settings),
                        environment.clock(),
                        environment.random(),
                        new ReplayHost(keyspace, heap.loadBytes(), threads, this::abort));
        DataLimit limit =
                new DataLimit(
                        keyspace,
                        () ->
                                settings.get(Catalog.MAXMEMORY) == 0
                                        ? heap.defaultLimitBytes()
                                        : settings.get(Catalog.MAXMEMORY),
                        heap.dataBytes(),
                        heap.ceilingBytes());
        engine =
                new Engine(
                        keyspace,
                        persistence.log(),
                        persistence.values(),
                        new Feed(persistence.log()),
                        new Channels(persistence.log()),
                        () -> settings.get(Catalog.NOTIFY_KEYSPACE_EVENTS),
                        limit,
                        new Evictor(
                                () ->
                                        new Evictor.Rules(
                                                settings.get(Catalog.MAXMEMORY_POLICY),
                                                settings.get(Catalog.MAXMEMORY_SAMPLES))),
                        Expiry.REMOVE,
                        this::abort);
        Chores chores = new Chores(engine, choresThread);
        waiters = new Waiters(keyspace, threads.named("timeouts"));
        Counters counters = new Counters();
        Clients clients = new Clients();
        BufferPool buffers = new BufferPool(heap.bufferBytes());
        statistics = new Statistics(counters, persistence, keyspace::usedBytes);
        table =
                DataCommands.table(
                        new ConnectionCommands(settings, counters),
                        chores,
                        () ->
                                Math.min(
                                        settings.get(Catalog.PROTO_MAX_BULK_LEN),
                                        heap.maxStringBytes()),
                        persistence::noteFlushAll);
        table.add(BlockingListPops.family());
        table.add(BlockingScorePops.family());
        table.add(new ClientCommands(clients, waiters, keyspace.databases()).family(table));
        table.add(new SubscribeCommands(engine.channels(), clients).family());
        table.add(new PublishCommands(engine.channels()).family(table));
        table.add(new CommandCommands(table).family());
        table.add(
                new ConfigCommands(
                                settings,
                                new LiveSettings(settings, persistence, keyspace, heap),
                                statistics)
                        .family(table));
        table.add(
                new InfoCommand(
                                identity(environment, listener == null ? 0 : listener.port()),
                                settings,
                                engine,
                                persistence,
                                clients,
                                waiters,
                                buffers,
                                statistics)
                        .family());
        table.add(new PersistenceCommands(persistence, this).family());
        table.add(FunctionCommands.family(table));
        Dispatch dispatch = new Dispatch(engine, waiters, table, settings, counters);
        localClients = new LocalClients(dispatch, clients, buffers, chores);
        network =
                listener == null
                        ? null
                        : new Network(
                                listener,
                                new Connections(
                                        dispatch, clients, buffers, threads.named("turns")));
    }

    /** Binds the port and loads the data directory. Clients wait until {@link #serve}. */
    public static Server open(Settings settings, Environment environment) throws IOException {
        Listener listener =
                new Listener(
                        settings.get(Catalog.BIND),
                        settings.get(Catalog.PORT),
                        settings.get(Catalog.TCP_BACKLOG));
        try {
            return new Server(settings, environment, listener).load();
        } catch (IOException | RuntimeException | Error e) {
            listener.close();
            throw e;
        }
    }

    /** Loads the data directory, for {@link #localClients} alone. */
    public static Server openWithoutSocket(Settings settings, Environment environment)
            throws IOException {
        return new Server(settings, environment, null).load();
    }

    private Server load() throws IOException {
        try {
            persistence.open(
                    settings.get(Catalog.APPENDONLY), settings.get(Catalog.AOF_LOAD_TRUNCATED));
            return this;
        } catch (IOException e) {
            threads.join();
            throw e;
        }
    }

    /** The port, or 0 with no socket. */
    public int port() {
        return network == null ? 0 : network.listener().port();
    }

    public LocalClients localClients() {
        return localClients;
    }

    /** Use it only inside {@link LocalClients#call}, so that it cannot be closed meanwhile. */
    public Persistence persistence() {
        return persistence;
    }

    /** The most data that the server will hold, in bytes. */
    public long memoryLimit() {
        return engine.limit().bytes();
    }

    Connections connections() {
        return Objects.requireNonNull(network).connections();
    }

    CommandTable commands() {
        return table;
    }

    /** Waits until SHUTDOWN, {@link #shutDown} or a fatal fault says that it is time to close. */
    public void awaitStopRequest() {
        stop.join();
    }

    @Override
    public void shutDown(Saving saving, boolean now, boolean force) throws IOException {
        if (stop.isDone()) {
            return;
        }
        BooleanSupplier save =
                saving == Saving.AS_CONFIGURED
                        ? persistence::savesAtShutdown
                        : () -> saving == Saving.SAVE;
        try {
            persistence.secure(save);
        } catch (IOException e) {
            LOG.error("Cannot secure the data for shutdown: {}", DataException.describe(e));
            if (!force) {
                throw e;
            }
        }
        localClients.refuse();
        stop.complete(new Stop(save, now ? Duration.ZERO : grace()));
    }

    /**
     * Lets clients take their last replies, closes the directory, and waits for every thread to
     * end. The caller must not be interrupted, which would interrupt those threads.
     *
     * @throws IOException if the data is not all on disk, or the server had aborted
     */
    @Override
    public void close() throws IOException {
        stop.complete(new Stop(persistence::savesAtShutdown, grace()));
        Stop how = stop.join();
        localClients.refuse();
        waiters.abandonAll();
        if (network != null) {
            network.listener().close();
            network.connections().drain(how.grace());
        }
        localClients.close();
        waiters.close();
        choresThread.close();
        timers.close();
        try {
            persistence.close(() -> !aborted && how.save().getAsBoolean());
        } finally {
            engine.feed().close();
            if (network != null) {
                network.connections().close();
            }
            threads.join();
        }
        if (aborted) {
            throw new IOException("stopped by the fault that is logged above");
        }
    }

    /** Starts the timers and accepts clients. */
    public void serve() {
        Pruner pruner = new Pruner(engine);
        // What fell due while the server was down goes before any client can count it.
        pruner.prune(Duration.ofDays(1));
        every(Pruner.PERIOD, () -> pruner.prune(Pruner.BUDGET));
        // For the write that crossed the limit, and for a limit that was lowered.
        Room room = new Room(engine, new Work(engine));
        every(Pruner.PERIOD, () -> room.make(0));
        Duration tick = Duration.ofMillis(Connections.TICK_MILLIS);
        every(tick, statistics::sample);
        every(tick, localClients.readings()::closeDropped);
        if (network != null) {
            Connections connections = network.connections();
            connections.inspect();
            every(tick, connections::inspect);
            network.listener().accept(connections::admit);
        }
    }

    private void every(Duration period, Runnable task) {
        Runnable guarded =
                () -> {
                    try {
                        task.run();
                    } catch (RuntimeException | Error e) {
                        abort(e);
                    }
                };
        var _ =
                timers.scheduleWithFixedDelay(
                        guarded, period.toMillis(), period.toMillis(), TimeUnit.MILLISECONDS);
    }

    /** No client may hear from a keyspace that is in doubt. A restart loads what was logged. */
    void abort(Throwable cause) {
        aborted = true;
        localClients.abort(cause);
        if (network != null) {
            network.connections().killAll();
        }
        LOG.error("Stopping, because the data in memory can no longer be trusted", cause);
        stop.complete(new Stop(() -> false, Duration.ZERO));
    }

    private Duration grace() {
        return Duration.ofSeconds(settings.get(Catalog.SHUTDOWN_TIMEOUT));
    }

    private InfoCommand.Identity identity(Environment environment, int port) {
        byte[] runId = new byte[RUN_ID_BYTES];
        environment.random().nextBytes(runId);
        return new InfoCommand.Identity(
                HexFormat.of().formatHex(runId),
                port,
                environment.clock().millis(),
                environment.clock());
    }

    private static Layout layout(Settings settings) {
        return new Layout(
                settings.get(Catalog.DIR),
                settings.get(Catalog.DBFILENAME),
                settings.get(Catalog.APPENDDIRNAME),
                settings.get(Catalog.APPENDFILENAME));
    }
}
