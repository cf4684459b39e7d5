package dev.olivine.server.engine;

import dev.olivine.persistence.log.EffectLog;
import dev.olivine.persistence.log.StoredValues;
import dev.olivine.server.config.EventClasses;
import dev.olivine.server.engine.memory.DataLimit;
import dev.olivine.server.events.feed.ChangeFeed;
import dev.olivine.server.events.pubsub.ChannelRegistry;
import dev.olivine.server.events.tracking.TrackingTable;
import dev.olivine.storage.Key;
import dev.olivine.storage.keyspace.Keyspace;

import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * A keyspace, and the rules under which units change it.
 *
 * @param abort ends the server, when the keyspace may hold a change that the log does not
 */
public record Engine(
        Keyspace keyspace,
        EffectLog log,
        StoredValues values,
        ChangeFeed feed,
        ChannelRegistry channels,
        TrackingTable tracking,
        Supplier<EventClasses> eventClasses,
        DataLimit limit,
        Evictor evictor,
        ReplicationRole role,
        ClientPause pause,
        Losses losses,
        Consumer<Throwable> abort) {
    /** Hears, under its shard's lock, of each key that expires or is evicted. */
    public interface Losses {
        void lose(int database, Key key);
    }

    /**
     * The same keyspace, for units that repeat what a cluster's leader has logged. Caches hear of
     * their changes, but keyspace events come from the leader alone.
     */
    public Engine forFollower() {
        long boundless = Long.MAX_VALUE / 4;
        return new Engine(
                keyspace,
                EffectLog.NONE,
                values,
                feed,
                new ChannelRegistry(EffectLog.NONE),
                tracking,
                () -> EventClasses.NONE,
                new DataLimit(keyspace, () -> 0, boundless, boundless, boundless),
                new Evictor(Evictor.NEVER),
                new ReplicationRole(ReplicationRole.State.REPLAYING),
                new ClientPause(),
                losses,
                abort);
    }

    /** The same keyspace, for units that stand otherwise to it. They evict nothing. */
    public Engine under(ReplicationRole role, DataLimit limit) {
        return new Engine(
                keyspace,
                log,
                values,
                feed,
                channels,
                tracking,
                eventClasses,
                limit,
                new Evictor(Evictor.NEVER),
                role,
                pause,
                losses,
                abort);
    }
}
