package dev.olivine.server;

import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.log.EffectLog;
import dev.olivine.server.config.Settings;
import dev.olivine.server.dispatch.api.CommandTable;
import dev.olivine.server.dispatch.api.RequestRoute;
import dev.olivine.server.dispatch.runner.EffectApplier;
import dev.olivine.server.engine.Engine;
import dev.olivine.server.engine.blocking.BlockedClients;
import dev.olivine.server.engine.memory.HeapPlan;
import dev.olivine.server.events.pubsub.ChannelRegistry;
import dev.olivine.server.security.acl.Users;
import dev.olivine.server.security.tls.TlsService;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * What makes a server a node of a cluster. Its only implementation is in the module {@code
 * cluster}, which the daemon loads if it is asked to be one.
 */
public interface ClusterNode extends RequestRoute.RouteFactory, Closeable {
    /** What a node logs whenever it comes to know a leader for every slot. */
    String SERVING = "The cluster serves every slot";

    /** The service that the module provides. */
    interface NodeFactory {
        /** Checks the settings against the data directory, and takes that over. */
        ClusterNode create(Settings settings, Environment environment) throws IOException;

        /** Reads a node's directory, with a host that serves nobody and is empty. */
        Directory read(Settings settings, Disk disk, Host host, Consumer<String> report)
                throws IOException;
    }

    /** A node's directory, for the tools. */
    interface Directory {
        /** Loads every group, after cutting off any damage if asked to. Says if all is well. */
        boolean check(boolean repair) throws IOException;

        /**
         * Writes every group's keys and the libraries as one RDB file, in a new directory. Returns
         * false if damage has kept some of them out.
         */
        boolean restore(Path dump, long nowMillis) throws IOException;
    }

    /**
     * The parts of the server that a node works with.
     *
     * @param follower the engine for what leaders have decided: its units log, expire and refuse
     *     nothing
     * @param appliers makes appliers on that engine
     * @param quit stops the server, which then fails for that reason
     */
    record Host(
            Engine engine,
            Engine follower,
            Supplier<EffectApplier> appliers,
            CommandTable table,
            BlockedClients blockedClients,
            ChannelRegistry channels,
            Users users,
            HeapPlan heap,
            TlsService tls,
            Consumer<IOException> quit) {}

    /** Returns the logs of the groups that it leads, as one log. */
    EffectLog log();

    /**
     * Gives commands their meaning in a cluster, loads its groups, and begins to talk to the other
     * nodes.
     */
    void open(Host host) throws IOException;

    /**
     * Returns whether this node has caught up in every group that it keeps, and is in touch with
     * their leaders. It takes no lock, and may be called before {@link #open}.
     */
    boolean servesCurrentData();

    /** Returns the fields of INFO replication. */
    Map<String, Object> replicationInfo();

    /** Returns the fields of INFO persistence, in which the groups' logs count as the AOF. */
    Map<String, Object> persistenceInfo();

    /**
     * Writes its groups' snapshots if asked to. Then hands those that it leads to other nodes,
     * while its clients can still be told.
     */
    void leave(boolean save);
}
