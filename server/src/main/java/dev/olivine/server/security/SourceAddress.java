package dev.olivine.server.security;

import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;

/** Applies {@code bind-source-addr}, by which a firewall may know this server's connections. */
public final class SourceAddress {
    private SourceAddress() {}

    /** Binds a socket that is about to connect, if the settings name an address. */
    public static void bind(Socket socket, Settings settings) throws IOException {
        String source = settings.get(SettingCatalog.BIND_SOURCE_ADDR);
        if (!source.isEmpty()) {
            try {
                socket.bind(new InetSocketAddress(source, 0));
            } catch (IOException e) {
                throw new IOException(
                        "cannot connect from bind-source-addr " + source + ": " + e.getMessage(),
                        e);
            }
        }
    }
}
