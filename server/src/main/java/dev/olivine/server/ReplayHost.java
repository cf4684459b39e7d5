package dev.olivine.server;

import dev.olivine.persistence.Host;
import dev.olivine.persistence.log.Log;
import dev.olivine.persistence.log.Replayer;
import dev.olivine.persistence.log.StoredValues;
import dev.olivine.server.blocking.Waiters;
import dev.olivine.server.command.CommandTable;
import dev.olivine.server.command.Dispatch;
import dev.olivine.server.command.Guard;
import dev.olivine.server.command.LogReplayer;
import dev.olivine.server.connection.ConnectionCommands;
import dev.olivine.server.engine.Chores;
import dev.olivine.server.engine.Engine;
import dev.olivine.server.engine.Evictor;
import dev.olivine.server.engine.Pause;
import dev.olivine.server.engine.Role;
import dev.olivine.server.feed.Feed;
import dev.olivine.server.hyperloglog.HyperLogLogCommands;
import dev.olivine.server.measure.Instruments;
import dev.olivine.server.memory.DataLimit;
import dev.olivine.server.pubsub.Channels;
import dev.olivine.server.replication.PeerOnlyCommands;
import dev.olivine.server.scripting.LibraryCommands;
import dev.olivine.server.session.Counters;
import dev.olivine.server.settings.EventClasses;
import dev.olivine.server.settings.Settings;
import dev.olivine.server.streams.RedisDeletions;
import dev.olivine.server.tracking.Tracking;
import dev.olivine.storage.Keyspace;

import java.time.Instant;
import java.util.concurrent.ThreadFactory;
import java.util.function.Consumer;

/**
 * Replays the log through the same commands that clients run. Today's settings do not apply: what
 * was acknowledged under higher limits must still load.
 */
record ReplayHost(
        Keyspace keyspace, long maxLoadBytes, Threads threads, Consumer<Throwable> onAbort)
        implements Host {
    @Override
    public Replayer newReplayer(StoredValues values) {
        Settings settings = Settings.defaults();
        Counters counters = new Counters();
        Guard guard = new Guard(settings, counters, () -> Instant.EPOCH, _ -> "");
        DataLimit limit =
                new DataLimit(keyspace, () -> 0, maxLoadBytes, maxLoadBytes, Long.MAX_VALUE);
        Engine engine =
                new Engine(
                        keyspace,
                        Log.NONE,
                        values,
                        new Feed(Log.NONE),
                        new Channels(Log.NONE),
                        new Tracking(() -> 0, 0),
                        () -> EventClasses.NONE,
                        limit,
                        new Evictor(Evictor.NEVER),
                        new Role(Role.Standing.REPEATER),
                        new Pause(),
                        (_, _) -> {},
                        onAbort);
        CommandTable table =
                DataCommands.table(
                        new ConnectionCommands(guard),
                        new Chores(engine, Runnable::run),
                        () -> Long.MAX_VALUE,
                        () -> HyperLogLogCommands.REPLAY_MAX_SPARSE_BYTES,
                        () -> {});
        table.add(LibraryCommands.forReplay(keyspace));
        table.add(RedisDeletions.family());
        table.add(PeerOnlyCommands.family());
        // The log holds no blocking command, so these stay empty and start no thread.
        Waiters waiters = new Waiters(keyspace, threads.named("timeouts"));
        return new LogReplayer(
                new Dispatch(
                        engine,
                        waiters,
                        table,
                        settings,
                        counters,
                        guard,
                        Instruments.unread(settings)));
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
