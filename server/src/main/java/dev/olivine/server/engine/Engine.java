package dev.olivine.server.engine;

import dev.olivine.persistence.log.Log;
import dev.olivine.persistence.log.StoredValues;
import dev.olivine.server.feed.Feed;
import dev.olivine.server.memory.DataLimit;
import dev.olivine.server.pubsub.Channels;
import dev.olivine.server.settings.EventClasses;
import dev.olivine.server.tracking.Tracking;
import dev.olivine.storage.Key;
import dev.olivine.storage.Keyspace;

import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * A keyspace, and the rules under which units change it.
 *
 * @param abort ends the server, when the keyspace may hold a change that the log does not
 */
public record Engine(
        Keyspace keyspace,
        Log log,
        StoredValues values,
        Feed feed,
        Channels channels,
        Tracking tracking,
        Supplier<EventClasses> eventClasses,
        DataLimit limit,
        Evictor evictor,
        Role role,
        Pause pause,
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
                Log.NONE,
                values,
                feed,
                new Channels(Log.NONE),
                tracking,
                () -> EventClasses.NONE,
                new DataLimit(keyspace, () -> 0, boundless, boundless, boundless),
                new Evictor(Evictor.NEVER),
                new Role(Role.Standing.REPEATER),
                new Pause(),
                losses,
                abort);
    }

    /** The same keyspace, for units that stand otherwise to it. They evict nothing. */
    public Engine under(Role role, DataLimit limit) {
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
