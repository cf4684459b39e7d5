package dev.olivine.server.engine;

import dev.olivine.storage.ExpiryMode;

import java.util.concurrent.CompletableFuture;

/**
 * Who decides what the data is. It changes only with every shard locked, so it stands still
 * throughout a unit.
 */
public final class ReplicationRole {
    /** The error for whatever needs the data while it is being replaced. */
    public static final String LOADING_ERROR = "LOADING Olivine is loading the dataset in memory";

    /** How units stand to the data. */
    public enum State {
        PRIMARY(ExpiryMode.REMOVE),

        /**
         * They repeat what was decided earlier or elsewhere: the log's commands, or a primary's.
         */
        REPLAYING(ExpiryMode.IGNORE),

        REPLICA(ExpiryMode.HIDE),

        /** A replica whose link is down. */
        STALE(ExpiryMode.HIDE),

        /** A replica that is part-way through a snapshot. Nothing may be shown or logged. */
        LOADING(ExpiryMode.HIDE);

        final ExpiryMode expiry;

        State(ExpiryMode expiry) {
            this.expiry = expiry;
        }

        public boolean isReplica() {
            return expiry == ExpiryMode.HIDE;
        }
    }

    private volatile State state;
    private volatile CompletableFuture<Boolean> changed = new CompletableFuture<>();

    public ReplicationRole(State state) {
        this.state = state;
    }

    static ReplicationRole replaying() {
        return new ReplicationRole(State.REPLAYING);
    }

    public State state() {
        return state;
    }

    /** Every shard must be locked. */
    public void become(State next) {
        state = next;
        CompletableFuture<Boolean> waitedFor = changed;
        changed = new CompletableFuture<>();
        waitedFor.complete(true);
    }

    /** Waits while a snapshot is being loaded. Lock no shard first. */
    public void awaitLoaded() {
        for (var next = changed; state == State.LOADING; next = changed) {
            next.join();
        }
    }
}
