package dev.olivine.server.engine;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * Long work that a client asks for and waits for, with no shard locked. It runs on a platform
 * thread, which the system time-slices; a virtual one would keep its carrier from other clients.
 */
public final class SlowTaskExecutor {
    private final Engine engine;
    private final Executor thread;
    private final ExpiryPruner pruner;

    /** Takes an executor that runs one task at a time. */
    public SlowTaskExecutor(Engine engine, Executor thread) {
        this.engine = engine;
        this.thread = thread;
        this.pruner = new ExpiryPruner(engine);
    }

    /** Returns once the keys are in order. */
    public void buildIndex() {
        if (!engine.keyspace().isIndexed()) {
            CompletableFuture.runAsync(engine.keyspace()::buildIndex, thread).join();
        }
    }

    /** Removes due keys for at most about this long, and returns how many. */
    public long purge(Duration budget) {
        return CompletableFuture.supplyAsync(() -> pruner.prune(budget), thread).join();
    }
}
