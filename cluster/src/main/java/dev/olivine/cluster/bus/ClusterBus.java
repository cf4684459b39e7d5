package dev.olivine.cluster.bus;

import dev.olivine.server.config.ClusterSettings;
import dev.olivine.server.config.value.Endpoint;
import dev.olivine.server.frontend.network.TcpListener;
import dev.olivine.server.security.tls.TlsService;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Deque;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import java.util.random.RandomGenerator;

/**
 * A node's Raft port, and its calls to the others'. A call has a connection to itself, and at the
 * far end a thread, so one group's slow disk or snapshot never stands in another's way.
 */
public final class ClusterBus implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(ClusterBus.class);

    /** A published message is the largest thing that is sent whole. */
    public static final int MAX_FRAME_BYTES = 80 << 20;

    private static final int MAX_HANDSHAKES = 256;
    private static final Duration HANDSHAKE = Duration.ofSeconds(5);
    private static final Duration IDLE_TIMEOUT = Duration.ofSeconds(60);
    private static final Duration TICK = Duration.ofMillis(100);

    /** Answers calls. Its exceptions' messages go to the caller. */
    public interface Service {
        byte[] answer(BusFrame call) throws IOException;
    }

    private final TcpListener listener;
    private final @Nullable TlsService tls;
    private final BusHandshake handshake;
    private final Semaphore handshakes = new Semaphore(MAX_HANDSHAKES);
    private final Set<BusConnection> connections = ConcurrentHashMap.newKeySet();
    private final Map<Endpoint, Deque<BusConnection>> idle = new ConcurrentHashMap<>();
    private volatile boolean closed;

    /** Creates a bus. {@code tls} is null for connections without TLS. */
    public ClusterBus(
            TcpListener listener, @Nullable TlsService tls, String secret, RandomGenerator random) {
        this.listener = listener;
        this.tls = tls;
        this.handshake = new BusHandshake(secret, random);
        NodeThreads.named("deadlines").newThread(this::closeOverdue).start();
    }

    public void serve(Service service) {
        for (ServerSocket socket : listener.sockets()) {
            NodeThreads.named("raft-port").newThread(() -> acceptAll(socket, service)).start();
        }
    }

    /**
     * Calls the node that clients reach at an address. An interrupt ends the call at once.
     *
     * @throws CallRefusedException if the node answers with one
     */
    public byte[] call(Endpoint node, BusFrame call, Duration timeout) throws IOException {
        Deque<BusConnection> spare = idle.computeIfAbsent(node, _ -> new ConcurrentLinkedDeque<>());
        BusConnection connection = spare.pollFirst();
        while (connection != null && connection.isClosed()) {
            connection = spare.pollFirst();
        }
        connection = connection == null ? dial(node, timeout) : connection;
        connection.setTimeout(timeout);
        try {
            return connection.ask(call, MAX_FRAME_BYTES);
        } catch (CallRefusedException e) {
            throw e;
        } catch (IOException e) {
            connection.close();
            // Whatever broke this connection has most likely broken the idle ones too.
            for (BusConnection other = spare.poll(); other != null; other = spare.poll()) {
                other.close();
            }
            throw explain(e, connection);
        } finally {
            if (!connection.isClosed()) {
                connection.setTimeout(IDLE_TIMEOUT);
                spare.addFirst(connection);
            }
        }
    }

    @Override
    public void close() {
        closed = true;
        listener.close();
        connections.forEach(BusConnection::close);
    }

    private BusConnection dial(Endpoint node, Duration timeout) throws IOException {
        // A channel's socket, unlike a plain one, is closed by an interrupt.
        Socket socket = SocketChannel.open().socket();
        BusConnection connection = new BusConnection(socket, timeout);
        connections.add(connection);
        try {
            socket.connect(
                    new InetSocketAddress(
                            InetAddress.getByName(node.host()),
                            node.port() + ClusterSettings.RAFT_PORT_OFFSET));
            connection.setTimeout(HANDSHAKE);
            connection.useSocket(tls == null ? socket : tls.secureForCluster(socket, false));
            handshake.asCaller(connection);
            return connection;
        } catch (IOException e) {
            connection.close();
            throw explain(e, connection);
        }
    }

    private static IOException explain(IOException failure, BusConnection connection) {
        if (Thread.currentThread().isInterrupted()) {
            return new InterruptedIOException("interrupted");
        } else if (connection.isOverdue()) {
            return new IOException("it does not answer in time", failure);
        }
        return failure instanceof EOFException
                ? new IOException("it closed the connection", failure)
                : failure;
    }

    private void acceptAll(ServerSocket port, Service service) {
        while (!closed) {
            try {
                Socket socket = port.accept();
                if (listener.serves(socket) && handshakes.tryAcquire()) {
                    NodeThreads.named("peer")
                            .newThread(() -> serveConnection(socket, service))
                            .start();
                } else {
                    socket.close();
                }
            } catch (IOException e) {
                LOG.debug("Cannot accept a node: {}", e.getMessage());
                LockSupport.parkNanos(TICK.toNanos());
            }
        }
    }

    private void serveConnection(Socket socket, Service service) {
        try (BusConnection connection = new BusConnection(socket, HANDSHAKE)) {
            connections.add(connection);
            try {
                connection.useSocket(tls == null ? socket : tls.secureForCluster(socket, true));
                handshake.asCallee(connection);
            } finally {
                handshakes.release();
            }
            while (!closed) {
                connection.setTimeout(
                        IDLE_TIMEOUT.multipliedBy(2)); // The caller must time out first.
                answer(connection, connection.receive(MAX_FRAME_BYTES), service);
            }
        } catch (IOException e) {
            LOG.debug(
                    "Closed the Raft port to {}: {}",
                    socket.getRemoteSocketAddress(),
                    e.toString());
        }
    }

    private static void answer(BusConnection connection, BusFrame call, Service service)
            throws IOException {
        byte[] answer;
        try {
            answer = service.answer(call);
        } catch (IOException | RuntimeException e) {
            LOG.debug("Refused a call about {}: {}", call.type(), e.toString());
            connection.refuse(Objects.requireNonNullElse(e.getMessage(), e.toString()));
            return;
        }
        connection.send(new BusFrame(CallType.ANSWER, answer));
    }

    private void closeOverdue() {
        while (!closed) {
            LockSupport.parkNanos(TICK.toNanos());
            connections.stream().filter(BusConnection::isOverdue).forEach(BusConnection::close);
            connections.removeIf(BusConnection::isClosed);
        }
    }
}
