package dev.olivine.server.frontend.network;

import static dev.olivine.server.session.ServerCounters.Counter.CLIENT_OUTPUT_BUFFER_LIMIT_DISCONNECTIONS;
import static dev.olivine.server.session.ServerCounters.Counter.CLIENT_QUERY_BUFFER_LIMIT_DISCONNECTIONS;
import static dev.olivine.server.session.ServerCounters.Counter.TOTAL_NET_INPUT_BYTES;
import static dev.olivine.server.session.ServerCounters.Counter.TOTAL_NET_OUTPUT_BYTES;

import dev.olivine.protocol.ProtocolException;
import dev.olivine.protocol.RequestLimits;
import dev.olivine.protocol.RequestReader;
import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
import dev.olivine.server.dispatch.runner.RequestProcessor;
import dev.olivine.server.dispatch.runner.ServerContext;
import dev.olivine.server.engine.blocking.BlockedClient;
import dev.olivine.server.engine.memory.ClientMemoryAccount;
import dev.olivine.server.events.pubsub.Subscriber;
import dev.olivine.server.session.ClientConnection;
import dev.olivine.server.session.ClientSession;
import dev.olivine.server.session.Reply;
import dev.olivine.server.session.ServerCounters;
import dev.olivine.server.session.StreamedReply;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.io.OutputStream;
import java.net.SocketAddress;
import java.security.cert.X509Certificate;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * One client, served by one virtual thread: run every request that has arrived, wait for the log,
 * send the replies, read again. {@link ConnectionOutput} tells what happens when the client stops
 * reading.
 */
final class Connection implements ClientConnection, RequestLimits {
    private static final Logger LOG = LoggerFactory.getLogger(Connection.class);

    /** How long a client that has had its last reply may go on sending. */
    private static final long LINGER_MILLIS = 1_000;

    /** How long a client may neither read nor be read from, with every buffer full. */
    private static final long JAMMED_MILLIS = 10_000;

    private static final long HANDSHAKE_MILLIS = 10_000;
    private static final long MAX_INPUT_BYTES_BEFORE_AUTH = 256 * 1024;
    private static final long NEVER = Long.MAX_VALUE;

    private final ClientSocket clientSocket;
    private final ConnectionManager owner;
    private final Settings settings;
    private final ServerCounters counters;
    private final ClientSession session;
    private final ClientMemoryAccount account;
    private final RequestProcessor processor;
    private final RequestReader reader;

    private final ConnectionInput input;
    private final ConnectionOutput output;
    private final OutputLimitCheck outputRules;
    private final RequestPipeline requests;
    private final PushSender pushSender = new PushSender(this::sendMail);
    private final long openedAt;
    private long received;
    private long sent;

    // Times are those of Connections.now().
    private volatile long activeAt;
    private volatile boolean working;
    private volatile long closeAt = NEVER;

    /** At shutdown, how many bytes of input are still served. */
    private volatile long lastInput = NEVER;

    private boolean greeted;
    private volatile boolean killed;
    private final AtomicBoolean dropped = new AtomicBoolean();

    Connection(
            ClientSocket clientSocket,
            ConnectionManager owner,
            ServerContext context,
            ClientSession session,
            ClientMemoryAccount account)
            throws IOException {
        this.clientSocket = clientSocket;
        this.owner = owner;
        this.settings = context.settings();
        this.counters = context.counters();
        this.session = session;
        this.account = account;
        this.processor = context.newExecutor(session);
        this.reader = RequestReader.forClient(this, account);

        this.input =
                new ConnectionInput(
                        clientSocket.input(), account, this::maxRequestBytes, session::abandonWait);
        this.output = new ConnectionOutput(clientSocket.output(), account, this::noteSent);
        this.outputRules = new OutputLimitCheck(settings, session, output, account);
        this.requests =
                new RequestPipeline(
                        context, session, account, processor, reader, input, () -> killed);
        session.checkLinkWith(input::catchUp);
        this.openedAt = owner.now();
        this.activeAt = openedAt;
    }

    void start() {
        Thread.ofVirtual().name("olivine-client").start(this::serve);
    }

    /**
     * Lets the client have the replies to what it has sent so far, and no more. Call it again and
     * again until the connection ends: a thread that waits for input is woken only when none is
     * left.
     */
    void drain() {
        try {
            int unread = clientSocket.input().available();
            lastInput = Math.min(lastInput, received + input.spoolBytes() + unread);
            if (unread == 0 && !session.isClosing()) {
                clientSocket.shutdownInput();
            }
        } catch (IOException e) {
            // The input is shut already.
        }
    }

