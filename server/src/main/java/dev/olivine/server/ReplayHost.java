package dev.olivine.server;

import dev.olivine.persistence.loading.PersistenceHost;
import dev.olivine.persistence.log.EffectLog;
import dev.olivine.persistence.log.Replayer;
import dev.olivine.persistence.log.StoredValues;
import dev.olivine.server.commands.connection.ConnectionCommands;
import dev.olivine.server.commands.hyperloglog.HyperLogLogCommands;
import dev.olivine.server.commands.streams.RedisDeletionCommands;
import dev.olivine.server.config.EventClasses;
import dev.olivine.server.config.Settings;
import dev.olivine.server.dispatch.api.CommandTable;
import dev.olivine.server.dispatch.runner.AccessControl;
import dev.olivine.server.dispatch.runner.LogReplayer;
import dev.olivine.server.dispatch.runner.ServerContext;
import dev.olivine.server.engine.ClientPause;
import dev.olivine.server.engine.Engine;
import dev.olivine.server.engine.Evictor;
import dev.olivine.server.engine.ReplicationRole;
import dev.olivine.server.engine.SlowTaskExecutor;
import dev.olivine.server.engine.blocking.BlockedClients;
import dev.olivine.server.engine.memory.DataLimit;
import dev.olivine.server.events.feed.ChangeFeed;
import dev.olivine.server.events.pubsub.ChannelRegistry;
import dev.olivine.server.events.tracking.TrackingTable;
import dev.olivine.server.replication.PeerOnlyCommands;
import dev.olivine.server.scripting.LibraryCommands;
import dev.olivine.server.session.ServerCounters;
import dev.olivine.server.telemetry.Telemetry;
import dev.olivine.storage.keyspace.Keyspace;

import java.time.Instant;
import java.util.concurrent.ThreadFactory;
import java.util.function.Consumer;

/**
 * Replays the log through the same commands that clients run. Today's settings do not apply: what
 * was acknowledged under higher limits must still load.
 */
record ReplayHost(
        Keyspace keyspace, long maxLoadBytes, ServerThreads threads, Consumer<Throwable> onAbort)
        implements PersistenceHost {
    @Override
    public Replayer newReplayer(StoredValues values) {
        Settings settings = Settings.defaults();
        ServerCounters counters = new ServerCounters();
        AccessControl accessControl =
                new AccessControl(settings, counters, () -> Instant.EPOCH, _ -> "");
        DataLimit limit =
                new DataLimit(keyspace, () -> 0, maxLoadBytes, maxLoadBytes, Long.MAX_VALUE);
        Engine engine =
                new Engine(
                        keyspace,
                        EffectLog.NONE,
                        values,
                        new ChangeFeed(keyspace, EffectLog.NONE),
                        new ChannelRegistry(EffectLog.NONE),
                        new TrackingTable(() -> 0, 0),
                        () -> EventClasses.NONE,
                        limit,
                        new Evictor(Evictor.NEVER),
                        new ReplicationRole(ReplicationRole.State.REPLAYING),
                        new ClientPause(),
                        (_, _) -> {},
                        onAbort);
        CommandTable table =
                DataCommands.table(
                        new ConnectionCommands(accessControl),
                        new SlowTaskExecutor(engine, Runnable::run),
                        () -> Long.MAX_VALUE,
                        () -> HyperLogLogCommands.REPLAY_MAX_SPARSE_BYTES,
                        () -> {});
        table.add(LibraryCommands.forReplay(keyspace));
        table.add(RedisDeletionCommands.family());
        table.add(PeerOnlyCommands.family());
        // The log holds no blocking command, so these stay empty and start no thread.
        BlockedClients blockedClients = new BlockedClients(keyspace, threads.named("timeouts"));
        return new LogReplayer(
                new ServerContext(
                        engine,
                        blockedClients,
                        table,
                        settings,
                        counters,
                        accessControl,
                        Telemetry.unread(settings)));
    }

    @Override
    public ThreadFactory threads(String name) {
        return threads.named(name);
    }

    @Override
    public void abort(Throwable cause) {
        onAbort.accept(cause);
    }
}
