package dev.olivine.server.daemon;

import dev.olivine.persistence.disk.DataException;
import dev.olivine.server.ClusterNode;
import dev.olivine.server.Environment;
import dev.olivine.server.Server;
import dev.olivine.server.commands.info.BuildVersion;
import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
import dev.olivine.storage.UserData;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Runs one server until SHUTDOWN, SIGTERM or SIGINT. */
final class Daemon {
    private static final Logger LOG = LoggerFactory.getLogger(Daemon.class);

    private final Settings settings;
    private final Systemd systemd;
    private final Signals signals;
    private volatile @Nullable Server running;

    Daemon(Settings settings, Systemd systemd) {
        this.systemd = systemd;
        this.settings = settings;
        this.signals = new Signals(settings, () -> running);
    }

    /** Returns once the data is safe and the server has stopped. */
    void run() throws IOException {
        // The JDK's HTTP server can be given limits only through system properties.
        System.getProperties().putIfAbsent("jdk.httpserver.maxConnections", "128");
        System.getProperties().putIfAbsent("sun.net.httpserver.maxReqTime", "10");
        System.getProperties().putIfAbsent("sun.net.httpserver.maxRspTime", "60");
        signals.install();
        LOG.info(
                "Olivine {} is starting on {}",
                BuildVersion.OLIVINE,
                settings.get(SettingCatalog.PERSISTENCE.dir));
        if (!settings.ignored().isEmpty()) {
            LOG.info(
                    "These settings have no effect in Olivine: {}",
                    String.join(", ", settings.ignored()));
        }
        warnOfLoopback();
        OomScore oomScore = new OomScore(settings, OomScore.OWN_FILE);
        oomScore.update();
        systemd.loading();
        Environment environment = Environment.system();
        ClusterNode node = ClusterModule.nodeFor(settings, environment);
        try (Server server = Server.open(settings, environment, node, this::watch)) {
            running = server;
            server.serve();
            server.everyTick(oomScore::update);
            if (server.memoryLimit() < settings.get(SettingCatalog.MAXMEMORY)) {
                LOG.warn(
                        "The Java heap holds only {} MB of data. That is the limit, not maxmemory",
                        server.memoryLimit() >> 20);
            }
            updatePidFile(true);
            LOG.info(
                    "Ready to accept connections on {}, for up to {} MB of data",
                    server.describeAddresses(),
                    server.memoryLimit() >> 20);
            systemd.ready();
            if (BackgroundProcess.isThisOne()) {
                BackgroundProcess.detach();
            }
            server.awaitStopRequest();
            systemd.stopping();
            updatePidFile(false);
        } catch (IOException e) {
            if (!settings.get(SettingCatalog.LOGGING.file).isEmpty()) {
                LOG.error("{}", UserData.in(DataException.describe(e)));
            }
            throw e;
        }
        LOG.info("Stopped");
    }

    private void watch(Server starting) {
        HeapTrimmer.start(starting::heldBytes);
        starting.addSettingsListener(signals);
        starting.onStopRequest(
                () -> {
                    if (running == null && !starting.hasFailed()) {
                        // As with a signal, a start is safe to interrupt at any step.
                        LOG.info("Shutting down before the data has loaded");
                        Runtime.getRuntime().halt(0);
                    }
                });
    }

    /** Whoever turns protected mode off expects clients from other machines. */
    private void warnOfLoopback() {
        if (!settings.isExplicit(SettingCatalog.BIND)
                && !settings.get(SettingCatalog.PROTECTED_MODE)) {
            LOG.warn(
                    "bind is not set, so only this machine can connect. To listen on every address,"
                            + " as Redis would, set it to * -::*");
        }
    }

    /** Writes or deletes the pid file. As in Redis, a failure is only logged. */
    private void updatePidFile(boolean exists) {
        if (settings.get(SettingCatalog.PIDFILE).isEmpty()) {
            return;
        }
        Path file = settings.path(SettingCatalog.PIDFILE);
        try {
            if (exists) {
                Files.writeString(file, ProcessHandle.current().pid() + "\n");
            } else {
                Files.deleteIfExists(file);
            }
        } catch (IOException e) {
            LOG.warn("Cannot update the pid file: {}", DataException.describe(e));
        }
    }
}
