package dev.olivine.server.daemon;

import static dev.olivine.server.config.SettingCatalog.CLUSTER;

import dev.olivine.persistence.disk.DataException;
import dev.olivine.server.ClusterNode;
import dev.olivine.server.Environment;
import dev.olivine.server.config.ClusterSettings;
import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;

import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ServiceLoader;

/**
 * Loads the module {@code cluster} from its jar, which lies beside the daemon's. It is not on the
 * class path, so a single server never opens it.
 */
final class ClusterModule {
    private static final String JAR = "olivine-cluster.jar";

    private ClusterModule() {}

    /** Returns the cluster node that the settings ask for, or null for a single server. */
    static @Nullable ClusterNode nodeFor(Settings settings, Environment environment)
            throws IOException {
        if (settings.get(CLUSTER.enabled)) {
            return load().create(settings, environment);
        } else if (isNodeDirectory(settings)) {
            throw new DataException(
                    settings.get(SettingCatalog.PERSISTENCE.dir)
                            + " belongs to a node of a cluster. Start it with cluster-enabled yes,"
                            + " or give its data to a single server with olivine restore.");
        }
        return null;
    }

    static ClusterNode.NodeFactory load() throws IOException {
        Path jar = ownJar().resolveSibling(JAR);
        if (!Files.exists(jar)) {
            throw new DataException("A cluster needs " + jar + ", which is missing.");
        }
        ClassLoader loader =
                new URLClassLoader(
                        new URL[] {jar.toUri().toURL()}, ClusterModule.class.getClassLoader());
        // Ratis loads classes through the context class loader, which later threads inherit.
        Thread.currentThread().setContextClassLoader(loader);
        return ServiceLoader.load(ClusterNode.NodeFactory.class, loader).findFirst().orElseThrow();
    }

    static boolean isNodeDirectory(Settings settings) {
        return Files.exists(
                settings.get(SettingCatalog.PERSISTENCE.dir)
                        .resolve(ClusterSettings.DIRECTORY, "node"));
    }

    static Path ownJar() throws IOException {
        try {
            return Path.of(
                    ClusterModule.class
                            .getProtectionDomain()
                            .getCodeSource()
                            .getLocation()
                            .toURI());
        } catch (URISyntaxException e) {
            throw new IOException(e);
        }
    }
}
