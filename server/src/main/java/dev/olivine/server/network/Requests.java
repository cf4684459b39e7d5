package dev.olivine.server.network;

import dev.olivine.persistence.log.CacheWarmer;
import dev.olivine.protocol.ProtocolException;
import dev.olivine.protocol.Request;
import dev.olivine.protocol.RequestReader;
import dev.olivine.server.blocking.Waiter;
import dev.olivine.server.command.Dispatch;
import dev.olivine.server.command.Executor;
import dev.olivine.server.memory.Account;
import dev.olivine.server.pubsub.Subscriber;
import dev.olivine.server.session.Counters;
import dev.olivine.server.session.Reply;
import dev.olivine.server.session.Session;

import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.util.function.BooleanSupplier;

/** Turns the requests that one connection has received, and its messages, into replies to send. */
final class Requests {
    private static final int FLUSH_BYTES = 64 * 1024;

    /** The client has more to take than its limit allows. */
    static final class TooMuchOutput extends IOException {}

    private final Session session;
    private final Executor executor;
    private final RequestReader reader;
    private final Inbox inbox;
    private final BooleanSupplier killed;
    private final Counters counters;
    private final HeldReplies held;
    private final CacheWarmer warmer;

    Requests(
            Dispatch dispatch,
            Session session,
            Account account,
            Executor executor,
            RequestReader reader,
            Inbox inbox,
            BooleanSupplier killed) {
        this.session = session;
        this.executor = executor;
        this.reader = reader;
        this.inbox = inbox;
        this.killed = killed;
        this.counters = dispatch.counters();
        this.held = new HeldReplies(dispatch.engine().log(), executor, session, account);
        this.warmer = new CacheWarmer(reader, dispatch.engine().keyspace());
        executor.lookAheadIn(reader);
    }

    /**
     * Runs requests until it is time to flush, and waits for the log. Returns true if more input is
     * needed.
     */
    boolean run() throws IOException {
        boolean needsInput = runUntilFull();
        executor.publishCounts();
        held.release();
        return needsInput;
    }

    private boolean runUntilFull() throws IOException {
        Reply reply = session.reply();
        while (reply.size() < FLUSH_BYTES && !held.isFull() && !session.isClosing()) {
            if (killed.getAsBoolean()) {
                throw new IOException("closed by the server");
            }
            Waiter waiter = session.waiter();
            // What serving a blocked request has invalidated is told after its reply.
            boolean replyFirst = waiter != null && session.tracker() != null && !waiter.isWaiting();
            if (!replyFirst && !deliverMessages()) {
                return false;
            } else if (waiter != null) {
                if (!replyFirst && !waiter.isOver()) {
                    return false;
                }
                inbox.endReadAhead();
                int start = reply.size();
                long position = executor.resume();
                if (!beginsToWait()) {
                    conclude(null, start, position);
                }
                continue;
            }
            try {
                Request request = reader.next();
                if (request == null) {
                    return true;
                }
                warmer.before(request, session.database());
                int start = reply.size();
                long position = executor.execute(request);
                if (beginsToWait()) {
                    return false;
                }
                conclude(request, start, position);
            } catch (ProtocolException e) {
                refuse(e.reply());
            }
        }
        return false;
    }

    private boolean beginsToWait() {
        Waiter waiter = session.waiter();
        if (waiter != null) {
            inbox.beginReadAhead();
            waiter.whenOver(inbox::wake);
        }
        return waiter != null;
    }

    /** Deals with the reply that starts at an offset and has just ended. */
    private void conclude(@Nullable Request request, int start, long position) {
        Reply reply = session.reply();
        if (session.silence().swallowsReply()) {
            reply.truncate(start);
            held.holdFor(position);
            return;
        } else if (reply.overflowed()) {
            reply.truncate(start);
            refuse(executor.overflowError());
        }
        held.hold(request, start, position);
    }

    /** Adds the messages that must go before the next reply. Returns false if more are left. */
    boolean deliverMessages() throws IOException {
        Subscriber subscriber = session.subscriber();
        if (subscriber == null) {
            return true;
        }
        Reply reply = session.reply();
        if (!subscriber.isListening() && reply.version() == 2) {
            // What a transaction's brief subscription caught would be taken for a reply.
            subscriber.mailbox().discard();
        }
        boolean done = subscriber.mailbox().deliver(reply, FLUSH_BYTES);
        if (reply.overflowed() || subscriber.mailbox().hasOverflowed()) {
            throw new TooMuchOutput();
        }
        return done;
    }

    void refuse(String error) {
        counters.countError(error);
        session.reply().error(error);
        session.closeAfterReply();
    }
}
