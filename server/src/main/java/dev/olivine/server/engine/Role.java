package dev.olivine.server.engine;

import dev.olivine.storage.Expiry;

import java.util.concurrent.CompletableFuture;

/**
 * Who decides what the data is. It changes only with every shard locked, so it stands still
 * throughout a unit.
 */
public final class Role {
    /** The error for whatever needs the data while it is being replaced. */
    public static final String LOADING_ERROR = "LOADING Olivine is loading the dataset in memory";

    /** How units stand to the data. */
    public enum Standing {
        PRIMARY(Expiry.REMOVE),

        /**
         * They repeat what was decided earlier or elsewhere: the log's commands, or a primary's.
         */
        REPEATER(Expiry.IGNORE),

        REPLICA(Expiry.HIDE),

        /** A replica whose link is down. */
        STALE(Expiry.HIDE),

        /** A replica that is part-way through a snapshot. Nothing may be shown or logged. */
        LOADING(Expiry.HIDE);

        final Expiry expiry;

        Standing(Expiry expiry) {
            this.expiry = expiry;
        }

        public boolean isReplica() {
            return expiry == Expiry.HIDE;
        }
    }

    private volatile Standing standing;
    private volatile CompletableFuture<Boolean> changed = new CompletableFuture<>();

    public Role(Standing standing) {
        this.standing = standing;
    }

    public Standing standing() {
        return standing;
    }

    /** Every shard must be locked. */
    public void become(Standing next) {
        standing = next;
        CompletableFuture<Boolean> waitedFor = changed;
        changed = new CompletableFuture<>();
        waitedFor.complete(true);
    }

    /** Waits while a snapshot is being loaded. Lock no shard first. */
    public void awaitLoaded() {
        for (var next = changed; standing == Standing.LOADING; next = changed) {
            next.join();
        }
    }
}
