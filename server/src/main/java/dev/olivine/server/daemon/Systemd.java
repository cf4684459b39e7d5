package dev.olivine.server.daemon;

import dev.olivine.server.config.DaemonSettings.Supervisor;
import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;

/**
 * Tells systemd of the server's state, by the protocol of {@code sd_notify}, if {@code supervised}
 * asks for that.
 */
final class Systemd {
    private static final Logger LOG = LoggerFactory.getLogger(Systemd.class);

    private final Supervisor wanted;
    private final String socket;

    Systemd(Settings settings) {
        wanted = settings.get(SettingCatalog.DAEMON.supervised);
        socket = SettingCatalog.DAEMON.notifySocket(settings);
    }

    boolean supervises() {
        return !socket.isEmpty();
    }

    void loading() {
        if (wanted == Supervisor.SYSTEMD && socket.isEmpty()) {
            LOG.warn(
                    "supervised is systemd, but NOTIFY_SOCKET is not set. The unit needs"
                            + " Type=notify");
        }
        send("STATUS=Loading the data\n");
    }

    void ready() {
        send("STATUS=Ready to accept connections\nREADY=1\n");
    }

    void stopping() {
        send("STATUS=Stopping\nSTOPPING=1\n");
    }

    private void send(String state) {
        if (supervises()) {
            try {
                SystemCalls.sendDatagram(socket, state);
            } catch (IOException e) {
                LOG.warn("Cannot notify systemd at {}: {}", socket, e.getMessage());
            }
        }
    }
}
