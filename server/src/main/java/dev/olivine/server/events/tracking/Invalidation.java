package dev.olivine.server.events.tracking;

import dev.olivine.protocol.RespWriter;
import dev.olivine.server.events.pubsub.PushMessage;
import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Tells a client to drop keys from its cache.
 *
 * @param keys the keys, or null for all
 * @param redirected whether it goes to another connection than the tracking one. RESP2 can carry it
 *     only then, as a pub/sub message.
 */
record Invalidation(@Nullable List<Bytes> keys, boolean redirected) implements PushMessage {
    private static final int KEY_BYTES = 48;

    /**
     * An invalidation does not wait for the log. If it were dropped along with a write that the
     * disk lost, the client would go on caching a key that is no longer tracked.
     */
    @Override
    public CompletableFuture<Long> logPosition() {
        return CompletableFuture.completedFuture(0L);
    }

    @Override
    public long bytes() {
        return OVERHEAD_BYTES
                + (keys == null
                        ? 0
                        : keys.stream().mapToLong(key -> key.length() + KEY_BYTES).sum());
    }

    @Override
    public void writeTo(RespWriter out) {
        if (out.version() > 2) {
            out.push(2);
            out.bulk("invalidate");
        } else if (redirected) {
            out.push(3);
            out.bulk("message");
            out.bulk("__redis__:invalidate");
        } else {
            return;
        }
        if (keys == null) {
            out.nil();
        } else {
            out.array(keys.size());
            keys.forEach(key -> out.bulk(key.array(), key.offset(), key.length()));
        }
    }
}
