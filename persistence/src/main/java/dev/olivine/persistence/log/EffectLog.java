package dev.olivine.persistence.log;

import org.jspecify.annotations.Nullable;

import java.util.function.ObjLongConsumer;

/**
 * Takes the effects of units. Each unit gets a position, which is higher than the one that it
 * {@link Effects#follow follows} and than every settled one. Position 0 comes before all others,
 * and is always kept.
 *
 * <p>A position is <em>settled</em> once it is either as safe as the log promises, or lost because
 * the disk failed. By the time that a lost position settles, the keyspace has been rewound to
 * before it.
 */
public interface EffectLog {
    /** A log that drops all effects. */
    EffectLog NONE =
            new EffectLog() {
                @Override
                public void awaitRoom() {}

                @Override
                public @Nullable String refusal() {
                    return null;
                }

                @Override
                public boolean wantsEffects() {
                    return false;
                }

                @Override
                public long append(Effects effects) {
                    return 0;
                }

                @Override
                public boolean isKept(long position) {
                    return true;
                }

                @Override
                public void await(long position) {}
            };

    /** The disk operations whose duration a log reports. */
    enum DiskStep {
        WRITE,
        SYNC
    }

    /** Returns how many bytes were appended and are not yet written. */
    default long queuedBytes() {
        return 0;
    }

    /**
     * Sets the listener that is told how many nanoseconds each step took, on the thread that took
     * it.
     */
    default void timeWith(ObjLongConsumer<DiskStep> listener) {}

    /** Returns true only if {@link #awaitRoom} would not wait just now. */
    default boolean hasRoom() {
        return false;
    }

    /** Waits while the queue is full. Call it with no shard locked. */
    void awaitRoom();

    /**
     * Returns the error for a write while the log takes none, or else null. Call it with the unit's
     * shards locked.
     */
    @Nullable String refusal();

    /**
     * Returns false if {@link #append} would drop the effects, so that they need not be noted. Call
     * it with the unit's shards locked.
     */
    boolean wantsEffects();

    /** Queues a unit's effects, with its shards locked, and returns their position. */
    long append(Effects effects);

    /** Returns false if {@link #appendMessages} would drop a client's messages. */
    default boolean wantsMessages() {
        return false;
    }

    /**
     * Queues commands that replicas get and the log does not keep, such as PUBLISH, after all that
     * is queued so far. They are sent once the position that it returns is settled.
     */
    default long appendMessages(Effects messages) {
        return 0;
    }

    /** Returns whether a position is settled and not lost. */
    boolean isKept(long position);

    /**
     * Returns the error for a reply that depended on a lost position, or null if the log no longer
     * knows the cause.
     */
    default @Nullable String describeLoss(long position) {
        return refusal();
    }

    /**
     * Waits until a position is settled. Outside a cluster, every earlier position is then settled
     * too.
     */
    void await(long position);

    /**
     * Settles a position if that needs no wait for a disk or another node, and returns whether it
     * is kept. Call it with no shard locked.
     */
    default boolean tryToKeep(long position) {
        return isKept(position);
    }

    /**
     * Waits until the log's files have a position, which can be later than it settles. Returns
     * false if a write failed first.
     */
    default boolean awaitWritten(long position) {
        await(position);
        return isKept(position);
    }
}
