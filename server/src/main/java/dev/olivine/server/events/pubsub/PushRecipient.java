package dev.olivine.server.events.pubsub;

/**
 * The connection behind a {@link PushQueue}. Publishers call it while they hold shard locks, so no
 * method may block.
 */
public interface PushRecipient {
    /** Whether this much more output would stay within its limits. */
    boolean hasRoomFor(long bytes);

    /** Wakes the connection's thread, if it is waiting, to check the queue. */
    void wake();
}
