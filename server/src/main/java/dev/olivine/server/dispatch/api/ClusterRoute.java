package dev.olivine.server.dispatch.api;

import dev.olivine.protocol.Request;
import dev.olivine.server.engine.UnitOfWork;
import dev.olivine.server.session.ClientSession;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.keyspace.Database;

import org.jspecify.annotations.Nullable;

import java.util.List;

/**
 * Takes one client's requests to their groups, on a cluster's node. A group is stored as a database
 * of the {@linkplain Keyspace#partition partitioned} keyspace. A single server has no routes.
 */
public interface ClusterRoute {
    /** Makes a client's route. */
    interface Maker {
        ClusterRoute routeFor(ClientSession session, UnitOfWork work);
    }

    /** Finds a request's group, or throws where the client should go. No shard may be locked. */
    void direct(Command command, Request request);

    /**
     * As {@link UnitOfWork#begin}, once the group is sure to stay. If it throws, no shard is
     * locked.
     */
    @Nullable String begin(long shardSet);

    /** Takes the position that a request's unit ended at, and returns the one for its reply. */
    long finish(long position);

    /** Takes whether the script that starts must keep to one slot, rather than one group. */
    void beginScript(boolean oneSlot);

    /** Throws unless the running script may make a request. */
    void admitInScript(Command command, Request request);

    /**
     * Throws unless all that a pattern of SORT can name is in the slot of the key that it sorts.
     */
    void admitPattern(String option, Bytes pattern, Bytes source);

    /** The groups that a command on the whole database is about. Every shard must be locked. */
    List<Database> databases();
}
