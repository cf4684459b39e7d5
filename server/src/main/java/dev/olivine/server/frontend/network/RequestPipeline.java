package dev.olivine.server.frontend.network;

import dev.olivine.protocol.ProtocolException;
import dev.olivine.protocol.Request;
import dev.olivine.protocol.RequestReader;
import dev.olivine.server.dispatch.runner.RequestProcessor;
import dev.olivine.server.dispatch.runner.RequestProcessor.OnLoss;
import dev.olivine.server.engine.blocking.BlockedClient;
import dev.olivine.server.engine.memory.ClientMemoryAccount;
import dev.olivine.server.events.pubsub.Subscriber;
import dev.olivine.server.frontend.FrontendServices;
import dev.olivine.server.session.ClientSession;
import dev.olivine.server.session.Reply;
import dev.olivine.server.session.SchedulerFairness;
import dev.olivine.server.session.ServerCounters;

import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.util.function.BooleanSupplier;

/**
 * Runs the requests that one connection has received, and puts their replies and any pushed
 * messages into its reply buffer.
 */
final class RequestPipeline {
    private static final int FLUSH_BYTES = ConnectionOutput.SLICE_BYTES;

    private static final int MESSAGE_FLUSH_BYTES = FLUSH_BYTES / 2;

    /** Locking every shard costs as much as the locks of about eight short requests. */
    private static final int MIN_WORDS_TO_RESERVE = 24;

    /** Thrown when the client's unsent output exceeds its limit. */
    static final class OutputLimitException extends IOException {}

    private final ClientSession session;
    private final RequestProcessor processor;
    private final RequestReader reader;
    private final ConnectionInput input;
    private final SchedulerFairness fairness;
    private final BooleanSupplier killed;
    private final ServerCounters counters;
    private final HeldReplies held;
    private int batchNumber;

    RequestPipeline(
            FrontendServices server,
            ClientSession session,
            ClientMemoryAccount account,
            RequestProcessor processor,
            RequestReader reader,
            ConnectionInput input,
            SchedulerFairness fairness,
            BooleanSupplier killed) {
        this.fairness = fairness;
        this.session = session;
        this.processor = processor;
        this.reader = reader;
        this.input = input;
        this.killed = killed;
        this.counters = server.counters();
        this.held = new HeldReplies(server.log(), processor, session, account);

        processor.lookAheadIn(reader);
    }

    /**
     * Runs requests until it is time to flush, and waits for the log. Returns true if more input is
     * needed.
     */
    boolean run() throws IOException {
        if (session.blocking().current() == null) {
            reader.releaseScarceMemory();
        }
        boolean needsInput;
        try {
            needsInput = runUntilFull();
        } finally {
            processor.endBatch();
        }
        held.release();
        return needsInput;
    }

    private boolean runUntilFull() throws IOException {
        Reply reply = session.reply();
        int lastReplyBytes = 0; // The next reply is taken to be as long.
        while (reply.size() < FLUSH_BYTES - lastReplyBytes
                && !held.isFull()
                && !session.closing().isRequested()) {
            if (killed.getAsBoolean()) {
                throw new IOException("closed by the server");
            }
            BlockedClient blockedClient = session.blocking().current();
            // Send a blocked request's reply before the invalidations that serving it caused.
            boolean replyFirst =
                    blockedClient != null
                            && session.subscriptions().tracker() != null
                            && !blockedClient.isWaiting();
            if (!replyFirst && !deliverMessages()) {
                return false;
            } else if (blockedClient != null) {
                if (!replyFirst && !blockedClient.isOver()) {
                    return false;
                }
                input.endReadAhead();
                int start = reply.size();
                long position = processor.resume();
                if (!startWaitingIfBlocked()) {
                    finishReply(null, start, position);
                }
                continue;
            }
            try {
                Request request = nextRequest();
                if (request == null) {
                    return true;
                }

                int start = reply.size();
                long position = processor.execute(request);
                if (startWaitingIfBlocked()) {
                    return false;
                }
                if (reply.overflowed() && processor.onLoss() == OnLoss.RETRY) {
                    position = repeatUntilReplyFits(request, start, position);
                }
                finishReply(request, start, position);
                lastReplyBytes = reply.size() - start;
                if (reader.holdsScarceMemory()) {
                    // The next request may wait for room, and must not hold the buffer meanwhile.
                    return false;
                }
            } catch (ProtocolException e) {
                refuse(e.reply());
            }
        }
        return false;
    }

    /**
     * With one carrier, no other connection can run before this one yields. So a batch then locks
     * every shard once, which spares each of its requests two atomic operations.
     */
    private @Nullable Request nextRequest() throws ProtocolException {
        if (reader.wordsAhead() == 0) {
            processor.endReservation();
        }
        Request request = reader.next();
        if (batchNumber != reader.batchNumber()) {
            batchNumber = reader.batchNumber();
            if (reader.wordsAhead() >= MIN_WORDS_TO_RESERVE && fairness.hasOneCarrier()) {
                processor.reserveShards();
            }
        }
        return request;
    }

    /** Runs a read again when there is room for its reply. Returns the last run's log position. */
    private long repeatUntilReplyFits(Request request, int start, long position) {
        Reply reply = session.reply();
        processor.endReservation();
        int repeats = 0;
        while (reply.overflowed() && reply.awaitRoomToRepeat(start, repeats++)) {
            position = processor.retry(request, session.database());
        }
        return position;
    }

    private boolean startWaitingIfBlocked() {
        BlockedClient blockedClient = session.blocking().current();
        if (blockedClient != null) {
            input.beginReadAhead();
            blockedClient.whenOver(input::wake);
        }
        return blockedClient != null;
    }

    /** Suppresses, replaces or holds the reply from {@code start} to the end of the buffer. */
    private void finishReply(@Nullable Request request, int start, long position) {
        Reply reply = session.reply();
        if (session.replyMode().dropsReply()) {
            reply.truncate(start);
            held.holdFor(position);
            return;
        } else if (reply.overflowed()) {
            reply.truncate(start);
            refuse(processor.overflowError());
        }
        held.hold(request, start, position);
    }

    /** Adds the messages that must go before the next reply. Returns false if more are left. */
    boolean deliverMessages() throws IOException {
        Subscriber subscriber = session.subscriptions().subscriber();
        if (subscriber == null) {
            return true;
        }
        processor.endReservation(); // A message may have to wait for the log.
        Reply reply = session.reply();
        if (!subscriber.isListening() && reply.version() == 2) {
            // Drop messages from a subscription that began and ended inside MULTI: a RESP2 client
            // would take them for replies.
            subscriber.pushQueue().discard();
        }
        boolean done = subscriber.pushQueue().deliver(reply, MESSAGE_FLUSH_BYTES);
        if (reply.overflowed() || subscriber.pushQueue().hasOverflowed()) {
            throw new OutputLimitException();
        }
        return done;
    }

    void refuse(String error) {
        counters.countError(error);
        session.reply().error(error);
        session.closing().afterReply();
    }
}
