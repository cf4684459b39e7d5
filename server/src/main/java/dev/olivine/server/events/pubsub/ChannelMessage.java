package dev.olivine.server.events.pubsub;

import dev.olivine.protocol.RequestBuilder;
import dev.olivine.protocol.RespWriter;
import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

import java.util.concurrent.CompletableFuture;

/**
 * A published message. All its subscribers share the encoding of its channel and payload.
 *
 * @param words the last two words of the push, as RESP
 * @param logPosition the position that the log must reach before the message is sent
 */
record ChannelMessage(
        SubscriptionKind kind,
        @Nullable Bytes pattern,
        Bytes words,
        CompletableFuture<Long> logPosition)
        implements PushMessage {

    /** Copies a channel's name and a payload. */
    static ChannelMessage of(
            SubscriptionKind kind,
            Bytes channel,
            Bytes payload,
            CompletableFuture<Long> logPosition) {
        int size =
                Math.addExact(
                        RequestBuilder.sizeOf(channel.length()),
                        RequestBuilder.sizeOf(payload.length()));
        RequestBuilder builder = new RequestBuilder(2, size);
        byte[] encoding = builder.data();
        channel.copyTo(encoding, builder.add(channel.length()));
        payload.copyTo(encoding, builder.add(payload.length()));
        return new ChannelMessage(
                kind, null, new Bytes(encoding, encoding.length - size, size), logPosition);
    }

    ChannelMessage matching(Bytes pattern) {
        return new ChannelMessage(SubscriptionKind.PATTERN, pattern, words, logPosition);
    }

    @Override
    public long bytes() {
        return (pattern == null ? 0L : pattern.length()) + words.length() + OVERHEAD_BYTES;
    }

    @Override
    public void writeTo(RespWriter out) {
        out.push(pattern == null ? 3 : 4);
        out.bulk(kind.message().array());
        if (pattern != null) {
            out.bulk(pattern.array(), pattern.offset(), pattern.length());
        }
        out.encoded(words.array(), words.offset(), words.length());
    }
}
