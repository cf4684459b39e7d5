package dev.olivine;

import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.disk.NoDisk;
import dev.olivine.server.Environment;
import dev.olivine.server.Server;
import dev.olivine.server.commands.admin.LiveSettings;
import dev.olivine.server.config.Setting;
import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
import dev.olivine.server.config.file.NamedValues;
import dev.olivine.server.config.value.SettingsException;
import dev.olivine.server.dispatch.extension.ServiceExtension;
import dev.olivine.server.engine.memory.HeapPlan;
import dev.olivine.storage.ModuleTypes;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.security.SecureRandom;
import java.time.InstantSource;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Validates the settings of an {@link Olivine.Builder}, and opens a server with them. */
final class ServerOpener implements EmbeddedServer.Opener {
    private static final Logger LOG = LoggerFactory.getLogger(ServerOpener.class);
    private static final String DAEMON_ONLY =
            "is for the daemon only; a library leaves the process and its logging (SLF4J) to you";
    private static final String PLACE = "Olivine.Builder";

    private final Settings settings;
    private final boolean listens;
    private final InstantSource clock;
    private final Disk disk;
    private final ModuleTypes moduleTypes;
    private final List<ServiceExtension> services;

    /**
     * Checks the settings.
     *
     * @param given values by their names in lower case
     * @throws IllegalArgumentException if they cannot be honoured
     */
    ServerOpener(
            Map<String, String> given,
            InstantSource clock,
            Disk disk,
            ModuleTypes moduleTypes,
            List<ServiceExtension> services) {
        this.services = List.copyOf(services);
        this.moduleTypes = moduleTypes;
        boolean hasDirectory = given.containsKey(SettingCatalog.PERSISTENCE.dir.name());
        this.settings = parse(given, hasDirectory);
        this.listens =
                given.containsKey(SettingCatalog.PORT.name()) || settings.hasTlsPortOrUnixSocket();
        this.clock = clock;
        this.disk = hasDirectory ? disk : new NoDisk();
        for (Setting<?> setting :
                List.of(
                        SettingCatalog.LOGGING.level,
                        SettingCatalog.LOGGING.file,
                        SettingCatalog.PIDFILE)) {
            if (given.containsKey(setting.name())) {
                throw refusal(setting, DAEMON_ONLY);
            }
        }
        for (Setting<?> setting : SettingCatalog.DAEMON.switches()) {
            if (!settings.get(setting).equals(setting.defaultValue)) {
                throw refusal(setting, DAEMON_ONLY);
            }
        }
        if (!settings.renames().isEmpty()) {
            throw new IllegalArgumentException(
                    PLACE
                            + ": 'rename-command' is for the daemon only; this API calls commands"
                            + " by their names");
        }
        if (settings.get(SettingCatalog.CLUSTER.enabled)) {
            throw refusal(SettingCatalog.CLUSTER.enabled, "is for the daemon only");
        }
        Setting<?> needsDirectory = hasDirectory ? null : LiveSettings.needingDirectory(settings);
        if (needsDirectory != null) {
            throw refusal(needsDirectory, "needs a data directory; give one with directory(path)");
        }
    }

    @Override
    public Server open() throws IOException {
        Environment environment =
                new Environment(
                        clock,
                        new SecureRandom(),
                        disk,
                        Runtime.getRuntime().maxMemory(),
                        false,
                        moduleTypes,
                        services);
        HeapPlan heap = environment.planHeap(settings);
        if (heap.dataBytes() < settings.get(SettingCatalog.MAXMEMORY)) {
            LOG.warn(
                    "The Java heap holds only {} MB of data. That is the limit, not maxmemory",
                    heap.dataBytes() >> 20);
        }
        if (!settings.ignored().isEmpty()) {
            LOG.info(
                    "These settings have no effect in Olivine: {}",
                    String.join(", ", settings.ignored()));
        }

        Consumer<Server> restrict =
                server -> {
                    server.forbidChange(SettingCatalog.LOGGING.level, DAEMON_ONLY);
                    SettingCatalog.DAEMON
                            .switches()
                            .forEach(setting -> server.forbidChange(setting, DAEMON_ONLY));
                };
        if (listens) {
            return Server.open(settings, environment, null, restrict);
        }
        Server server = Server.openWithoutSocket(settings, environment);
        restrict.accept(server);
        return server;
    }

    private static Settings parse(Map<String, String> given, boolean hasDirectory) {
        Map<String, String> values = new LinkedHashMap<>(given);
        values.putIfAbsent(SettingCatalog.PORT.name(), "0");
        if (!hasDirectory) {
            values.putIfAbsent(SettingCatalog.PERSISTENCE.appendOnly.name(), "no");
            values.putIfAbsent(SettingCatalog.PERSISTENCE.save.name(), "");
        }
        try {
            return NamedValues.parse(PLACE, values);
        } catch (SettingsException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
    }

    private static IllegalArgumentException refusal(Setting<?> setting, String reason) {
        return new IllegalArgumentException(PLACE + ": '" + setting.name() + "' " + reason);
    }
}
