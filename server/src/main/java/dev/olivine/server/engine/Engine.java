package dev.olivine.server.engine;

import dev.olivine.persistence.log.Log;
import dev.olivine.persistence.log.StoredValues;
import dev.olivine.server.feed.Feed;
import dev.olivine.server.memory.DataLimit;
import dev.olivine.server.pubsub.Channels;
import dev.olivine.server.settings.EventClasses;
import dev.olivine.storage.Expiry;
import dev.olivine.storage.Key;
import dev.olivine.storage.Keyspace;

import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * A keyspace, and the rules under which units change it.
 *
 * @param expiry what units do with due keys while the log takes writes
 * @param abort ends the server, when the keyspace may hold a change that the log does not
 */
public record Engine(
        Keyspace keyspace,
        Log log,
        StoredValues values,
        Feed feed,
        Channels channels,
        Supplier<EventClasses> eventClasses,
        DataLimit limit,
        Evictor evictor,
        Expiry expiry,
        Losses losses,
        Consumer<Throwable> abort) {
    /** Hears, under its shard's lock, of each key that expires or is evicted. */
    public interface Losses {
        void lose(int database, Key key);
    }
}
