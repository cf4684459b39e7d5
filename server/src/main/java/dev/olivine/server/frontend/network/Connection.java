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
import dev.olivine.server.engine.blocking.BlockedClient;
import dev.olivine.server.engine.memory.ClientMemoryAccount;
import dev.olivine.server.events.pubsub.Subscriber;
import dev.olivine.server.frontend.FrontendServices;
import dev.olivine.server.session.ClientConnection;
import dev.olivine.server.session.ClientFlag;
import dev.olivine.server.session.ClientSession;
import dev.olivine.server.session.Reply;
import dev.olivine.server.session.SchedulerFairness;
import dev.olivine.server.session.ServerCounters;
import dev.olivine.server.session.StreamedReply;
import dev.olivine.server.session.Transaction;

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
 * One client's connection, served by one virtual thread.
 *
 * <p>The thread loops in {@link #serveRequests}: run every request that has arrived and wait for
 * the log ({@link RequestPipeline}), send the replies ({@link ConnectionOutput}), let other threads
 * run ({@link SchedulerFairness}), and block in a read ({@link ConnectionInput}).
 *
 * <p>Blocking I/O needs a second thread in three cases. {@link ConnectionInput} reads ahead while
 * the serving thread waits for something other than input. {@link ConnectionOutput} hands the
 * connection to a new serving thread when a write stalls. {@link PushSender} sends a message that
 * arrives during a plain read. There is only ever one serving thread at a time.
 *
 * <p>Other threads call in without a lock, and share only volatile fields with the serving thread:
 * the timer calls {@link #inspect}, shutdown calls {@link #drain}, publishers call {@link #wake},
 * and anyone may call {@link #kill}. A connection is stopped by closing its socket, never by an
 * interrupt.
 */
final class Connection implements ClientConnection, RequestLimits {
    private static final Logger LOG = LoggerFactory.getLogger(Connection.class);

    /**
     * How long input is still read and discarded after the last reply, before the socket is closed.
     */
    private static final long LINGER_MILLIS = 1_000;

    /**
     * How long a client may go without reading replies while both its input and output buffers are
     * full.
     */
    private static final long DEADLOCK_MILLIS = 10_000;

    private static final long HANDSHAKE_MILLIS = 10_000;
    private static final long MAX_INPUT_BYTES_BEFORE_AUTH = 256 * 1024;

    /** More replies than this are written at once, while they are in the processor's cache. */
    private static final int MAX_DEFERRED_BYTES = 16 * 1024;

    /** Replies wait for at most this much more of a pipeline, and so do other connections. */
    private static final int MAX_UNANSWERED_BYTES = 1024 * 1024;

    private static final long NEVER = Long.MAX_VALUE;

    private final ClientSocket clientSocket;
    private final ConnectionManager manager;
    private final Settings settings;
    private final ServerCounters counters;
    private final ConnectionCounts counts;
    private final ClientSession session;
    private final ClientMemoryAccount account;
    private final RequestProcessor processor;
    private final RequestReader reader;

    private final ConnectionInput input;
    private final InputPolling polling;
    private final ConnectionOutput output;
    private final OutputLimitCheck outputLimits;
    private final RequestPipeline requests;
    private final PushSender pushSender = new PushSender(this::sendPushedMessages);
    private final long openedAt;
    private long received;
    private long receivedAtFlush;
    private long sent;

    // Times are in milliseconds, from ConnectionManager.now().
    private volatile long activeAt;
    private volatile boolean working;
    private volatile long closeAt = NEVER;

    /** At shutdown, the total number of input bytes up to which requests are still served. */
    private volatile long inputLimitBytes = NEVER;

    private boolean handshakeDone;
    private volatile boolean killed;
    private final AtomicBoolean dropped = new AtomicBoolean();

    Connection(
            ClientSocket clientSocket,
            ConnectionManager manager,
            FrontendServices server,
            ClientSession session,
            ClientMemoryAccount account)
            throws IOException {
        this.clientSocket = clientSocket;
        this.manager = manager;
        this.settings = server.settings();
        this.counters = server.counters();
        this.counts = new ConnectionCounts(counters, session.reply());
        this.session = session;
        this.account = account;
        this.processor = server.processors().forClient(session);
        this.reader = RequestReader.forClient(this, account);

        this.input =
                new ConnectionInput(
                        clientSocket, account, this::maxRequestBytes, session.blocking()::abandon);
        this.polling = new InputPolling(clientSocket.input(), manager.fairness());
        this.output = new ConnectionOutput(clientSocket.output(), account, this::noteSent);
        this.outputLimits = new OutputLimitCheck(settings, session, output, account);
        this.requests =
                new RequestPipeline(
                        server,
                        session,
                        account,
                        processor,
                        reader,
                        input,
                        manager.fairness(),
                        () -> killed);
        session.blocking().checkDisconnectWith(input::checkForDisconnect);
        this.openedAt = manager.now();
        this.activeAt = openedAt;
    }

    void start() {
        Thread.ofVirtual().name("olivine-client").start(this::serve);
    }

    /**
     * At shutdown, lets the client have the replies to the requests that it has sent so far, and no
     * more. Call this repeatedly until the connection ends, because a thread that waits for input
     * can be woken only once no input is unread.
     */
    void drain() {
        try {
            int unread = clientSocket.input().available();
            inputLimitBytes = Math.min(inputLimitBytes, received + input.spoolBytes() + unread);
            if (unread == 0 && !session.closing().isRequested()) {
                clientSocket.shutdownInput();
            }
        } catch (IOException e) {
            // The input is shut already.
        }
    }

    /**
     * Checks for a stalled write, timeouts and exceeded limits. The timer thread calls this on
     * every tick.
     */
    void inspect(long now) {
        if (output.takeOver()) {
            session.reply().detach();
            start();
        }
        input.recheckMemory();
        counts.publish();
        long idleMillis = now - activeAt;
        long timeoutMillis = settings.get(SettingCatalog.TIMEOUT) * 1000L;
        if (now >= closeAt
                || (!working
                        && !session.subscriptions().isListening()
                        && session.blocking().current() == null
                        && timeoutMillis > 0
                        && idleMillis > timeoutMillis + ConnectionManager.TICK_MILLIS)) {
            kill();
        } else if (idleMillis > DEADLOCK_MILLIS && input.isFullWithInputPending()) {
            drop(
                    CLIENT_QUERY_BUFFER_LIMIT_DISCONNECTIONS,
                    "it sends requests and reads no replies");
        } else if (input.isFull() && session.blocking().isWaiting()) {
            // A disconnect would now go unnoticed, and an element popped for it would be lost.
            drop(CLIENT_QUERY_BUFFER_LIMIT_DISCONNECTIONS, "it sent too much while it was blocked");
        } else if (outputLimits.hasMissedMessage()) {
            dropForOutput();
        } else if (outputLimits.hasStayedOverSoftLimit(now)) {
            drop(
                    CLIENT_OUTPUT_BUFFER_LIMIT_DISCONNECTIONS,
                    "it stayed over client-output-buffer-limit");
        }
    }

    /** Returns the size of the request buffer, with the input that waits to enter it. */
    long inputBufferBytes() {
        return reader.capacity() + input.spoolBytes();
    }

    long unsentBytes() {
        return outputLimits.unsentBytes();
    }

    /**
     * Returns the bytes of the requests that have not run and of the replies that are not sent.
     * Buffers that are only kept for speed are not the client's doing, and so do not count.
     */
    long pendingBytes() {
        Usage usage = usage();
        Transaction transaction = session.multi().transaction();
        long queued = transaction == null ? 0 : transaction.bytes();
        return killed ? 0 : usage.inputBuffered() + usage.outputBuffered() + queued;
    }

    boolean isEvictable() {
        return !session.flags().contains(ClientFlag.NO_EVICT) && !isReplica();
    }

    boolean isReplica() {
        return session.flags().contains(ClientFlag.REPLICA);
    }

    void evict() {
        drop(ServerCounters.Counter.EVICTED_CLIENTS, "it was the largest at maxmemory-clients");
    }

    private void serve() {
        boolean stillServing = true;
        try {
            if (!handshakeDone) {
                handshake();
            }
            stillServing = serveRequests();
        } catch (RequestPipeline.OutputLimitException e) {
            dropForOutput();
        } catch (IOException e) {
            LOG.debug("Lost client {}: {}", session.id(), e.getMessage());
        } finally {
            if (stillServing) {
                if (session.closing().waitsForServer()) {
                    manager.closeAfterShutdown(clientSocket);
                } else {
                    kill();
                }
                session.subscriptions().endAll();
                processor.reset();
                account.close();
                counts.publish();
                manager.ended(this);
            }
        }
    }

    private void handshake() throws IOException {
        closeAt = openedAt + HANDSHAKE_MILLIS;
        Optional<X509Certificate> certificate = clientSocket.handshake(account);
        closeAt = NEVER;
        handshakeDone = true;
        manager.afterHandshake(clientSocket, session, certificate);
    }

    /**
     * The serving loop. Returns true when the client is done, and false if another thread has taken
     * over.
     */
    private boolean serveRequests() throws IOException {
        while (true) {
            working = true;
            boolean needsInput = requests.run();
            int replyBytes = session.reply().size();
            if (needsInput && replyBytes > 0 && replyBytes <= MAX_DEFERRED_BYTES) {
                if (continuesPipeline() && fill()) {
                    continue;
                }
                manager.fairness().beforeWrite();
            }
            working = false;
            if (replyBytes > 0 && !flush()) {
                return false;
            }
            if (session.closing().waitsForServer()) {
                return true;
            } else if (session.closing().isRequested()
                    || (needsInput && received >= inputLimitBytes)) {
                sendStreamedReply();
                closeGracefully();
                return true;
            } else if (outputLimits.isCongested(authenticated())) {
                input.beginReadAhead();
                output.awaitDrained();
                if (session.blocking().current() == null) {
                    input.endReadAhead();
                }
            }
            Subscriber subscriber = session.subscriptions().subscriber();
            long repliedNanos = System.nanoTime();
            // Do not yield in mid-batch: many publishers would outrun one buffer for each turn.
            if (subscriber == null || !subscriber.pushQueue().isMidBatch()) {
                manager.fairness().afterWrite(repliedNanos);
            }
            BlockedClient blockedClient = session.blocking().current();
            if (blockedClient != null) {
                awaitUnblocked(blockedClient, subscriber);
            }
            if (needsInput && awaitInput(subscriber, repliedNanos)) {
                if (!fill()) {
                    // A TLS client waits to be told that the output has ended too.
                    closeGracefully();
                    return true;
                } else if (manager.fairness().othersReadHere()) {
                    processor.prefetchWithOthers(manager.fairness()::beforeWrite);
                }
            }
        }
    }

    /**
     * Returns whether the rest of a request can be read at once, with no wait for the client or for
     * memory. Short replies to long requests then share a write.
     */
    private boolean continuesPipeline() {
        return reader.buffered() > 0
                && reader.buffered() < reader.capacity()
                && received < Math.min(receivedAtFlush + MAX_UNANSWERED_BYTES, inputLimitBytes)
                && input.checkReadable();
    }

    /** Waits until a blocked request has finished, or there are pushed messages to send. */
    private void awaitUnblocked(BlockedClient blockedClient, @Nullable Subscriber subscriber) {
        if (!blockedClient.isOver()) {
            processor.prepareToWait();
            if (!input.awaitUnlessEnded(
                    () -> blockedClient.isOver() || hasPushedMessages(subscriber))) {
                session.blocking().abandon();
                var _ = blockedClient.await(); // A writer may have won, and not yet be done.
            }
        }
        if (blockedClient.isOver()) {
            noteActive();
        }
    }

    /** Returns whether to read from the socket now, or false if a pushed message arrived first. */
    private boolean awaitInput(@Nullable Subscriber subscriber, long repliedNanos)
            throws IOException {
        if (subscriber == null || !subscriber.expectsMessages()) {
            if (input.readsSocketDirectly()) {
                polling.poll(repliedNanos);
            }
            return true;
        }
        return input.awaitInputOr(() -> hasPushedMessages(subscriber));
    }

    private static boolean hasPushedMessages(@Nullable Subscriber subscriber) {
        return subscriber != null
                && (subscriber.pushQueue().bytes() > 0 || subscriber.pushQueue().hasOverflowed());
    }

    /** Sends the buffered replies. Returns false if another thread has taken over. */
    private boolean flush() throws IOException {
        Reply reply = session.reply();
        if (reply.overflowed() || outputLimits.wouldPassHardLimit(reply.size())) {
            throw new RequestPipeline.OutputLimitException();
        }
        receivedAtFlush = received;
        counts.noteReplies();
        return output.send(reply);
    }

    private void sendStreamedReply() throws IOException {
        StreamedReply download = session.closing().lastReply();
        if (download != null) {
            output.awaitDrained();
            working = true;
            long timeoutMillis = settings.get(SettingCatalog.REPLICA.timeout) * 1000L;
            download.writeTo(
                    input,
                    output.direct(
                            writing -> closeAt = writing ? manager.now() + timeoutMillis : NEVER));
            working = false;
        }
    }

    private int read() throws IOException, ProtocolException {
        if (input.isReadable()) {
            // The PushSender must stay out of this. It waits for the client to read, and would keep
            // this thread from a client that sends its whole pipeline first.
            return reader.fill(input);
        }
        pushSender.beforeRead();
        try {
            if (hasPushedMessages(session.subscriptions().subscriber())) {
                pushSender.sendIfReading();
            }
            return reader.fill(input);
        } finally {
            pushSender.afterRead();
        }
    }

    /** Sends the queued messages on the {@link PushSender}'s thread. */
    private void sendPushedMessages() throws IOException {
        output.awaitDrained();
        Reply reply = session.reply();
        while (hasPushedMessages(session.subscriptions().subscriber())) {
            requests.deliverMessages();
            output.direct(_ -> {}).write(reply.buffer(), 0, reply.size());
            reply.clear();
        }
    }

    /** Reads more input into the request buffer. Returns false at the end of the input. */
    private boolean fill() throws IOException {
        try {
            int count = read();
            if (count > 0) {
                received += count;
                counts.countRead();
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
     * Ends the connection gracefully: sends the remaining replies, shuts down the output and
     * discards the input. Closing a socket with unread input would reset it, which can destroy
     * replies that are still in transit.
     */
    private void closeGracefully() throws IOException {
        session.closing().afterReply();
        session.subscriptions().endAll();
        processor.reset();
        output.whenDrained(
                () -> {
                    manager.unregister(session);
                    closeAt = manager.now() + LINGER_MILLIS;
                    Sockets.close(clientSocket::shutdownOutput);
                });
        input.transferTo(OutputStream.nullOutputStream());
        output.awaitDrained();
    }

    private void dropForOutput() {
        drop(CLIENT_OUTPUT_BUFFER_LIMIT_DISCONNECTIONS, "it reached client-output-buffer-limit");
    }

    private void drop(ServerCounters.Counter reason, String why) {
        // The timer thread and the client's own thread may both get here.
        if (!killed && !dropped.getAndSet(true)) {
            counters.of(reason).increment();
            LOG.warn("Closing client {} at {}: {}", session.id(), remoteAddress(), why);
            kill();
        }
    }

    private void noteSent(int bytes) {
        sent += bytes;
        counts.countWrite();
        counters.of(TOTAL_NET_OUTPUT_BYTES).add(bytes);
        noteActive();
    }

    private void noteActive() {
        long now = manager.now();
        if (activeAt != now) {
            activeAt = now;
        }
    }

    @Override
    public void kill() {
        killed = true;
        manager.unregister(session);
        Sockets.close(clientSocket);
        account.stopWaiting();
        // Done here and not on the client's thread: the caller may push or publish next, and a
        // killed client must not receive that.
        session.blocking().abandon();
        Subscriber subscriber = session.subscriptions().subscriber();
        if (subscriber != null) {
            subscriber.close();
        }
    }

    @Override
    public boolean hasRoomFor(long bytes) {
        return outputLimits.admitsMessage(bytes);
    }

    @Override
    public void wake() {
        input.wake();
        pushSender.sendIfReading();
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
        long now = manager.now();
        int buffered = reader.buffered();
        return new Usage(
                (now - openedAt) / 1000,
                (now - activeAt) / 1000,
                buffered + input.spoolBytes(),
                reader.capacity() - buffered,
                counts.replyPeakBytes(),
                unsentBytes(),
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
