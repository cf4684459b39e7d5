package dev.olivine.server;

import dev.olivine.persistence.loading.PersistenceHost;
import dev.olivine.persistence.log.Replayer;
import dev.olivine.persistence.log.StoredValues;
import dev.olivine.protocol.MemoryAllowance;
import dev.olivine.server.commands.hyperloglog.HyperLogLogCommands;
import dev.olivine.server.dispatch.api.CommandTable;
import dev.olivine.server.dispatch.runner.EffectApplier;
import dev.olivine.server.engine.ClientEvents;
import dev.olivine.server.engine.Engine;
import dev.olivine.server.engine.SlowTaskExecutor;
import dev.olivine.storage.keyspace.Keyspace;
import dev.olivine.storage.stream.IdempotencyLimits;

import java.util.concurrent.ThreadFactory;
import java.util.function.Consumer;

/**
 * Gives persistence an {@link EffectApplier} to load the log with. Today's settings do not apply:
 * what was acknowledged under higher limits must still load.
 */
record ReplayHost(
        Keyspace keyspace,
        long maxLoadBytes,
        ServerThreads threads,
        Consumer<Throwable> onAbort,
        ExtensionServices extensions)
        implements PersistenceHost {
    @Override
    public Replayer newReplayer(StoredValues values) {
        Engine engine =
                Engine.forReplay(keyspace, values, ClientEvents.NONE, maxLoadBytes, onAbort);
        CommandTable table =
                DataCommands.forReplay(
                        keyspace,
                        new SlowTaskExecutor(engine, Runnable::run),
                        () -> HyperLogLogCommands.REPLAY_MAX_SPARSE_BYTES,
                        () -> IdempotencyLimits.DEFAULT,
                        () -> {});
        extensions.addCommandsTo(table);
        return new EffectApplier(
                engine, table, EffectApplier.Isolation.NONE, null, MemoryAllowance.UNLIMITED);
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
