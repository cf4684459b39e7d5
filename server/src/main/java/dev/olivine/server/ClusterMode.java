package dev.olivine.server;

import dev.olivine.persistence.Persistence;
import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.disk.NoDisk;
import dev.olivine.persistence.log.EffectLog;
import dev.olivine.server.commands.info.InfoSection;
import dev.olivine.server.config.ClusterSettings;
import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
import dev.olivine.server.dispatch.api.RequestRoute;
import dev.olivine.server.telemetry.Readiness;
import dev.olivine.storage.keyspace.Keyspace;

import java.io.IOException;
import java.util.Map;
import java.util.function.Consumer;

/**
 * A node of a cluster. Each group has a database of the keyspace, and the groups' logs and
 * snapshots take the place of the append-only log and the dump.
 */
record ClusterMode(ClusterNode node) implements ServerMode {
    @Override
    public int databases(Settings settings) {
        return ClusterSettings.MAX_GROUPS;
    }

    @Override
    public void prepare(Keyspace keyspace) {
        keyspace.partition();
    }

    @Override
    public Disk disk(Environment environment) {
        return new NoDisk();
    }

    @Override
    public EffectLog log(Persistence persistence) {
        return node.log();
    }

    @Override
    public RequestRoute.RouteFactory routes() {
        return node;
    }

    /** A node's commands get their meaning only as it opens, so its clients wait for that. */
    @Override
    public boolean answersWhileLoading(ServerAssembly parts) {
        return false;
    }

    @Override
    public void start(ServerAssembly parts, boolean hasSocket, Consumer<IOException> quit)
            throws IOException {
        node.open(parts.clusterHost(quit));
    }

    @Override
    public Readiness readiness(ServerAssembly parts) {
        return node.servesCurrentData() ? Readiness.READY : Readiness.CLUSTERDOWN;
    }

    @Override
    public Map<String, Object> replicationInfo(ServerAssembly parts) {
        return node.replicationInfo();
    }

    @Override
    public InfoSection.Writer persistenceInfo(ServerAssembly parts) {
        return (section, _) -> node.persistenceInfo().forEach(section::field);
    }

    @Override
    public boolean savesAtShutdown(ServerAssembly parts) {
        return parts.settings.isExplicit(SettingCatalog.PERSISTENCE.save)
                && !parts.settings.get(SettingCatalog.PERSISTENCE.save).isEmpty();
    }

    @Override
    public boolean savesToDump() {
        return false;
    }

    @Override
    public void leave(boolean save) {
        node.leave(save);
    }

    @Override
    public void close() throws IOException {
        node.close();
    }
}
