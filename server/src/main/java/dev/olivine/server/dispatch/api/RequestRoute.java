package dev.olivine.server.dispatch.api;

import dev.olivine.protocol.Request;
import dev.olivine.protocol.RequestReader;
import dev.olivine.server.engine.UnitOfWork;
import dev.olivine.server.session.ClientSession;
import dev.olivine.server.session.Transaction;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.keyspace.Database;

import org.jspecify.annotations.Nullable;

import java.util.List;

/**
 * Takes one client's requests to their data. It is chosen once, as the client connects, by where
 * the server keeps that: in memory, partly on disk, or in the groups of a cluster. A group is
 * stored as a database of the {@linkplain Keyspace#partition partitioned} keyspace. The default
 * methods are those of a single server.
 */
public interface RequestRoute {
    /** How many hash slots a cluster has. */
    int SLOTS = 16_384;

    /** Makes a client's route. */
    interface RouteFactory {
        RequestRoute routeFor(ClientSession session, UnitOfWork work);
    }

    default boolean isClustered() {
        return false;
    }

    /** Returns the slot of the latest request's keys, or a negative number if it has none. */
    default int slot() {
        return -1;
    }

    /** Returns whether this server has the keys of a slot. */
    default boolean keepsSlot(int slot) {
        return true;
    }

    /** Finds a request's group, or throws where the client should go. No shard may be locked. */
    default void direct(Command command, Request request) {}

    /**
     * Does {@link UnitOfWork#begin}, once the request's data is at hand. If it throws, no shard is
     * locked.
     *
     * @param transaction the one that the request runs, if it is EXEC
     */
    @Nullable String begin(
            Command command, Request request, long shardSet, @Nullable Transaction transaction);

    /**
     * Takes the log position at which a request's unit ended, and returns the one for its reply.
     */
    default long finish(long position) {
        return position;
    }

    /** Tells where to see the requests that wait behind the one being run. */
    default void lookAheadIn(RequestReader pipeline) {}

    /** Comes after each request, whether or not it began a unit. */
    default void endRequest() {}

    /** Takes whether the script that starts must keep to one slot, rather than one group. */
    default void beginScript(boolean oneSlot) {}

    /** Throws unless the running script may make a request. */
    default void admitInScript(Command command, Request request) {}

    /**
     * Throws unless all that a pattern of SORT can name is in the slot of the key that it sorts.
     */
    default void admitPattern(String option, Bytes pattern, Bytes source) {}

    /** See {@link Call#databases}. */
    List<Database> databases();
}
