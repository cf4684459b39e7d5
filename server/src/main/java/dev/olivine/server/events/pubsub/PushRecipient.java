package dev.olivine.server.events.pubsub;

/** A subscriber's connection, as publishers see it. They may hold shards, so nothing here waits. */
public interface PushRecipient {
    /** Whether this much more output would stay within its limits. */
    boolean hasRoomFor(long bytes);

    /** Makes the connection's thread, if it waits, look at why. */
    void wake();
}