    /** For the janitor, each tick. */
    void inspect(long now) {
        if (output.takeOver()) {
            session.reply().detach();
            start();
        }
        input.lookForRoom();
        long idleMillis = now - activeAt;
        long timeoutMillis = settings.get(SettingCatalog.TIMEOUT) * 1000L;
        if (now >= closeAt
                || (!working
                        && !session.isListening()
                        && session.blockedClient() == null
                        && timeoutMillis > 0
                        && idleMillis > timeoutMillis + ConnectionManager.TICK_MILLIS)) {
            kill();
        } else if (idleMillis > JAMMED_MILLIS && input.isJammed()) {
            drop(
                    CLIENT_QUERY_BUFFER_LIMIT_DISCONNECTIONS,
                    "it sends requests and reads no replies");
        } else if (input.isFull() && session.isBlocked()) {
            // Nobody would see it disconnect, and it would swallow an element.
            drop(CLIENT_QUERY_BUFFER_LIMIT_DISCONNECTIONS, "it sent too much while it was blocked");
        } else if (outputRules.hasMissedMessage()) {
            dropForOutput();
        } else if (outputRules.hasStayedOverSoftLimit(now)) {
            drop(
                    CLIENT_OUTPUT_BUFFER_LIMIT_DISCONNECTIONS,
                    "it stayed over client-output-buffer-limit");
        }
    }

    private void serve() {
        boolean ours = true;
        try {
            if (!greeted) {
                greet();
            }
            ours = converse();
        } catch (RequestPipeline.TooMuchOutput e) {
            dropForOutput();
        } catch (IOException e) {
            LOG.debug("Lost client {}: {}", session.id(), e.getMessage());
        } finally {
            if (ours) {
                if (session.outlastsServer()) {
                    owner.closeLast(clientSocket);
                } else {
                    kill();
                }
                session.endSubscriptions();
                processor.reset();
                account.close();
                owner.ended(this);
            }
        }
    }

    private void greet() throws IOException {
        closeAt = openedAt + HANDSHAKE_MILLIS;
        Optional<X509Certificate> certificate = clientSocket.handshake(account);
        closeAt = NEVER;
        greeted = true;
        owner.receive(clientSocket, session, certificate);
    }

    /** Serves until the client is done. Returns false if another thread has taken over. */
    private boolean converse() throws IOException {
        while (true) {
            working = true;
            boolean needsInput = requests.run();
            working = false;
            if (session.reply().size() > 0 && !flush()) {
                return false;
            }
            if (session.outlastsServer()) {
                return true;
            } else if (session.isClosing() || (needsInput && received >= lastInput)) {
                sendDownload();
                linger();
                return true;
            } else if (outputRules.isCongested(authenticated())) {
                input.beginReadAhead();
                output.awaitDrained();
                if (session.blockedClient() == null) {
                    input.endReadAhead();
                }
            }
            Subscriber subscriber = session.subscriber();
            // Many publishers would outrun a subscriber that sent only one buffer in its turn.
            if (subscriber == null || !subscriber.pushQueue().isMidBatch()) {
                owner.giveWay(session);
            }
            BlockedClient blockedClient = session.blockedClient();
            if (blockedClient != null) {
                awaitOutcome(blockedClient, subscriber);
            }
            if (needsInput && awaitInput(subscriber) && !fill()) {
                linger(); // A TLS client waits to be told that the output has ended too.
                return true;
            }
        }
    }

    /** Waits until a blocked request is over, or there are messages to send meanwhile. */
    private void awaitOutcome(BlockedClient blockedClient, @Nullable Subscriber subscriber) {
        if (!blockedClient.isOver()) {
            processor.prepareToWait();
            if (!input.awaitUnlessEnded(() -> blockedClient.isOver() || hasMail(subscriber))) {
                session.abandonWait();
                var _ = blockedClient.await(); // A writer may have won, and not yet be done.
            }
        }
        if (blockedClient.isOver()) {
            noteActive();
        }
    }

    /** Returns false if a message came first. */
    private boolean awaitInput(@Nullable Subscriber subscriber) {
        if (subscriber == null || !subscriber.expectsMail()) {
            return true;
        }
        return input.awaitInputOr(() -> hasMail(subscriber));
    }

    private static boolean hasMail(@Nullable Subscriber subscriber) {
        return subscriber != null
                && (subscriber.pushQueue().bytes() > 0 || subscriber.pushQueue().hasOverflowed());
    }

