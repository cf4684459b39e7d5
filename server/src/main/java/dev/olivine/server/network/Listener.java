package dev.olivine.server.network;

import dev.olivine.server.settings.BindAddress;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.net.BindException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** The listening sockets: one port, on each address that the server is bound to. */
public final class Listener implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Listener.class);
    private static final Duration PAUSE_AFTER_FAILURE = Duration.ofMillis(100);

    private final List<ServerSocket> sockets = new ArrayList<>();
    private final ExecutorService acceptors =
            Executors.newThreadPerTaskExecutor(Thread.ofVirtual().name("olivine-accept").factory());
    private final List<InetAddress> wanted;
    private int port;

    /** Binds, so that clients can connect. Nobody is served until {@link #accept}. */
    public Listener(List<BindAddress> addresses, int port, int backlog) throws IOException {
        this.port = port;
        this.wanted = resolve(addresses);
        // The JDK's wildcard takes both IPv4 and IPv6, so any other socket would collide with it.
        boolean wildcard = wanted.stream().anyMatch(InetAddress::isAnyLocalAddress);
        try {
            for (InetAddress address :
                    wildcard ? List.of(new InetSocketAddress(0).getAddress()) : wanted) {
                bind(address, backlog);
            }
        } catch (IOException e) {
            sockets.forEach(Sockets::close);
            throw e;
        }
    }

    public int port() {
        return port;
    }

    public void accept(Consumer<Socket> handler) {
        sockets.forEach(socket -> acceptors.execute(() -> accept(socket, handler)));
    }

    /** Returns when no more sockets will be handed over. */
    @Override
    public void close() {
        sockets.forEach(Sockets::close);
        acceptors.close();
    }

    private static List<InetAddress> resolve(List<BindAddress> addresses) throws IOException {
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
                    "Cannot listen on %s port %d: %s. Check the settings port and bind."
                            .formatted(address.getHostAddress(), port, e.getMessage()),
                    e);
        }
        port = socket.getLocalPort();
    }

    /** Whether the setting names an address. A wildcard stands for those of its own family. */
    static boolean covers(List<InetAddress> wanted, InetAddress local) {
        return wanted.stream()
                .anyMatch(
                        address ->
                                address.isAnyLocalAddress()
                                        ? (address instanceof Inet4Address)
                                                == (local instanceof Inet4Address)
                                        : address.equals(local));
    }

    private void accept(ServerSocket socket, Consumer<Socket> handler) {
        boolean failing = false;
        while (!socket.isClosed()) {
            try {
                Socket client = socket.accept();
                if (covers(wanted, client.getLocalAddress())) {
                    handler.accept(client);
                } else {
                    Sockets.close(client);
                }
                failing = false;
            } catch (IOException e) {
                if (!socket.isClosed()) {
                    if (!failing) {
                        LOG.warn("Cannot accept a client: {}", e.getMessage());
                    }
                    failing = true;
                    LockSupport.parkNanos(PAUSE_AFTER_FAILURE.toNanos());
                }
            }
        }
    }
}
