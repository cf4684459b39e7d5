package dev.olivine.server;

import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;

import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Consumer;

/**
 * Works on the directory of a cluster's node, as {@link OfflineTools} does on a single server's.
 */
public final class OfflineNodeTools implements AutoCloseable {
    private final Settings settings;
    private final Environment environment;
    private final ClusterNode.NodeFactory module;
    private final Consumer<String> report;
    private final ServerThreads threads = new ServerThreads();

    /** Makes one that reports a line at a time. */
    public OfflineNodeTools(
            Settings settings,
            Environment environment,
            ClusterNode.NodeFactory module,
            Consumer<String> report) {
        this.settings = settings;
        this.environment = environment;
        this.module = module;
        this.report = report;
    }

    /** Loads every group. Returns whether all is well. */
    public boolean check(boolean repair) throws IOException {
        return read().check(repair);
    }

    /**
     * Writes all that the node has to a new directory, for a single server. Says if all was
     * readable.
     */
    public boolean restore(Path target) throws IOException {
        Path dump = target.resolve(settings.get(SettingCatalog.PERSISTENCE.dbFileName));
        return read().restore(dump, environment.clock().millis());
    }

    @Override
    public void close() {
        threads.join();
    }

    private ClusterNode.Directory read() throws IOException {
        ServerAssembly parts = ServerAssembly.offline(settings, environment, threads);
        return module.read(settings, environment.disk(), parts.clusterHost(_ -> {}), report);
    }
}
