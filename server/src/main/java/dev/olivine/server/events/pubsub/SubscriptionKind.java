package dev.olivine.server.events.pubsub;

import dev.olivine.storage.Bytes;

/** The three kinds of subscription. Each has its own namespace. */
public enum SubscriptionKind {
    CHANNEL(""),

    /** A glob over the names of channels, but not of shard channels. */
    PATTERN("p"),

    SHARD_CHANNEL("s");

    private final String prefix;

    @SuppressWarnings("ImmutableEnumChecker") // Its array is never written.
    private final Bytes message;

    SubscriptionKind(String prefix) {
        this.prefix = prefix;
        this.message = Bytes.of(prefix + "message");
    }

    /** The name of the command, which is also the first word of its confirmation. */
    public String subscribe() {
        return prefix + "subscribe";
    }

    public String unsubscribe() {
        return prefix + "unsubscribe";
    }

    Bytes message() {
        return message;
    }
}
