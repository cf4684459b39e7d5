package dev.olivine.cluster.bus;

/** What a call is about. The order is part of the protocol. */
public enum CallType {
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
