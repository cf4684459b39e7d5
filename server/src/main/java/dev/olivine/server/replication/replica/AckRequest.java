package dev.olivine.server.replication.replica;

import dev.olivine.protocol.Request;

/**
 * What a primary's REPLCONF GETACK asks for. Valkey and Redis always send {@code *}, and pass over
 * whatever word they are sent, so Olivine uses that word to spare its replicas needless syncs.
 */
public enum AckRequest {
    /** Only the offset that is applied, as for WAIT. */
    APPLIED("applied"),
    /** That, and then the same offset once it is synced, as for WAITAOF. */
    SYNCED("*");

    private final String word;

    AckRequest(String word) {
        this.word = word;
    }

    static AckRequest of(Request getAck) {
        return getAck.count() > 2 && getAck.is(2, APPLIED.word) ? APPLIED : SYNCED;
    }

    /** Returns the command that asks for it. */
    public Request command() {
        return Request.of("REPLCONF", "GETACK", word);
    }
}