    /** Returns false if another thread has taken over. */
    private boolean flush() throws IOException {
        Reply reply = session.reply();
        if (reply.overflowed() || outputRules.wouldPassHardLimit(reply.size())) {
            throw new RequestPipeline.TooMuchOutput();
        }
        return output.send(reply);
    }

    private void sendDownload() throws IOException {
        StreamedReply download = session.download();
        if (download != null) {
            output.awaitDrained();
            working = true;
            long patienceMillis = settings.get(SettingCatalog.REPLICA.timeout) * 1000L;
            download.writeTo(
                    output.direct(
                            writing -> closeAt = writing ? owner.now() + patienceMillis : NEVER));
            working = false;
        }
    }

    private int read() throws IOException, ProtocolException {
        if (input.spoolBytes() > 0) {
            return reader.fill(input); // It will not wait.
        }
        pushSender.beforeRead();
        try {
            if (hasMail(session.subscriber())) {
                pushSender.call();
            }
            return reader.fill(input);
        } finally {
            pushSender.afterRead();
        }
    }

    /** For the courier. */
    private void sendMail() throws IOException {
        output.awaitDrained();
        Reply reply = session.reply();
        while (hasMail(session.subscriber())) {
            requests.deliverMessages();
            output.direct(_ -> {}).write(reply.buffer(), 0, reply.size());
            reply.clear();
        }
    }

    /** Returns false at the end of the input. */
    private boolean fill() throws IOException {
        try {
            int count = read();
            if (count > 0) {
                received += count;
                counters.of(TOTAL_NET_INPUT_BYTES).add(count);
                noteActive();
            }
            return count >= 0;
        } catch (ProtocolException e) {
            counters.of(CLIENT_QUERY_BUFFER_LIMIT_DISCONNECTIONS).increment();
            requests.refuse(e.reply());
            return true;
        }
    }

    /**
     * Closing a socket with unread input resets it, which can destroy replies still on their way.
     */
    private void linger() throws IOException {
        session.closeAfterReply();
        session.endSubscriptions();
        processor.reset();
        output.whenDrained(
                () -> {
                    owner.forget(session);
                    closeAt = owner.now() + LINGER_MILLIS;
                    Sockets.close(clientSocket::shutdownOutput);
                });
        input.transferTo(OutputStream.nullOutputStream());
        output.awaitDrained();
    }

    private void dropForOutput() {
        drop(CLIENT_OUTPUT_BUFFER_LIMIT_DISCONNECTIONS, "it reached client-output-buffer-limit");
    }

    private void drop(ServerCounters.Counter reason, String why) {
        // The janitor and the client's own thread may both find a reason.
        if (!killed && !dropped.getAndSet(true)) {
            counters.of(reason).increment();
            LOG.warn("Closing client {} at {}: {}", session.id(), remoteAddress(), why);
            kill();
        }
    }

    private void noteSent(int bytes) {
        sent += bytes;
        counters.of(TOTAL_NET_OUTPUT_BYTES).add(bytes);
        noteActive();
    }

    private void noteActive() {
        long now = owner.now();
        if (activeAt != now) {
            activeAt = now;
        }
    }

    @Override
    public void kill() {
        killed = true;
        owner.forget(session);
        Sockets.close(clientSocket);
        // Not left to the client's own thread: whoever killed it may push or publish next.
        session.abandonWait();
        Subscriber subscriber = session.subscriber();
        if (subscriber != null) {
            subscriber.close();
        }
    }

    @Override
    public boolean hasRoomFor(long bytes) {
        return outputRules.admitsMessage(bytes);
    }

    @Override
    public void wake() {
        input.wake();
        pushSender.call();
    }

    @Override
    public SocketAddress remoteAddress() {
        return clientSocket.remoteAddress();
    }

    @Override
    public SocketAddress localAddress() {
        return clientSocket.localAddress();
    }

    @Override
    public Usage usage() {
        long now = owner.now();
        int buffered = reader.buffered();
        return new Usage(
                (now - openedAt) / 1000,
                (now - activeAt) / 1000,
                buffered + input.spoolBytes(),
                reader.capacity() - buffered,
                outputRules.unsentBytes(),
                received,
                sent);
    }

    @Override
    public long maxBulkBytes() {
        return settings.get(SettingCatalog.PROTO_MAX_BULK_LEN);
    }

    @Override
    public long maxRequestBytes() {
        return authenticated()
                ? settings.get(SettingCatalog.CLIENT_QUERY_BUFFER_LIMIT)
                : MAX_INPUT_BYTES_BEFORE_AUTH;
    }

    @Override
    public boolean authenticated() {
        return processor.isAuthenticated();
    }
}
