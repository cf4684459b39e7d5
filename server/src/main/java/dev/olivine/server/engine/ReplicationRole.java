package dev.olivine.server.engine;

import dev.olivine.storage.ExpiryMode;

import java.util.concurrent.CompletableFuture;

/**
 * Whether the server is a primary or a replica. It changes only with every shard locked, and so
 * never during a unit.
 */
public final class ReplicationRole {
    /** The error for whatever needs the data while it is being replaced. */
    public static final String LOADING_ERROR = "LOADING Olivine is loading the dataset in memory";

    /** The roles, each with what it does about a key that is due. */
    public enum RoleState {
        PRIMARY(ExpiryMode.REMOVE),

        /** The role of an applier's engine, which repeats a log's commands or a primary's. */
        REPLAYING(ExpiryMode.IGNORE),

        REPLICA(ExpiryMode.HIDE),

        /** A replica whose link is down. */
        STALE(ExpiryMode.HIDE),

        /** A replica that is part-way through a snapshot. Nothing may be shown or logged. */
        LOADING(ExpiryMode.HIDE);

        final ExpiryMode expiry;

        RoleState(ExpiryMode expiry) {
            this.expiry = expiry;
        }

        public boolean isReplica() {
            return expiry == ExpiryMode.HIDE;
        }
    }

    private volatile RoleState state;
    private volatile boolean starting;
    private volatile boolean lacksReplicas;
    private volatile boolean hasLocalWrites;
    private volatile String primaryAddress = "";
    private volatile CompletableFuture<Boolean> changed = new CompletableFuture<>();

    public ReplicationRole(RoleState state) {
        this.state = state;
    }

    static ReplicationRole replaying() {
        return new ReplicationRole(RoleState.REPLAYING);
    }

    public RoleState state() {
        return state;
    }

    /** Returns whether clients are connected although the server's start has not ended. */
    public boolean isStarting() {
        return starting;
    }

    /** Returns whether the keyspace may hold only a part of the data. */
    public boolean isLoading() {
        return starting || state == RoleState.LOADING;
    }

    /**
     * Set it before the first client is accepted, and clear it for good once the data has loaded.
     * Whatever has seen it clear therefore need not look again under its locks.
     */
    public void setStarting(boolean starting) {
        this.starting = starting;
    }

    /**
     * Returns whether {@code min-replicas-to-write} forbids writes, if this server is a primary.
     */
    public boolean lacksReplicas() {
        return lacksReplicas;
    }

    public void setLacksReplicas(boolean lacksReplicas) {
        this.lacksReplicas = lacksReplicas;
    }

    /** Returns whether this replica's own clients may have written since its last full sync. */
    public boolean hasLocalWrites() {
        return hasLocalWrites;
    }

    public void noteLocalWrite() {
        hasLocalWrites = true;
    }

    /** Returns the error by which a replica sends a client to its primary. */
    public String redirection() {
        return "REDIRECT " + primaryAddress;
    }

    /** Takes the host and port of the primary, before the server becomes its replica. */
    public void setPrimaryAddress(String primaryAddress) {
        this.primaryAddress = primaryAddress;
    }

    /** Changes the role. Every shard must be locked. */
    public void become(RoleState next) {
        state = next;
        if (next == RoleState.PRIMARY || next == RoleState.LOADING) {
            hasLocalWrites = false;
        }
        CompletableFuture<Boolean> waitedFor = changed;
        changed = new CompletableFuture<>();
        waitedFor.complete(true);
    }

    /** Waits while a snapshot is being loaded. No shard may be locked. */
    public void awaitLoaded() {
        for (var next = changed; state == RoleState.LOADING; next = changed) {
            next.join();
        }
    }
}
