package dev.olivine.server.frontend.network;

import static dev.olivine.server.session.ServerCounters.Counter.REJECTED_CONNECTIONS;
import static dev.olivine.server.session.ServerCounters.Counter.TOTAL_CONNECTIONS_RECEIVED;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.olivine.server.config.AclSettings.CertificateField;
import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
import dev.olivine.server.config.value.EvictionPolicy;
import dev.olivine.server.engine.memory.ClientMemoryAccount;
import dev.olivine.server.engine.memory.ClientMemoryPool;
import dev.olivine.server.frontend.FrontendServices;
import dev.olivine.server.security.tls.CertificateSubjects;
import dev.olivine.server.session.ClientRegistry;
import dev.olivine.server.session.ClientSession;
import dev.olivine.server.session.SchedulerFairness;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Admits connections, checks them periodically for timeouts and limits, and closes them all at
 * shutdown.
 */
public final class ConnectionManager {
    /** How often {@link #inspect} must be called. */
    public static final long TICK_MILLIS = 100;

    private static final Logger LOG = LoggerFactory.getLogger(ConnectionManager.class);

    /** The heap that an idle connection uses: its objects, initial buffers and stack. */
    private static final int CONNECTION_BYTES = 7 * 1024;

    private static final String FULL = "-ERR max number of clients reached\r\n";
    private static final String NO_MEMORY =
            "-ERR max number of clients reached for the memory that the data leaves; lower"
                    + " maxmemory, or give the server more memory\r\n";

    /** How long a new connection waits for the next round of eviction to make room for it. */
    private static final Duration EVICTION_WAIT = Duration.ofMillis(10 * TICK_MILLIS);

    private static final long POLL_NANOS = 5_000_000;

    private static final String PROTECTED =
            "DENIED Olivine is running in protected mode: it has no password, so it serves only"
                + " clients on the loopback interface. Set requirepass, or set protected-mode to no"
                + " if nobody untrusted can reach this port.";

    private final FrontendServices server;
    private final Settings settings;
    private final ClientRegistry clients;
    private final ClientMemoryPool pool;

    /**
     * The connections whose threads have not ended, including some that {@link ClientRegistry} no
     * longer lists.
     */
    private final Set<Connection> open = ConcurrentHashMap.newKeySet();

    private final Set<ClientSocket> lastToClose = ConcurrentHashMap.newKeySet();
    private final SchedulerFairness fairness = new SchedulerFairness();
    private final long startNanos = System.nanoTime();
    private volatile long now;
    private volatile boolean killed;
    private volatile boolean waitedInVain;

    public ConnectionManager(
            FrontendServices server, ClientRegistry clients, ClientMemoryPool pool) {
        this.server = server;
        this.settings = server.settings();
        this.clients = clients;
        this.pool = pool;
    }

    /** Starts serving a client, or sends it an error and closes it. */
    public void admit(ClientSocket clientSocket) {
        try {
            String refusal = open(clientSocket);
            if (refusal != null) {
                server.counters().of(REJECTED_CONNECTIONS).increment();
                clientSocket.sendRejection(refusal.getBytes(US_ASCII));
                Sockets.close(clientSocket);
            }
        } catch (IOException e) {
            LOG.debug("Lost a new client: {}", e.getMessage());
            Sockets.close(clientSocket);
        }
    }

    /**
     * Advances the clock, and checks every connection for stalled writes, timeouts and limits. Only
     * the timer thread may call this.
     */
    public void inspect() {
        now = Duration.ofNanos(System.nanoTime() - startNanos).toMillis();
        long mostInputBytes = 0;
        long mostOutputBytes = 0;
        for (Connection connection : open) {
            connection.inspect(now);
            mostInputBytes = Math.max(mostInputBytes, connection.inputBufferBytes());
            mostOutputBytes = Math.max(mostOutputBytes, connection.unsentBytes());
        }
        server.counters().inputBuffers().add(mostInputBytes);
        server.counters().outputBuffers().add(mostOutputBytes);
        ClientEviction.enforceLimit(open, settings);
    }

