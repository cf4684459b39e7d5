package dev.olivine.server.events.pubsub;

import dev.olivine.protocol.RespWriter;

import java.util.concurrent.CompletableFuture;

/**
 * A message that is sent to a client without a request. Several {@link PushQueue}s may share one.
 */
public interface PushMessage {
    /** The estimated size of a message's RESP framing and objects. */
    int OVERHEAD_BYTES = 128;

    /**
     * The log position of a message whose unit of work was rolled back. Such a message is never
     * sent.
     */
    long WITHDRAWN = Long.MIN_VALUE;

    /** Returns the position that the log must reach before this message is sent. */
    CompletableFuture<Long> logPosition();

    long bytes();

    void writeTo(RespWriter out);
}
