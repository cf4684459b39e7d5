package dev.olivine.cluster.link;

/** What a call is about. The order is part of the protocol. */
public enum Topic {
    HANDSHAKE,
    ANSWER,
    REFUSAL,
    VOTE,
    APPEND,
    SNAPSHOT,
    START_ELECTION,
    STATUS,
    PROPOSE,
    PUBLISH,
    EVICT
}
