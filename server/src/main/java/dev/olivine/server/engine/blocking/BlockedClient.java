package dev.olivine.server.engine.blocking;

import dev.olivine.server.engine.UnitOfWork;
import dev.olivine.storage.Key;
import dev.olivine.storage.value.Entry;

import org.jspecify.annotations.Nullable;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * One blocked command. Writers, its timeout, CLIENT UNBLOCK and a disconnect race to end it, and
 * exactly one wins. A writer pops nothing for it before winning that race.
 */
public final class BlockedClient {
    /** Why a wait is over. */
    public enum WaitOutcome {
        SERVED,
        TIMED_OUT,
        /** The command has asked to be run again at this time. */
        RETRY_DUE,

        /** By CLIENT UNBLOCK, with an error. */
        UNBLOCKED,

        /** A key that it depends on has expired or was evicted. */
        KEY_LOST,
        /** The server has become a replica. */
        DEMOTED,
        /** Its keys' group of a cluster is now served by another node. */
        MOVED,

        /** The client or the server is going away, so there is no reply. */
        ABANDONED
    }

    /**
     * What a client waits for.
     *
     * @param keys their bytes must not change until the wait is over
     * @param shardSet every shard that serving it may touch
     * @param isReady whether one of the keys, as it is now, ends the wait
     * @param ifLost null unless the wait ends with any of its keys; then it gives the error
     * @param checkClient ends the wait if the client has disconnected
     * @param serve runs the command as part of a writer's unit, and throws nothing
     */
    public record Demand(
            long client,
            int database,
            List<Key> keys,
            long shardSet,
            Predicate<Entry> isReady,
            @Nullable Function<Key, String> ifLost,
            Runnable checkClient,
            Consumer<UnitOfWork> serve) {}

    private final Demand demand;
    private final Consumer<BlockedClient> onDecided;
    private final AtomicBoolean decided = new AtomicBoolean();
    private final CompletableFuture<WaitOutcome> over = new CompletableFuture<>();

    /** The winner of the race writes it before it ends the wait. */
    private long servedPosition;

    private String loss = "";

    BlockedClient(Demand demand, Consumer<BlockedClient> onDecided) {
        this.demand = demand;
        this.onDecided = onDecided;
    }

    /** Returns whether nothing has won the race yet. */
    public boolean isWaiting() {
        return !decided.get();
    }

    /** Returns whether {@link #await} would return at once. */
    public boolean isOver() {
        return over.isDone();
    }

    /** Ends the wait unserved, from any thread. Returns false if something else came first. */
    public boolean end(WaitOutcome ending) {
        return decide() && over.complete(ending);
    }

    /** Runs an action, which must not wait, on the thread that ends the wait. */
    public void whenOver(Runnable action) {
        var _ = over.thenRun(action);
    }

    /** Waits until the wait is over, and returns why. No shard may be locked. */
    public WaitOutcome await() {
        return over.join();
    }

    /** Returns the log position of the unit that served it. */
    public long servedPosition() {
        return servedPosition;
    }

    /** Returns the error of a wait that ended with {@link WaitOutcome#KEY_LOST}. */
    public String loss() {
        return loss;
    }

    boolean dependsOnKeys() {
        return demand.ifLost() != null;
    }

    void lose(Key key) {
        Function<Key, String> ifLost = demand.ifLost();
        if (ifLost != null && decide()) {
            loss = ifLost.apply(key);
            over.complete(WaitOutcome.KEY_LOST);
        }
    }

    Demand demand() {
        return demand;
    }

    /**
     * Serves the client if it still waits and a key's new value satisfies it. Returns whether it
     * did.
     */
    boolean offer(@Nullable Entry entry, UnitOfWork work) {
        if (!isWaiting() || !(entry == null ? dependsOnKeys() : demand.isReady().test(entry))) {
            return false;
        }
        demand.checkClient().run();
        if (!decide()) {
            return false;
        }
        var _ = work.finalPosition().thenAccept(this::served);
        demand.serve().accept(work);
        return true;
    }

    private void served(long position) {
        servedPosition = position;
        over.complete(WaitOutcome.SERVED);
    }

    private boolean decide() {
        boolean first = !decided.getAndSet(true);
        if (first) {
            onDecided.accept(this);
        }
        return first;
    }
}
