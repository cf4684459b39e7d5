package dev.olivine.server;

import dev.olivine.persistence.Persistence;
import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.log.EffectLog;
import dev.olivine.server.commands.info.InfoSection;
import dev.olivine.server.config.Settings;
import dev.olivine.server.dispatch.api.RequestRoute;
import dev.olivine.server.telemetry.Readiness;
import dev.olivine.storage.keyspace.Keyspace;

import org.jspecify.annotations.Nullable;

import java.io.Closeable;
import java.io.IOException;
import java.util.Map;
import java.util.function.Consumer;

/**
 * All that differs in how a server is made, started and stopped: {@link SingleServerMode} or {@link
 * ClusterMode}. {@link ServerAssembly} calls the methods up to {@link #routes}, and the rest work
 * on what it has made.
 */
interface ServerMode extends Closeable {
    /** Returns how many databases the keyspace has. */
    int databases(Settings settings);

    /** Sets up the keyspace, while it is still empty. */
    void prepare(Keyspace keyspace);

    /** Returns the disk for the append-only log and the dump. */
    Disk disk(Environment environment);

    /** Returns where writes are logged. */
    EffectLog log(Persistence persistence);

    /** Returns what finds a request's data, or null if all of it is on this server. */
    RequestRoute.@Nullable RouteFactory routes();

    /** Returns whether the start will take long enough that clients should be told so meanwhile. */
    boolean answersWhileLoading(ServerAssembly parts);

    /**
     * Begins to talk to other servers, once the directory has loaded.
     *
     * @param quit stops the server, which then fails for that reason
     */
    void start(ServerAssembly parts, boolean hasSocket, Consumer<IOException> quit)
            throws IOException;

    /** Returns whether a server that has loaded should be sent clients. */
    Readiness readiness(ServerAssembly parts);

    Map<String, Object> replicationInfo(ServerAssembly parts);

    InfoSection.Writer persistenceInfo(ServerAssembly parts);

    /** Returns whether the settings ask for a save at a stop that does not say. */
    boolean savesAtShutdown(ServerAssembly parts);

    /** Returns whether that save is a dump. If not, {@link #leave} makes it. */
    boolean savesToDump();

    /** Comes first in an orderly stop, while clients can still be answered. */
    void leave(boolean save);
}
