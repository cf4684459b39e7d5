package dev.olivine.server;

import dev.olivine.persistence.Persistence;
import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.disk.NoDisk;
import dev.olivine.persistence.disk.RedactedFault;
import dev.olivine.persistence.loading.LogSetting;
import dev.olivine.persistence.loading.StartOptions;
import dev.olivine.server.commands.admin.LiveSettings;
import dev.olivine.server.commands.admin.ServerLifecycle;
import dev.olivine.server.commands.admin.ServerLifecycle.Saving;
import dev.olivine.server.config.Setting;
import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
import dev.olivine.server.config.SettingsListener;
import dev.olivine.server.config.value.SettingsException;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandTable;
import dev.olivine.server.dispatch.runner.CommandRenamer;
import dev.olivine.server.engine.ReplicationRole;
import dev.olivine.server.frontend.FrontendServices;
import dev.olivine.server.frontend.embedded.LocalClients;
import dev.olivine.server.frontend.embedded.SnapshotCursors;
import dev.olivine.server.frontend.network.ConnectionManager;
import dev.olivine.server.frontend.network.Listeners;
import dev.olivine.server.telemetry.Readiness;
import dev.olivine.storage.UserData;
import dev.olivine.storage.keyspace.Keyspace;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * One running server. It shares nothing with others in the JVM, and never exits the JVM: whoever
 * starts it waits for {@link #awaitStopRequest} and then closes it.
 */
public final class Server implements ServerLifecycle, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Server.class);

    private record Stop(BooleanSupplier save, Duration grace) {}

    /** The parts that only a server with a socket has. */
    private record Network(Listeners listeners, ConnectionManager connections) {}

    private final Settings settings;
    private final ServerThreads threads = new ServerThreads();
    private final ServerMode mode;
    private final ServerAssembly parts;
    private final LocalClients localClients;
    private final @Nullable Network network;
    private final ServerTimers timers;
    private final ExecutorService slowTaskThread =
            Executors.newSingleThreadExecutor(threads.named("slow-tasks"));
    private final TelemetryServices telemetryServices;
    private final CompletableFuture<Stop> stop = new CompletableFuture<>();

    private volatile boolean serving;
    private volatile boolean aborted;
    private volatile @Nullable IOException quitFor;

    private Server(
            Settings settings,
            Environment environment,
            @Nullable Listeners listeners,
            ServerMode mode) {
        this.settings = settings;
        this.mode = mode;
        timers = new ServerTimers(listeners != null, threads.named("timer"), this::abort);
        int port = listeners == null ? 0 : listeners.port();
        parts =
                new ServerAssembly(
                        settings, environment, threads, slowTaskThread, this::abort, mode, port);
        ServerCommands.addTo(parts, this);
        FrontendServices frontend = parts.frontend;
        telemetryServices =
                new TelemetryServices(
                        frontend,
                        parts.table,
                        parts.telemetry,
                        parts.statistics,
                        parts.clockThread);
        localClients =
                new LocalClients(
                        frontend,
                        new SnapshotCursors(parts.engine, parts.slowTasks),
                        parts.feed,
                        parts.clients,
                        parts.buffers);
        network =
                listeners == null
                        ? null
                        : new Network(
                                listeners,
                                new ConnectionManager(frontend, parts.clients, parts.buffers));
    }

    /**
     * Binds the sockets and loads the data directory. Until {@link #serve}, clients wait, or get
     * {@code -LOADING} if there is much to load.
     */
    public static Server open(Settings settings, Environment environment) throws IOException {
        return open(settings, environment, null, _ -> {});
    }

    /**
     * Opens a server for the daemon.
     *
     * @param cluster makes the server a node, unless it is null. The server closes it.
     * @param loading gets the server before it loads or accepts any client
     */
    public static Server open(
            Settings settings,
            Environment environment,
            @Nullable ClusterNode cluster,
            Consumer<Server> loading)
            throws IOException {
        if (!settings.get(SettingCatalog.UNIXSOCKET).isEmpty()
                && settings.path(SettingCatalog.UNIXSOCKET)
                        .startsWith(settings.get(SettingCatalog.PERSISTENCE.dir))
                && !(environment.disk() instanceof NoDisk)) {
            environment.disk().createDirectory(settings.get(SettingCatalog.PERSISTENCE.dir));
        }
        Listeners listeners = new Listeners(settings);
        try {
            ServerMode mode = cluster == null ? new SingleServerMode() : new ClusterMode(cluster);
            Server server = new Server(settings, environment, listeners, mode);
            loading.accept(server);
            return server.load();
        } catch (IOException | RuntimeException | Error e) {
            listeners.close();
            throw e;
        }
    }

    /** Loads the data directory, for {@link #localClients} alone. */
    public static Server openWithoutSocket(Settings settings, Environment environment)
            throws IOException {
        return new Server(settings, environment, null, new SingleServerMode()).load();
    }

    /** Has a listener take part in CONFIG SET. Call it before the server loads. */
    public void addSettingsListener(SettingsListener listener) {
        parts.live.add(listener);
    }

    /** Runs a short task ten times a second, until the server closes. */
    public void everyTick(Runnable task) {
        timers.everyTick(task);
    }

    /** Makes CONFIG SET refuse a setting. The reason follows the word "it". */
    public void forbidChange(Setting<?> setting, String reason) {
        parts.live.add(
                (_, named) -> {
                    if (named.contains(setting)) {
                        throw Settings.refusal(setting, "it " + reason);
                    }
                    return () -> {};
                });
    }

    private Server load() throws IOException {
        try {
            renameCommands();
            telemetryServices.open(localClients, this::readiness);
            parts.tls.load();
            parts.userFile.load();
            if (network != null && mode.answersWhileLoading(parts)) {
                acceptWhileLoading(network);
            }
            openDirectory();
            mode.start(parts, network != null, this::quit);
            return this;
        } catch (IOException e) {
            closeClients(Duration.ZERO);
            releaseThreads();
            throw e;
        }
    }

    private void renameCommands() throws IOException {
        try {
            CommandRenamer.apply(settings.renames(), parts.table);
        } catch (SettingsException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    private void acceptWhileLoading(Network network) {
        ReplicationRole role = parts.engine.role();
        role.setStarting(true);
        parts.live.add(
                (_, named) -> {
                    // A switch would put part of the data in the place of the stored files.
                    if (role.isStarting()
                            && named.contains(SettingCatalog.PERSISTENCE.appendOnly)) {
                        throw new CommandException(ReplicationRole.LOADING_ERROR);
                    }
                    return () -> {};
                });
        accept(network);
    }

    private void accept(Network network) {
        ConnectionManager connections = network.connections();
        connections.inspect();
        timers.everyTick(connections::inspect);
        network.listeners().accept(parts.tls, connections::admit);
    }

    private void openDirectory() throws IOException {
        StartOptions options = LiveSettings.startOptions(settings);
        parts.persistence.open(options);
        if (options.log() != LogSetting.ON_IF_PRESENT) {
            return;
        } else if (parts.persistence.logStatus().enabled()) {
            parts.live.record(SettingCatalog.PERSISTENCE.appendOnly, true);
            LOG.warn(
                    "save \"\" with no appendonly asks for a cache, but the directory holds a log,"
                        + " so every write is still logged. Give appendonly yes to keep it so, or"
                        + " empty the directory");
        } else {
            LOG.info("No write is kept on disk, because save is \"\" and appendonly is not set");
        }
    }

    /** Returns where clients can connect, in words for the log. */
    public String describeAddresses() {
        return Objects.requireNonNull(network).listeners().describeAddresses();
    }

    /** Returns the plain TCP port, or 0 if there is none. */
    public int port() {
        return network == null ? 0 : network.listeners().port();
    }

    public LocalClients localClients() {
        return localClients;
    }

    /** Returns the keyspace, for adding a listener to its changes. */
    public Keyspace keyspace() {
        return parts.engine.keyspace();
    }

    /**
     * Use the result only inside {@link LocalClients#call}, so that it cannot be closed meanwhile.
     */
    public Persistence persistence() {
        return parts.persistence;
    }

    /** Returns the most data that the server will hold, in bytes. */
    public long memoryLimit() {
        return parts.engine.limit().bytes();
    }

    /** Returns an estimate of the heap that its data and its clients take. */
    public long heldBytes() {
        Keyspace keyspace = parts.engine.keyspace();
        return keyspace.usedBytes()
                + keyspace.fragmentedBytes()
                + keyspace.retainedBytes()
                + keyspace.pinnedBytes()
                + parts.buffers.usedBytes();
    }

    /** Returns the clients' connections, to which a benchmark adds some that have no socket. */
    public ConnectionManager connections() {
        return Objects.requireNonNull(network).connections();
    }

    CommandTable commands() {
        return parts.table;
    }

    /** Has an action run once it is time to close, on the thread that finds so. */
    public void onStopRequest(Runnable action) {
        var _ = stop.thenRun(action);
    }

    /** Waits until SHUTDOWN, {@link #shutDown} or a fatal fault says that it is time to close. */
    public void awaitStopRequest() {
        stop.join();
    }

    @Override
    public void shutDown(Saving saving, boolean now, boolean force) throws IOException {
        if (stop.isDone() || stopIfStarting()) {
            return;
        }
        BooleanSupplier save =
                saving == Saving.AS_CONFIGURED
                        ? this::savesAtShutdown
                        : () -> saving == Saving.SAVE;
        try {
            BooleanSupplier savesDump = () -> mode.savesToDump() && save.getAsBoolean();
            parts.scripting.prepareToStop(savesDump.getAsBoolean());
            parts.replication.breakOffSync();
            parts.persistence.makeDurable(savesDump);
        } catch (IOException e) {
            LOG.error(
                    "Cannot secure the data for shutdown: {}",
                    UserData.in(DataException.describe(e)));
            if (!force) {
                parts.scripting.resume();
                throw e;
            }
        }
        localClients.refuseNewCalls();
        stop.complete(new Stop(save, now ? Duration.ZERO : grace()));
    }

    /**
     * Stops a server that has taken no write yet. It never saves, as it may hold part of the data.
     */
    private synchronized boolean stopIfStarting() {
        boolean starting = parts.engine.role().isStarting();
        if (starting) {
            stop.complete(new Stop(() -> false, Duration.ZERO));
        }
        return starting;
    }

    private synchronized void endStart() {
        if (!stop.isDone()) {
            parts.engine.role().setStarting(false);
        }
    }

    /**
     * Lets clients take their last replies, closes the directory, and waits for every thread to
     * end. The caller must not be interrupted, which would interrupt those threads.
     *
     * @throws IOException if the data is not all on disk, or the server had aborted
     */
    @Override
    public void close() throws IOException {
        stop.complete(new Stop(this::savesAtShutdown, grace()));
        Stop how = stop.join();
        localClients.refuseNewCalls();
        parts.scripting.stop();
        if (!aborted) {
            mode.leave(how.save().getAsBoolean());
        }
        closeClients(how.grace());
        try (mode) {
            parts.persistence.close(
                    () -> mode.savesToDump() && !aborted && how.save().getAsBoolean());
        } finally {
            releaseThreads();
        }
        if (aborted) {
            throw new IOException("stopped by the fault that is logged above");
        }
        IOException reason = quitFor;
        if (reason != null) {
            throw reason;
        }
    }

    private void closeClients(Duration grace) {
        parts.extensions.stop();
        parts.blockedClients.abandonAll();
        parts.replication.close();
        if (network != null) {
            network.listeners().close();
            network.connections().drain(grace, parts.replication.primary()::close);
        }
        localClients.close();
        parts.blockedClients.close();
        slowTaskThread.close();
        timers.close();
        parts.tls.close();
    }

    private void releaseThreads() {
        parts.feed.close();
        telemetryServices.close();
        if (network != null) {
            network.connections().close();
        }
        threads.join();
    }

    /** Starts the timers, and lets clients at the data. */
    public void serve() {
        timers.maintain(parts.engine, parts.activeExpiry::get, telemetryServices);
        parts.extensions.start();
        timers.everyTick(parts.statistics::sample);
        timers.everyTick(parts.buffers::tick);
        timers.everyTick(parts.hotKeys::stopIfDue);
        timers.everyTick(parts.replication.primary()::tick);
        timers.everyTick(telemetryServices::followSettings);
        timers.everyTick(parts.tls::reloadIfDue);
        timers.everyTick(localClients.cursors()::closeDropped);
        if (parts.engine.role().isStarting()) {
            endStart();
        } else if (network != null) {
            accept(network);
        }
        serving = true;
    }

    /**
     * Stops at once, because memory may hold a change that the log lacks. A restart loads what was
     * logged.
     */
    void abort(Throwable cause) {
        aborted = true;
        localClients.abort(cause);
        if (network != null) {
            network.connections().killAll();
        }
        LOG.error(
                "Stopping, because the data in memory can no longer be trusted",
                new RedactedFault(cause));
        stop.complete(new Stop(() -> false, Duration.ZERO));
    }

    /** Stops in good order, and then fails with a reason. */
    private void quit(IOException reason) {
        quitFor = reason;
        stop.complete(new Stop(() -> false, grace()));
    }

    @Override
    public boolean isStopping() {
        return stop.isDone();
    }

    /** Returns whether a fault has stopped the server, which {@link #close} then throws. */
    public boolean hasFailed() {
        return aborted || quitFor != null;
    }

    private Readiness readiness() {
        if (isStopping()) {
            return Readiness.STOPPING;
        } else if (!serving) {
            return Readiness.LOADING;
        }
        return mode.readiness(parts);
    }

    private boolean savesAtShutdown() {
        return mode.savesAtShutdown(parts);
    }

    private Duration grace() {
        return Duration.ofSeconds(settings.get(SettingCatalog.SHUTDOWN_TIMEOUT));
    }
}
