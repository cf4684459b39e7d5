package dev.olivine.persistence.log;

import org.jspecify.annotations.Nullable;

import java.util.function.ObjLongConsumer;

/**
 * Where the effects of units go. Their position is above the one that they {@link Effects#follow},
 * and above all that are settled. 0 is before them all.
 *
 * <p>A position is <em>settled</em> once it is either as safe as the log promises, or lost because
 * the disk failed. By the time that a lost position settles, the keyspace has been rewound to
 * before it.
 */
public interface EffectLog {
    /** Keeps nothing. */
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

    /** What a log does with its disk. */
    enum Step {
        WRITE,
        SYNC
    }

    /** The bytes that were appended and are not yet written. */
    default long queuedBytes() {
        return 0;
    }

    /** Has someone hear how many nanoseconds each step took, on the thread that took it. */
    default void timeWith(ObjLongConsumer<Step> listener) {}

    /** Waits while the queue is full. Call it with no shard locked. */
    void awaitRoom();

    /** Why nothing may be appended now, or null. Ask with the unit's shards locked. */
    @Nullable String refusal();

    /** False if {@link #append} would drop them. Ask with the unit's shards locked. */
    boolean wantsEffects();

    /** Queues a unit's effects, with its shards locked, and returns their position. */
    long append(Effects effects);

    /** Whether a position is settled and not lost. */
    boolean isKept(long position);

    /** The error for a reply that depended on a lost position, or null if the log has no more. */
    default @Nullable String describeLoss(long position) {
        return refusal();
    }

    /** Waits until a position is settled. In a single log, so is then every one before it. */
    void await(long position);
}
