package dev.olivine.server.network;

import static dev.olivine.server.session.Counters.Counter.REJECTED_CONNECTIONS;
import static dev.olivine.server.session.Counters.Counter.TOTAL_CONNECTIONS_RECEIVED;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.olivine.server.command.Dispatch;
import dev.olivine.server.memory.Account;
import dev.olivine.server.memory.BufferPool;
import dev.olivine.server.session.Clients;
import dev.olivine.server.session.Session;
import dev.olivine.server.settings.AclSettings.CertificateField;
import dev.olivine.server.settings.Catalog;
import dev.olivine.server.settings.Settings;
import dev.olivine.server.tls.Subjects;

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
public final class Connections {
    /** How often {@link #inspect} must be called. */
    public static final long TICK_MILLIS = 100;

    private static final Logger LOG = LoggerFactory.getLogger(Connections.class);

    /** What an idle connection takes of the heap: its objects, first buffers and stack. */
    private static final int CONNECTION_BYTES = 6 * 1024;

    private static final String FULL = "-ERR max number of clients reached\r\n";
    private static final String PROTECTED =
            "DENIED Olivine is running in protected mode: it has no password, so it serves only"
                + " clients on the loopback interface. Set requirepass, or set protected-mode to no"
                + " if nobody untrusted can reach this port.";

    private final Dispatch dispatch;
    private final Settings settings;
    private final Clients clients;
    private final BufferPool pool;

    /** Those whose threads have not ended, which includes some that {@link Clients} has dropped. */
    private final Set<Connection> open = ConcurrentHashMap.newKeySet();

    private final Set<Wire> lastToClose = ConcurrentHashMap.newKeySet();
    private final Turns turns;
    private final long startNanos = System.nanoTime();
    private volatile long now;
    private volatile boolean killed;

    public Connections(Dispatch dispatch, Clients clients, BufferPool pool, ThreadFactory threads) {
        this.turns = new Turns(threads);
        this.dispatch = dispatch;
        this.settings = dispatch.settings();
        this.clients = clients;
        this.pool = pool;
    }

    /** Serves a client, or tells it why not and closes it. */
    public void admit(Wire wire) {
        try {
            if (!open(wire)) {
                dispatch.counters().of(REJECTED_CONNECTIONS).increment();
                wire.turnAway(FULL.getBytes(US_ASCII));
                Sockets.close(wire);
            }
        } catch (IOException e) {
            LOG.debug("Lost a new client: {}", e.getMessage());
            Sockets.close(wire);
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
        turns.close();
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

    void giveWay(Session session) {
        turns.giveWay(session.id());
    }

    void forget(Session session) {
        clients.remove(session);
    }

    void closeLast(Wire wire) {
        lastToClose.add(wire);
    }

    void ended(Connection connection) {
        open.remove(connection);
    }

    /** Decides about a client whose handshake is done, before any of its requests is read. */
    void receive(Wire wire, Session session, Optional<X509Certificate> certificate) {
        CertificateField field = settings.get(Catalog.ACL.certificateField);
        dispatch.guard().logOut(session); // The password may have changed during the handshake.
        if (isProtectedFrom(wire)) {
            dispatch.counters().of(REJECTED_CONNECTIONS).increment();
            session.reply().error(PROTECTED);
            session.closeAfterReply();
        } else if (certificate.isPresent() && field != CertificateField.OFF) {
            dispatch.guard().logInByCertificate(session, Subjects.names(certificate.get(), field));
        }
    }

    private boolean isProtectedFrom(Wire wire) {
        return settings.get(Catalog.PROTECTED_MODE)
                && dispatch.guard().users().isOpen()
                && wire.remoteAddress() instanceof InetSocketAddress remote
                && !remote.getAddress().isLoopbackAddress();
    }

    /** Returns false if there is no room for another client. */
    private boolean open(Wire wire) throws IOException {
        Account account = new Account(pool);
        Session session = new Session(clients.nextId(), account);
        dispatch.guard().logOut(session);
        Connection connection = new Connection(wire, this, dispatch, session, account);
        if (!account.reserve(CONNECTION_BYTES)
                || !clients.add(
                        new Clients.Client(session, connection, account),
                        settings.get(Catalog.MAXCLIENTS))) {
            account.close();
            return false;
        }
        dispatch.counters().of(TOTAL_CONNECTIONS_RECEIVED).increment();
        open.add(connection);
        if (killed) {
            connection.kill();
        }
        connection.start();
        return true;
    }
}
