package dev.olivine.server.dispatch.api;

/**
 * What the server must know of a command that Redis's flags do not say. Unlike a {@link
 * CommandFlag}, COMMAND does not show it.
 */
public enum CommandTrait {
    /** MULTI. */
    BEGINS_TRANSACTION,
    /** EXEC: it locks the shards of the queued commands, and is admitted as they would be. */
    RUNS_TRANSACTION,
    /** WATCH: in a cluster, its keys tie the next transaction to their group. */
    WATCHES_KEYS,
    /** SELECT: inside MULTI, ACL rules judge the commands after it in that database. */
    SELECTS_DATABASE,
    /** It counts as a use of its keys even under CLIENT NO-TOUCH. */
    ALWAYS_TOUCHES,
    /** In a cluster it is served even for a slot that the node no longer keeps. */
    UNSUBSCRIBES,
    /**
     * A primary's stream may hold it although it is no write, and CLIENT PAUSE WRITE lets it pass.
     */
    STEERS_STREAM,
    /** REPLICAOF: it is served while a full sync loads, which may be waiting for a dead primary. */
    ENDS_FULL_SYNC,
    /**
     * It declares no keys, and locks shards itself, a moment at a time. A transaction can add no
     * locks, and so takes every shard for it.
     */
    LOCKS_AS_IT_GOES
}
