package dev.olivine.server.frontend.network;

import dev.olivine.server.config.Setting;
import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
import dev.olivine.server.security.tls.TlsService;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.Closeable;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** The listening sockets that the settings ask for: a plain port, a TLS port and a Unix socket. */
public final class Listeners implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Listeners.class);
    private static final Duration PAUSE_AFTER_FAILURE = Duration.ofMillis(100);

    /** Waits for the next client. It returns null for one that must not be served. */
    private interface Acceptor {
        @Nullable ClientSocket accept() throws IOException;
    }

    private interface SocketWrapper {
        ClientSocket of(Socket socket) throws IOException;
    }

    private final Settings settings;
    private final ExecutorService acceptors =
            Executors.newThreadPerTaskExecutor(Thread.ofVirtual().name("olivine-accept").factory());
    private final StringJoiner describeAddresses = new StringJoiner(" and ");
    private final List<Closeable> bound = new ArrayList<>();
    private @Nullable TcpListener plain;
    private @Nullable TcpListener secure;
    private @Nullable UnixListener unix;
    private volatile boolean closed;

    /**
     * Binds the sockets, so that clients can connect. None is served until {@link #accept} is
     * called.
     */
    public Listeners(Settings settings) throws IOException {
        this.settings = settings;
        boolean hasTls = settings.get(SettingCatalog.TLS.port) != 0;
        try {
            if (hasTls) {
                // Bound first, so that "port 0" cannot pick this port.
                secure = bind(SettingCatalog.TLS.port);
            }
            // With a TLS port or a Unix socket, port 0 means no plain port, as in Redis.
            if (settings.get(SettingCatalog.PORT) != 0 || !settings.hasTlsPortOrUnixSocket()) {
                plain = bind(SettingCatalog.PORT);
                describeAddresses.add("port " + plain.port());
            }
            if (hasTls) {
                describeAddresses.add("TLS port " + settings.get(SettingCatalog.TLS.port));
            }
            if (!settings.get(SettingCatalog.UNIXSOCKET).isEmpty()) {
                unix =
                        new UnixListener(
                                settings.path(SettingCatalog.UNIXSOCKET),
                                settings.get(SettingCatalog.UNIXSOCKETPERM),
                                settings.get(SettingCatalog.UNIXSOCKETGROUP),
                                settings.get(SettingCatalog.TCP_BACKLOG));
                bound.add(unix);
                describeAddresses.add(settings.path(SettingCatalog.UNIXSOCKET).toString());
            }
        } catch (IOException e) {
            close();
            throw e;
        }
    }

    /** The plain port, or 0 if there is none. */
    public int port() {
        return plain == null ? 0 : plain.port();
    }

    /** Describes where clients can connect, for the log. */
    public String describeAddresses() {
        return describeAddresses.toString();
    }

    public void accept(TlsService tls, Consumer<ClientSocket> handler) {
        acceptTcp(plain, TcpClientSocket::new, handler);
        acceptTcp(secure, socket -> new TlsClientSocket(socket, tls), handler);
        if (unix != null) {
            Acceptor acceptor = unix::accept;
            acceptors.execute(() -> acceptAll(acceptor, handler));
        }
    }

    /** Closes the sockets, and returns once no more clients will be passed to the handler. */
    @Override
    public void close() {
        closed = true;
        bound.forEach(Sockets::close);
        acceptors.close();
    }

    private TcpListener bind(Setting<Integer> port) throws IOException {
        TcpListener listener = new TcpListener(settings, port, 0);
        bound.add(listener);
        return listener;
    }

    private void acceptTcp(
            @Nullable TcpListener listener, SocketWrapper wrapper, Consumer<ClientSocket> handler) {
        if (listener != null) {
            for (ServerSocket socket : listener.sockets()) {
                Acceptor acceptor = () -> setUp(listener, socket.accept(), wrapper);
                acceptors.execute(() -> acceptAll(acceptor, handler));
            }
        }
    }

    private @Nullable ClientSocket setUp(
            TcpListener listener, Socket client, SocketWrapper wrapper) {
        try {
            if (listener.serves(client)) {
                Sockets.configure(client, settings.get(SettingCatalog.TCP_KEEPALIVE));
                return wrapper.of(client);
            }
        } catch (IOException e) {
            LOG.debug("Lost a new client: {}", e.getMessage());
        }
        Sockets.close(client);
        return null;
    }

    private void acceptAll(Acceptor acceptor, Consumer<ClientSocket> handler) {
        boolean failing = false;
        while (!closed) {
            try {
                ClientSocket clientSocket = acceptor.accept();
                if (clientSocket != null) {
                    handler.accept(clientSocket);
                }
                failing = false;
            } catch (IOException e) {
                if (!closed) {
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
