package dev.olivine.server.commands.info;

import dev.olivine.server.commands.connection.ConnectionCommands;
import dev.olivine.server.commands.keys.ObjectCommands;
import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
import dev.olivine.server.engine.ExpiryPruner;
import dev.olivine.storage.keyspace.LockedKeyspace;

import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.Objects;

/** Writes INFO's Server section. */
public final class ServerInfo implements InfoSection.Writer {
    private static final String OS_NAME = System.getProperty("os.name");
    private static final String SYSTEM =
            String.join(
                    " ", OS_NAME, System.getProperty("os.version"), System.getProperty("os.arch"));
    private static final String JAVA_VERSION = Runtime.version().toString();
    private static final String EXECUTABLE =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();

    /** What the JDK uses to learn that a virtual thread's socket is ready. */
    private static final String POLLER =
            OS_NAME.startsWith("Linux")
                    ? "epoll"
                    : OS_NAME.startsWith("Windows") ? "wepoll" : "kqueue";

    private static final long HZ = 1000 / ExpiryPruner.PERIOD.toMillis();

    private final String runId;
    private final int port;
    private final InstantSource clock;
    private final Settings settings;
    private final long startedMillis;

    /**
     * Describes a server that starts now.
     *
     * @param port the plain TCP port, or 0 if there is none
     */
    public ServerInfo(String runId, int port, InstantSource clock, Settings settings) {
        this.runId = runId;
        this.port = port;
        this.clock = clock;
        this.settings = settings;
        this.startedMillis = clock.millis();
    }

    @Override
    public void write(InfoSection section, LockedKeyspace locked) {
        long uptimeSeconds = (locked.now() - startedMillis) / 1000;
        // The zeros are what Redis reports when it was built without git or without GCC.
        section.field("redis_version", ConnectionCommands.REDIS_VERSION)
                .field("olivine_version", BuildVersion.OLIVINE)
                .field("redis_git_sha1", "00000000")
                .field("redis_git_dirty", 0)
                .field(
                        "redis_mode",
                        settings.get(SettingCatalog.CLUSTER.enabled) ? "cluster" : "standalone")
                .field("os", SYSTEM)
                .field("arch_bits", System.getProperty("sun.arch.data.model"))
                .field("monotonic_clock", "System.nanoTime")
                .field("multiplexing_api", POLLER)
                .field("gcc_version", "0.0.0")
                .field("java_version", JAVA_VERSION)
                .field("process_id", ProcessHandle.current().pid())
                .field(
                        "process_supervised",
                        SettingCatalog.DAEMON.notifySocket(settings).isEmpty() ? "no" : "systemd")
                .field("run_id", runId)
                .field("tcp_port", port)
                .field(
                        "server_time_usec",
                        ChronoUnit.MICROS.between(Instant.EPOCH, clock.instant()))
                .field("uptime_in_seconds", uptimeSeconds)
                .field("uptime_in_days", uptimeSeconds / 86_400)
                .field("hz", HZ)
                .field("configured_hz", Objects.requireNonNullElse(settings.showIgnored("hz"), HZ))
                .field("lru_clock", ObjectCommands.lruClock(locked.now() / 1000))
                .field("executable", EXECUTABLE)
                .field("config_file", Objects.toString(settings.file(), ""))
                .field("io_threads_active", 0)
                .field("availability_zone", settings.get(SettingCatalog.AVAILABILITY_ZONE));
        addListeners(section);
    }

    /** Each kind of listener has its own number, as in Valkey. */
    private void addListeners(InfoSection section) {
        String binds = ",bind=" + settings.show(SettingCatalog.BIND).replace(" ", ",bind=");
        if (port != 0) {
            section.field("listener0", "name=tcp" + binds + ",port=" + port);
        }
        if (!settings.get(SettingCatalog.UNIXSOCKET).isEmpty()) {
            section.field(
                    "listener1", "name=unix,bind=" + settings.path(SettingCatalog.UNIXSOCKET));
        }
        int tlsPort = settings.get(SettingCatalog.TLS.port);
        if (tlsPort != 0) {
            section.field("listener2", "name=tls" + binds + ",port=" + tlsPort);
        }
    }
}
