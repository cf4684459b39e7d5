package dev.olivine.server.dispatch.api;

import dev.olivine.server.session.Reply;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.keyspace.Database;
import dev.olivine.storage.value.CollectionValue;
import dev.olivine.storage.value.Entry;

import org.jspecify.annotations.Nullable;

import java.util.List;

/**
 * What the body of a command on data sees: its arguments, its database and its reply.
 *
 * <p>The shards of the keys that the command declared are locked. If it changes a key, the request
 * goes to the log as it came, unless the body says otherwise through {@link #effects}. It must do
 * so whenever the request would do something else on another day.
 */
public interface Call extends Arguments {
    Reply reply();

    /** Returns the client's selected database. */
    Database db();

    /** Returns a database whose number {@link #nextDatabase} has read. */
    Database db(int index);

    /**
     * Returns the selected database, or on a cluster's node, the groups that make it up. Every
     * shard must be locked.
     */
    List<Database> databases();

    /** Returns the time in Unix milliseconds, which stands still while the command runs. */
    long now();

    /** Returns whether a key that is given this deadline should be deleted instead. */
    boolean hasPassed(long deadline);

    /** Returns whether the command comes from a log or a primary, and not from a client. */
    boolean isReplaying();

    /** Returns a number's text, to be stored at once. It is good only until the next such call. */
    Bytes digitsOf(long number);

    EffectRecorder effects();

    MemoryBudget memory();

    /** Throws unless a collection could take so many more elements, which the request holds. */
    default void requireRoom(CollectionValue collection, int elements) {
        collection.requireRoom(elements, request().size());
    }

    EventNames events();

    /**
     * Makes a blocking request's attempt. If that finds nothing, the client waits once the body
     * ends.
     *
     * @return false if it found nothing and may not wait, as inside MULTI. The body must then
     *     reply.
     */
    boolean tryOrBlock(BlockingRequest wanted);

    /** Replies with a value that is about to change, and throws if the reply cannot hold it. */
    default void replyBeforeChange(@Nullable Entry entry) {
        reply().valueOrNil(entry);
        memory().requireReplyFits();
    }

    /** Gives a key a deadline, or none. Returns false if there is no such key. */
    default boolean setDeadline(Key key, long deadline) {
        memory().require(db().editCost(key));
        return db().setDeadline(key, deadline);
    }
}
