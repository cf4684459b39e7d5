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

/** Every way in that the settings ask for: a plain port, a TLS port and a Unix socket. */
public final class Listeners implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Listeners.class);
    private static final Duration PAUSE_AFTER_FAILURE = Duration.ofMillis(100);

    /** Waits for the next client. Null for one that is not to be served. */
    private interface Source {
        @Nullable ClientSocket accept() throws IOException;
    }

    private interface Wiring {
        ClientSocket of(Socket socket) throws IOException;
    }

    private final Settings settings;
    private final ExecutorService acceptors =
            Executors.newThreadPerTaskExecutor(Thread.ofVirtual().name("olivine-accept").factory());
    private final StringJoiner places = new StringJoiner(" and ");
    private final List<Closeable> bound = new ArrayList<>();
    private @Nullable TcpListener plain;
    private @Nullable TcpListener secure;
    private @Nullable UnixListener unix;
    private volatile boolean closed;

    /** Binds, so that clients can connect. Nobody is served until {@link #accept}. */
    public Listeners(Settings settings) throws IOException {
        this.settings = settings;
        boolean hasTls = settings.get(SettingCatalog.TLS.port) != 0;
        try {
            if (hasTls) {
                secure =
                        bind(
                                SettingCatalog.TLS
                                        .port); // First, or a free plain port might be this one.
            }
            // Beside another way in, port 0 means what it does in Redis: no plain port.
            if (settings.get(SettingCatalog.PORT) != 0 || !settings.hasTlsPortOrUnixSocket()) {
                plain = bind(SettingCatalog.PORT);
                places.add("port " + plain.port());
            }
            if (hasTls) {
                places.add("TLS port " + settings.get(SettingCatalog.TLS.port));
            }
            if (!settings.get(SettingCatalog.UNIXSOCKET).isEmpty()) {
                unix =
                        new UnixListener(
                                settings.path(SettingCatalog.UNIXSOCKET),
                                settings.get(SettingCatalog.UNIXSOCKETPERM),
                                settings.get(SettingCatalog.UNIXSOCKETGROUP),
                                settings.get(SettingCatalog.TCP_BACKLOG));
                bound.add(unix);
                places.add(settings.path(SettingCatalog.UNIXSOCKET).toString());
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

    /** Where clients can connect, in words. */
    public String places() {
        return places.toString();
    }

    public void accept(TlsService tls, Consumer<ClientSocket> handler) {
        acceptTcp(plain, TcpClientSocket::new, handler);
        acceptTcp(secure, socket -> new TlsClientSocket(socket, tls), handler);
        if (unix != null) {
            Source source = unix::accept;
            acceptors.execute(() -> acceptAll(source, handler));
        }
    }

    /** Returns when no more clients will be handed over. */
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
            @Nullable TcpListener listener, Wiring wiring, Consumer<ClientSocket> handler) {
        if (listener != null) {
            for (ServerSocket socket : listener.sockets()) {
                Source source = () -> wire(listener, socket.accept(), wiring);
                acceptors.execute(() -> acceptAll(source, handler));
            }
        }
    }

    private @Nullable ClientSocket wire(TcpListener listener, Socket client, Wiring wiring) {
        try {
            if (listener.serves(client)) {
                Sockets.configure(client, settings.get(SettingCatalog.TCP_KEEPALIVE));
                return wiring.of(client);
            }
        } catch (IOException e) {
            LOG.debug("Lost a new client: {}", e.getMessage());
        }
        Sockets.close(client);
        return null;
    }

    private void acceptAll(Source source, Consumer<ClientSocket> handler) {
        boolean failing = false;
        while (!closed) {
            try {
                ClientSocket clientSocket = source.accept();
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