    /**
     * Gives clients {@code grace} to receive their last replies, kills the rest, and returns when
     * all have ended.
     *
     * @param closeReplicas is given the time that is left, once only replicas are
     */
    public void drain(Duration grace, Consumer<Duration> closeReplicas) {
        long started = System.nanoTime();
        Supplier<Duration> left = () -> grace.minusNanos(System.nanoTime() - started);
        drain(connection -> !connection.isReplica(), left);
        closeReplicas.accept(left.get());
        drain(_ -> true, left);
    }

    private void drain(Predicate<Connection> which, Supplier<Duration> timeLeft) {
        while (open.stream().anyMatch(which)) {
            open.stream().filter(which).forEach(Connection::drain);
            if (timeLeft.get().isNegative()) {
                killAll();
            }
            LockSupport.parkNanos(POLL_NANOS);
        }
    }

    /** Closes the sockets of the clients that asked for the shutdown, now that it is complete. */
    public void close() {

        lastToClose.forEach(Sockets::close);
    }

    /** Closes every connection at once, and any that comes later. */
    public void killAll() {
        killed = true;
        open.forEach(Connection::kill);
    }

    /** Returns the milliseconds since startup, as of the last {@link #inspect}. */
    long now() {
        return now;
    }

    SchedulerFairness fairness() {
        return fairness;
    }

    void unregister(ClientSession session) {
        clients.remove(session);
    }

    void closeAfterShutdown(ClientSocket clientSocket) {
        lastToClose.add(clientSocket);
    }

    void ended(Connection connection) {
        open.remove(connection);
    }

    /**
     * Applies protected mode and certificate login to a client whose handshake is done, before its
     * first request is read.
     */
    void afterHandshake(
            ClientSocket clientSocket,
            ClientSession session,
            Optional<X509Certificate> certificate) {
        CertificateField field = settings.get(SettingCatalog.ACL.certificateField);
        // The password may have changed during the handshake.
        server.accessControl().logOut(session);
        if (isProtectedFrom(clientSocket)) {
            server.counters().of(REJECTED_CONNECTIONS).increment();
            session.reply().error(PROTECTED);
            session.closing().afterReply();
        } else if (certificate.isPresent() && field != CertificateField.OFF) {
            server.accessControl()
                    .logInByCertificate(
                            session, CertificateSubjects.names(certificate.get(), field));
        }
    }

    private boolean isProtectedFrom(ClientSocket clientSocket) {
        return settings.get(SettingCatalog.PROTECTED_MODE)
                && server.accessControl().users().isOpen()
                && clientSocket.isRemote();
    }

    /** Registers and starts a connection. Returns the error to send if that is not allowed. */
    private @Nullable String open(ClientSocket clientSocket) throws IOException {
        ClientMemoryAccount account = new ClientMemoryAccount(pool);
        ClientSession session = new ClientSession(clients.nextId(), account);
        session.setRemote(clientSocket.isRemote());
        server.accessControl().logOut(session);
        Connection connection = new Connection(clientSocket, this, server, session, account);
        if (!reserveForConnection(account, CONNECTION_BYTES + clientSocket.idleBytes())) {
            account.close();
            return NO_MEMORY;
        } else if (!clients.add(
                new ClientRegistry.Client(session, connection, account),
                settings.get(SettingCatalog.MAXCLIENTS))) {
            account.close();
            return FULL;
        }
        server.counters().of(TOTAL_CONNECTIONS_RECEIVED).increment();
        open.add(connection);
        if (killed) {
            connection.kill();
        }
        connection.start();
        return null;
    }

    /**
     * A full cache evicts for what its connections take, but a burst of them can outrun that. So
     * the accepting thread waits a little, unless no key will go or its last wait was in vain.
     */
    private boolean reserveForConnection(ClientMemoryAccount account, int bytes) {
        long started = System.nanoTime();
        while (!account.reserveFixed(bytes)) {
            if (waitedInVain
                    || settings.get(SettingCatalog.MAXMEMORY_POLICY) == EvictionPolicy.NOEVICTION
                    || System.nanoTime() - started > EVICTION_WAIT.toNanos()) {
                waitedInVain = true;
                return false;
            }
            LockSupport.parkNanos(POLL_NANOS);
        }
        waitedInVain = false;
        return true;
    }
}
