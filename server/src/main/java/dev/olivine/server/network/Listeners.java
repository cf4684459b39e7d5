package dev.olivine.server.network;

import dev.olivine.server.settings.Catalog;
import dev.olivine.server.settings.Setting;
import dev.olivine.server.settings.Settings;
import dev.olivine.server.tls.Tls;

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
        @Nullable Wire accept() throws IOException;
    }

    private interface Wiring {
        Wire of(Socket socket) throws IOException;
    }

    private final Settings settings;
    private final ExecutorService acceptors =
            Executors.newThreadPerTaskExecutor(Thread.ofVirtual().name("olivine-accept").factory());
    private final StringJoiner places = new StringJoiner(" and ");
    private final List<Closeable> bound = new ArrayList<>();
    private @Nullable Listener plain;
    private @Nullable Listener secure;
    private @Nullable UnixListener unix;
    private volatile boolean closed;

    /** Binds, so that clients can connect. Nobody is served until {@link #accept}. */
    public Listeners(Settings settings) throws IOException {
        this.settings = settings;
        boolean hasTls = settings.get(Catalog.TLS.port) != 0;
        try {
            if (hasTls) {
                secure = bind(Catalog.TLS.port); // First, or a free plain port might be this one.
            }
            // Beside another way in, port 0 means what it does in Redis: no plain port.
            if (settings.get(Catalog.PORT) != 0 || !settings.hasTlsPortOrUnixSocket()) {
                plain = bind(Catalog.PORT);
                places.add("port " + plain.port());
            }
            if (hasTls) {
                places.add("TLS port " + settings.get(Catalog.TLS.port));
            }
            if (!settings.get(Catalog.UNIXSOCKET).isEmpty()) {
                unix =
                        new UnixListener(
                                settings.path(Catalog.UNIXSOCKET),
                                settings.get(Catalog.UNIXSOCKETPERM),
                                settings.get(Catalog.UNIXSOCKETGROUP),
                                settings.get(Catalog.TCP_BACKLOG));
                bound.add(unix);
                places.add(settings.path(Catalog.UNIXSOCKET).toString());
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

    public void accept(Tls tls, Consumer<Wire> handler) {
        acceptTcp(plain, TcpWire::new, handler);
        acceptTcp(secure, socket -> new TlsWire(socket, tls), handler);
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

    private Listener bind(Setting<Integer> port) throws IOException {
        Listener listener = new Listener(settings, port, 0);
        bound.add(listener);
        return listener;
    }

    private void acceptTcp(@Nullable Listener listener, Wiring wiring, Consumer<Wire> handler) {
        if (listener != null) {
            for (ServerSocket socket : listener.sockets()) {
                Source source = () -> wire(listener, socket.accept(), wiring);
                acceptors.execute(() -> acceptAll(source, handler));
            }
        }
    }

    private @Nullable Wire wire(Listener listener, Socket client, Wiring wiring) {
        try {
            if (listener.serves(client)) {
                Sockets.configure(client, settings.get(Catalog.TCP_KEEPALIVE));
                return wiring.of(client);
            }
        } catch (IOException e) {
            LOG.debug("Lost a new client: {}", e.getMessage());
        }
        Sockets.close(client);
        return null;
    }

    private void acceptAll(Source source, Consumer<Wire> handler) {
        boolean failing = false;
        while (!closed) {
            try {
                Wire wire = source.accept();
                if (wire != null) {
                    handler.accept(wire);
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
