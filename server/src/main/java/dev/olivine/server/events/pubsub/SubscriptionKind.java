package dev.olivine.server.events.pubsub;

/** The three kinds of subscription. Each has its own namespace. */
public enum SubscriptionKind {
    CHANNEL(""),

    /** A glob over the names of channels, but not of shard channels. */
    PATTERN("p"),

    SHARD_CHANNEL("s");

    private final String prefix;
    private final String message;

    SubscriptionKind(String prefix) {
        this.prefix = prefix;
        this.message = prefix + "message";
    }

    /** The name of the command, which is also the first word of its confirmation. */
    public String subscribe() {
        return prefix + "subscribe";
    }

    public String unsubscribe() {
        return prefix + "unsubscribe";
    }

    String message() {
        return message;
    }
}
