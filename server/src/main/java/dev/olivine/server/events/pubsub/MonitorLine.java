package dev.olivine.server.events.pubsub;

import dev.olivine.protocol.RespWriter;

import java.util.concurrent.CompletableFuture;

/**
 * A line of MONITOR's output. It shows a request and no result, so it need not wait for the log.
 */
record MonitorLine(String text) implements PushMessage {
    @Override
    public CompletableFuture<Long> logPosition() {
        return CompletableFuture.completedFuture(0L);
    }

    @Override
    public long bytes() {
        return (long) text.length() + OVERHEAD_BYTES;
    }

    @Override
    public void writeTo(RespWriter out) {
        out.status(text);
    }
}
