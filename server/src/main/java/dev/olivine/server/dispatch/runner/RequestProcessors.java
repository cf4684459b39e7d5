package dev.olivine.server.dispatch.runner;

import dev.olivine.server.config.Settings;
import dev.olivine.server.dispatch.api.BlockingRequest;
import dev.olivine.server.dispatch.api.CommandTable;
import dev.olivine.server.dispatch.api.RequestRoute;
import dev.olivine.server.dispatch.api.UnlockedStep;
import dev.olivine.server.engine.Engine;
import dev.olivine.server.engine.blocking.BlockedClient;
import dev.olivine.server.engine.blocking.BlockedClients;
import dev.olivine.server.engine.blocking.ReadyKeys;
import dev.olivine.server.events.keyspace.KeyspaceNotifier;
import dev.olivine.server.events.pubsub.ChannelRegistry;
import dev.olivine.server.events.pubsub.Subscriber;
import dev.olivine.server.events.tracking.Invalidator;
import dev.olivine.server.events.tracking.TrackedClient;
import dev.olivine.server.session.ClientSession;
import dev.olivine.server.session.ServerCounters;
import dev.olivine.server.session.Transaction;
import dev.olivine.server.telemetry.Telemetry;

import org.jspecify.annotations.Nullable;

import java.util.List;

/**
 * Makes the {@link RequestProcessor} of each client of one server. It shows nobody else what they
 * share.
 */
public final class RequestProcessors {
    /**
     * The JIT does not inline a method whose signature names a class that is not loaded. These are
     * named along every request's path, and many servers would otherwise never load them.
     */
    @SuppressWarnings("UnusedVariable")
    private static final List<Class<?>> LOADED_FOR_INLINING =
            List.of(
                    Transaction.class,
                    TrackedClient.class,
                    Subscriber.class,
                    BlockedClient.class,
                    BlockingRequest.class,
                    UnlockedStep.class,
                    ReadyKeys.class,
                    KeyspaceNotifier.class,
                    Invalidator.class);

    final Engine engine;
    final BlockedClients blockedClients;
    final CommandTable table;
    final Settings settings;
    final ServerCounters counters;
    final AccessControl accessControl;
    final Telemetry telemetry;
    final ChannelRegistry monitors;
    final SharedPrefetcher sharedPrefetcher;
    final RequestRoute.@Nullable RouteFactory cluster;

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
            RequestRoute.@Nullable RouteFactory cluster) {
        this.engine = engine;
        this.blockedClients = blockedClients;
        this.table = table;
        this.settings = settings;
        this.counters = counters;
        this.accessControl = accessControl;
        this.telemetry = telemetry;
        this.monitors = monitors;
        this.cluster = cluster;
        this.sharedPrefetcher = new SharedPrefetcher(engine.keyspace());
    }

    public RequestProcessor forClient(ClientSession session) {
        return new RequestProcessor(this, session);
    }
}
