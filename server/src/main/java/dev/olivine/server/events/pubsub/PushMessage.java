package dev.olivine.server.events.pubsub;

import dev.olivine.protocol.RespWriter;

import java.util.concurrent.CompletableFuture;

/** What a {@link PushQueue} holds. Its recipients share it. */
public interface PushMessage {
    /** About what RESP puts around the words, and what the objects take meanwhile. */
    int OVERHEAD_BYTES = 128;

    /** The log position of mail whose unit was rolled back. It is never sent. */
    long WITHDRAWN = Long.MIN_VALUE;

    /** What the log must keep before it is sent. */
    CompletableFuture<Long> logPosition();

    long bytes();

    void writeTo(RespWriter out);
}
