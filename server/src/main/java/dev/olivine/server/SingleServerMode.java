package dev.olivine.server;

import dev.olivine.persistence.Persistence;
import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.log.EffectLog;
import dev.olivine.server.commands.info.InfoSection;
import dev.olivine.server.commands.info.PersistenceInfo;
import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
import dev.olivine.server.dispatch.api.RequestRoute;
import dev.olivine.server.telemetry.Readiness;
import dev.olivine.storage.keyspace.Keyspace;

import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.util.Map;
import java.util.function.Consumer;

/** A server that keeps all its data in its own log and dump, and may follow a primary. */
final class SingleServerMode implements ServerMode {
    /**
     * Less than this loads in a moment, and clients wait for it. So as with Valkey, a script that
     * starts a new server and waits only for its port never meets {@code -LOADING}.
     */
    private static final long LONG_LOAD_BYTES = 2 << 20;

    @Override
    public int databases(Settings settings) {
        return settings.get(SettingCatalog.DATABASES);
    }

    @Override
    public void prepare(Keyspace keyspace) {}

    @Override
    public Disk disk(Environment environment) {
        return environment.disk();
    }

    @Override
    public EffectLog log(Persistence persistence) {
        return persistence.log();
    }

    @Override
    public RequestRoute.@Nullable RouteFactory routes() {
        return null;
    }

    @Override
    public boolean answersWhileLoading(ServerAssembly parts) {
        try {
            return parts.persistence.hasDirectory()
                    && ServerAssembly.layout(parts.settings).storedBytes(parts.environment.disk())
                            >= LONG_LOAD_BYTES;
        } catch (IOException e) {
            return false; // The load is about to report this.
        }
    }

    @Override
    public void start(ServerAssembly parts, boolean hasSocket, Consumer<IOException> quit)
            throws IOException {
        try {
            parts.replication.start(hasSocket);
        } catch (IOException e) {
            parts.persistence.close(() -> false);
            throw e;
        }
    }

    @Override
    public Readiness readiness(ServerAssembly parts) {
        return switch (parts.engine.role().state()) {
            case LOADING -> Readiness.LOADING;
            case STALE -> parts.replication.isHalted() ? Readiness.HALTED : Readiness.STALE;
            case PRIMARY, REPLICA, REPLAYING -> Readiness.READY;
        };
    }

    @Override
    public Map<String, Object> replicationInfo(ServerAssembly parts) {
        return parts.replication.info();
    }

    @Override
    public InfoSection.Writer persistenceInfo(ServerAssembly parts) {
        return new PersistenceInfo(parts.persistence, parts.engine, parts.statistics);
    }

    @Override
    public boolean savesAtShutdown(ServerAssembly parts) {
        return parts.persistence.saves().areScheduled();
    }

    @Override
    public boolean savesToDump() {
        return true;
    }

    @Override
    public void leave(boolean save) {}

    @Override
    public void close() {}
}
