package dev.olivine.server.replication.replica;

import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
import dev.olivine.server.security.tls.TlsService;
import dev.olivine.server.session.ServerCounters;

import java.util.concurrent.ThreadFactory;

/**
 * What every link of one server works with.
 *
 * @param ownPort the plain TCP port that the server listens on, or 0
 */
public record LinkServices(
        Replica replica,
        Settings settings,
        TlsService tls,
        ServerCounters counters,
        int ownPort,
        ThreadFactory threads) {
    /** Returns the port on which others should reach this server. */
    int announcedPort() {
        int announced = settings.get(SettingCatalog.REPLICA.announcePort);
        int tlsPort = settings.get(SettingCatalog.TLS.port);
        if (announced != 0) {
            return announced;
        }
        return settings.get(SettingCatalog.TLS.replication) && tlsPort != 0 ? tlsPort : ownPort;
    }
}
