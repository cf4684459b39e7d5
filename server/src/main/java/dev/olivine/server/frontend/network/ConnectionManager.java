package dev.olivine.server.frontend.network;

import static dev.olivine.server.session.ServerCounters.Counter.REJECTED_CONNECTIONS;
import static dev.olivine.server.session.ServerCounters.Counter.TOTAL_CONNECTIONS_RECEIVED;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.olivine.server.config.AclSettings.CertificateField;
import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
import dev.olivine.server.dispatch.runner.ServerContext;
import dev.olivine.server.engine.memory.ClientMemoryAccount;
import dev.olivine.server.engine.memory.ClientMemoryPool;
import dev.olivine.server.security.tls.CertificateSubjects;
import dev.olivine.server.session.ClientRegistry;
import dev.olivine.server.session.ClientSession;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.LockSupport;

/** Admits connections, keeps watch over them, and ends them all at shutdown. */
public final class ConnectionManager {
    /** How often {@link #inspect} must be called. */
    public static final long TICK_MILLIS = 100;

    private static final Logger LOG = LoggerFactory.getLogger(ConnectionManager.class);

    /** What an idle connection takes of the heap: its objects, first buffers and stack. */
    private static final int CONNECTION_BYTES = 6 * 1024;

    private static final String FULL = "-ERR max number of clients reached\r\n";
    private static final String PROTECTED =
            "DENIED Olivine is running in protected mode: it has no password, so it serves only"
                + " clients on the loopback interface. Set requirepass, or set protected-mode to no"
                + " if nobody untrusted can reach this port.";

    private final ServerContext context;
    private final Settings settings;
    private final ClientRegistry clients;
    private final ClientMemoryPool pool;

    /**
     * Those whose threads have not ended, which includes some that {@link ClientRegistry} has
     * dropped.
     */
    private final Set<Connection> open = ConcurrentHashMap.newKeySet();

    private final Set<ClientSocket> lastToClose = ConcurrentHashMap.newKeySet();
    private final SchedulerFairness fairness;
    private final long startNanos = System.nanoTime();
    private volatile long now;
    private volatile boolean killed;

    public ConnectionManager(
            ServerContext context,
            ClientRegistry clients,
            ClientMemoryPool pool,
            ThreadFactory threads) {
        this.fairness = new SchedulerFairness(threads);
        this.context = context;
        this.settings = context.settings();
        this.clients = clients;
        this.pool = pool;
    }

    /** Serves a client, or tells it why not and closes it. */
    public void admit(ClientSocket clientSocket) {
        try {
            if (!open(clientSocket)) {
                context.counters().of(REJECTED_CONNECTIONS).increment();
                clientSocket.turnAway(FULL.getBytes(US_ASCII));
                Sockets.close(clientSocket);
            }
        } catch (IOException e) {
            LOG.debug("Lost a new client: {}", e.getMessage());
            Sockets.close(clientSocket);
        }
    }

    /** The janitor's round: stalled writes, timeouts and limits. Call it from one thread. */
    public void inspect() {
        now = Duration.ofNanos(System.nanoTime() - startNanos).toMillis();
        for (Connection connection : open) {
            connection.inspect(now);
        }
    }

    /** Gives clients this long to take their last replies, and returns when all have ended. */
    public void drain(Duration grace) {
        long started = System.nanoTime();
        while (!open.isEmpty()) {
            open.forEach(Connection::drain);
            if (grace.minusNanos(System.nanoTime() - started).isNegative()) {
                killAll();
            }
            LockSupport.parkNanos(Duration.ofMillis(5).toNanos());
        }
    }

    /** Closes the sockets of the clients that asked for the shutdown, now that it is complete. */
    public void close() {
        fairness.close();
        lastToClose.forEach(Sockets::close);
    }

    /** Closes every connection at once, and any that comes later. */
    public void killAll() {
        killed = true;
        open.forEach(Connection::kill);
    }

    /** Milliseconds since the start, as of the last round. */
    long now() {
        return now;
    }

    void giveWay(ClientSession session) {
        fairness.giveWay(session.id());
    }

    void forget(ClientSession session) {
        clients.remove(session);
    }

    void closeLast(ClientSocket clientSocket) {
        lastToClose.add(clientSocket);
    }

    void ended(Connection connection) {
        open.remove(connection);
    }

    /** Decides about a client whose handshake is done, before any of its requests is read. */
    void receive(
            ClientSocket clientSocket,
            ClientSession session,
            Optional<X509Certificate> certificate) {
        CertificateField field = settings.get(SettingCatalog.ACL.certificateField);
        context.accessControl()
                .logOut(session); // The password may have changed during the handshake.
        if (isProtectedFrom(clientSocket)) {
            context.counters().of(REJECTED_CONNECTIONS).increment();
            session.reply().error(PROTECTED);
            session.closeAfterReply();
        } else if (certificate.isPresent() && field != CertificateField.OFF) {
            context.accessControl()
                    .logInByCertificate(
                            session, CertificateSubjects.names(certificate.get(), field));
        }
    }

    private boolean isProtectedFrom(ClientSocket clientSocket) {
        return settings.get(SettingCatalog.PROTECTED_MODE)
                && context.accessControl().users().isOpen()
                && clientSocket.remoteAddress() instanceof InetSocketAddress remote
                && !remote.getAddress().isLoopbackAddress();
    }

    /** Returns false if there is no room for another client. */
    private boolean open(ClientSocket clientSocket) throws IOException {
        ClientMemoryAccount account = new ClientMemoryAccount(pool);
        ClientSession session = new ClientSession(clients.nextId(), account);
        context.accessControl().logOut(session);
        Connection connection = new Connection(clientSocket, this, context, session, account);
        if (!account.reserve(CONNECTION_BYTES)
                || !clients.add(
                        new ClientRegistry.Client(session, connection, account),
                        settings.get(SettingCatalog.MAXCLIENTS))) {
            account.close();
            return false;
        }
        context.counters().of(TOTAL_CONNECTIONS_RECEIVED).increment();
        open.add(connection);
        if (killed) {
            connection.kill();
        }
        connection.start();
        return true;
    }
}
