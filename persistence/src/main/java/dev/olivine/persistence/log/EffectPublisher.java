package dev.olivine.persistence.log;

import com.google.errorprone.annotations.concurrent.GuardedBy;

import dev.olivine.persistence.log.EffectSubscription.CommittedUnit;
import dev.olivine.persistence.log.EffectSubscription.EndReason;
import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.ToLongFunction;

/**
 * Hands the effects that a log takes to its {@link EffectSubscription}s.
 *
 * <p>A log orders only the units that share a shard or a client, and a reader needs one order for
 * all. So while there is a subscription, units are appended one at a time, and each is made to
 * follow the one before. The file then has the order that the readers see. While there is none, the
 * log pays one read for each unit.
 */
public final class EffectPublisher {
    private final EffectLog log;
    private final ToLongFunction<Effects> appender;
    private final List<EffectSubscription> subscriptions = new CopyOnWriteArrayList<>();
    private final ReentrantLock lock = new ReentrantLock();

    @GuardedBy("lock")
    private long lastPosition;

    @GuardedBy("lock")
    private long lastLogPosition;

    /**
     * Makes the publisher of a log.
     *
     * @param appender puts effects in that log without publishing them, and returns their position
     */
    public EffectPublisher(EffectLog log, ToLongFunction<Effects> appender) {
        this.log = log;
        this.appender = appender;
    }

    /**
     * Begins a subscription. Every shard must be locked, because with the log off a unit that is
     * running has noted only some of its effects.
     */
    public EffectSubscription subscribe(int capacityBytes) {
        EffectSubscription subscription =
                new EffectSubscription(log, capacityBytes, subscriptions::remove);
        subscriptions.add(subscription);
        return subscription;
    }

    public boolean hasSubscriptions() {
        return !subscriptions.isEmpty();
    }

    /** Appends a unit's effects to the log and queues them, and returns their log position. */
    public long appendAndPublish(Effects effects) {
        int limit =
                subscriptions.stream().mapToInt(EffectSubscription::capacityBytes).max().orElse(0);
        Bytes resp = new UnitEncoder(limit).encode(effects);
        lock.lock();
        try {
            effects.follow(Math.max(effects.follows(), lastLogPosition));
            long logPosition = appender.applyAsLong(effects);
            lastLogPosition = Math.max(lastLogPosition, logPosition);
            if (resp == null) {
                endAll(EndReason.OVERFLOWED);
            } else {
                CommittedUnit unit = new CommittedUnit(++lastPosition, resp);
                subscriptions.forEach(subscription -> subscription.offer(unit, logPosition));
            }
            return logPosition;
        } finally {
            lock.unlock();
        }
    }

    public void endAll(EndReason why) {
        subscriptions.forEach(subscription -> subscription.end(why));
    }

    /** Encodes one unit into one array, and lets that grow no further than anybody can queue. */
    private static final class UnitEncoder extends EffectEncoder {
        private static final int MIN_BYTES = 128;

        private final int limitBytes;
        private boolean tooLarge;

        UnitEncoder(int limitBytes) {
            this.limitBytes = limitBytes;
        }

        /** Returns null if the unit is too large. */
        @Nullable Bytes encode(Effects effects) {
            putUnit(effects);
            return tooLarge ? null : Bytes.of(Arrays.copyOf(buffer, filled));
        }

        @Override
        protected void makeRoom(int wantedBytes) {
            long needed = (long) filled + wantedBytes;
            tooLarge |= needed > limitBytes;
            if (tooLarge) {
                // The rest of the unit is written over the same bytes, and thrown away.
                buffer = buffer.length == 0 ? new byte[MIN_BYTES] : buffer;
                filled = 0;
            } else {
                buffer =
                        Arrays.copyOf(
                                buffer,
                                (int)
                                        Math.min(
                                                Math.max(needed + MIN_BYTES, 2L * filled),
                                                limitBytes));
            }
        }
    }
}
