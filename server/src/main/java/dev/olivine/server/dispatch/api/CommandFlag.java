package dev.olivine.server.dispatch.api;

/** Redis's command flags, in the order in which COMMAND lists them. */
public enum CommandFlag {
    WRITE,
    READONLY,

    /** May make the data larger, so is refused at the memory limit. */
    DENYOOM,

    ADMIN,
    PUBSUB,
    NOSCRIPT,
    BLOCKING,
    LOADING,
    STALE,
    SKIP_MONITOR,
    SKIP_COMMANDLOG,
    ASKING,
    FAST,

    /** May be sent before AUTH. */
    NO_AUTH,

    NO_MANDATORY_KEYS,
    NO_ASYNC_LOADING,

    /** Refused inside a transaction. */
    NO_MULTI,

    MOVABLEKEYS,
    ALLOW_BUSY
}
