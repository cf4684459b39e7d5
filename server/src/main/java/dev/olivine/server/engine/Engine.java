package dev.olivine.server.engine;

import dev.olivine.persistence.log.Log;
import dev.olivine.persistence.log.StoredValues;
import dev.olivine.server.feed.Feed;
import dev.olivine.server.memory.DataLimit;
import dev.olivine.server.pubsub.Channels;
import dev.olivine.storage.Expiry;
import dev.olivine.storage.Keyspace;

import java.util.function.Consumer;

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
        DataLimit limit,
        Expiry expiry,
        Consumer<Throwable> abort) {}
