package dev.olivine.server.frontend.network;

import dev.olivine.server.config.Setting;
import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
import dev.olivine.server.config.value.BindAddress;

import java.io.Closeable;
import java.io.IOException;
import java.net.BindException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.List;

/** One TCP port, on each address that the server is bound to. */
public final class TcpListener implements Closeable {
    private final List<ServerSocket> sockets = new ArrayList<>();
    private final List<InetAddress> wanted;
    private final Setting<Integer> setting;
    private int port;

    /** Binds the port that is {@code offset} above the value of {@code setting}. */
    public TcpListener(Settings settings, Setting<Integer> setting, int offset) throws IOException {
        this.setting = setting;
        this.port = settings.get(setting) + offset;
        this.wanted = resolve(settings.get(SettingCatalog.BIND));
        // The JDK's wildcard takes both IPv4 and IPv6, so any other socket would collide with it.
        boolean wildcard = wanted.stream().anyMatch(InetAddress::isAnyLocalAddress);
        try {
            for (InetAddress address :
                    wildcard ? List.of(new InetSocketAddress(0).getAddress()) : wanted) {
                bind(address, settings.get(SettingCatalog.TCP_BACKLOG));
            }
        } catch (IOException e) {
            close();
            throw e;
        }
    }

    int port() {
        return port;
    }

    public List<ServerSocket> sockets() {
        return sockets;
    }

    public boolean serves(Socket client) {
        return covers(wanted, client.getLocalAddress());
    }

    @Override
    public void close() {
        sockets.forEach(Sockets::close);
    }

    /** Resolves the value of {@code bind}, skipping optional addresses that this machine lacks. */
    public static List<InetAddress> resolve(List<BindAddress> addresses) throws IOException {
        List<InetAddress> resolved = new ArrayList<>();
        for (BindAddress wanted : addresses) {
            InetAddress address = lookUp(wanted.host());
            if (address.isAnyLocalAddress()
                    || !wanted.optional()
                    || NetworkInterface.getByInetAddress(address) != null) {
                resolved.add(address);
            }
        }
        if (resolved.isEmpty()) {
            throw new BindException("this machine has none of the addresses in the setting bind");
        }
        return resolved.stream().distinct().toList();
    }

    private static InetAddress lookUp(String host) throws IOException {
        try {
            return InetAddress.getByName(
                    host.equals("*") ? "0.0.0.0" : host.equals("::*") ? "::" : host);
        } catch (UnknownHostException e) {
            throw new IOException("Cannot resolve " + host + ". Check the setting bind.", e);
        }
    }

    private void bind(InetAddress address, int backlog) throws IOException {
        ServerSocket socket = new ServerSocket();
        sockets.add(socket);
        try {
            socket.setReuseAddress(true);
            socket.bind(new InetSocketAddress(address, port), backlog);
        } catch (IOException e) {
            throw new IOException(
                    "Cannot listen on %s port %d: %s. Check the settings %s and bind."
                            .formatted(address.getHostAddress(), port, e.getMessage(), setting),
                    e);
        }
        port = socket.getLocalPort();
    }

    /**
     * Whether {@code local} is one of the wanted addresses. A wildcard covers only its own family,
     * IPv4 or IPv6.
     */
    public static boolean covers(List<InetAddress> wanted, InetAddress local) {
        return wanted.stream()
                .anyMatch(
                        address ->
                                address.isAnyLocalAddress()
                                        ? (address instanceof Inet4Address)
                                                == (local instanceof Inet4Address)
                                        : address.equals(local));
    }
}
