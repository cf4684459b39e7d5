package dev.olivine.server.events.pubsub;

import dev.olivine.protocol.RespWriter;
import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

import java.util.concurrent.CompletableFuture;

/**
 * A published message. All subscribers to the same channel or pattern share one instance.
 *
 * @param logPosition the position that the log must reach before the message is sent
 */
record ChannelMessage(
        SubscriptionKind kind,
        @Nullable Bytes pattern,
        Bytes channel,
        Bytes payload,
        CompletableFuture<Long> logPosition)
        implements PushMessage {
    ChannelMessage matching(Bytes pattern) {
        return new ChannelMessage(SubscriptionKind.PATTERN, pattern, channel, payload, logPosition);
    }

    @Override
    public long bytes() {
        return (pattern == null ? 0L : pattern.length())
                + channel.length()
                + payload.length()
                + OVERHEAD_BYTES;
    }

    @Override
    public void writeTo(RespWriter out) {
        out.push(pattern == null ? 3 : 4);
        out.bulk(kind.message());
        if (pattern != null) {
            out.bulk(pattern.array(), pattern.offset(), pattern.length());
        }
        out.bulk(channel.array(), channel.offset(), channel.length());
        out.bulk(payload.array(), payload.offset(), payload.length());
    }
}
