package dev.olivine.server.events.tracking;

import dev.olivine.protocol.RespWriter;
import dev.olivine.server.events.pubsub.PushMessage;

import java.util.concurrent.CompletableFuture;

/**
 * Tells a tracking client that the connection to which it redirected its invalidations has closed.
 */
record BrokenRedirect(long redirect) implements PushMessage {
    @Override
    public CompletableFuture<Long> logPosition() {
        return CompletableFuture.completedFuture(0L);
    }

    @Override
    public long bytes() {
        return OVERHEAD_BYTES;
    }

    @Override
    public void writeTo(RespWriter out) {
        if (out.version() > 2) {
            out.push(2);
            out.bulk("tracking-redir-broken");
            out.integer(redirect);
        }
    }
}
