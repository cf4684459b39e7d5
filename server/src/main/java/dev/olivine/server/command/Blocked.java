package dev.olivine.server.command;

import dev.olivine.persistence.log.Log;
import dev.olivine.protocol.Request;
import dev.olivine.server.blocking.Waiter;
import dev.olivine.server.blocking.Waiter.Ending;
import dev.olivine.server.engine.Work;
import dev.olivine.server.session.Reply;
import dev.olivine.server.session.Session;
import dev.olivine.server.tracking.Tracker;
import dev.olivine.storage.Key;

import org.jspecify.annotations.Nullable;

import java.util.Objects;

/**
 * A command from when it blocks until its client has the reply.
 *
 * <p>The writer that serves it cannot use the client's session, whose thread may be sending earlier
 * replies or messages just then. It gets a stand-in, with the same database and protocol.
 */
final class Blocked {
    /** The stand-in, the waiter, its timeout, and the thread that watches for a disconnect. */
    private static final int WAIT_BYTES = 2048;

    /** A line and a place in it. */
    private static final int KEY_BYTES = 384;

    private final Dispatch dispatch;
    private final Faults faults;
    private final Command command;
    private final Request request;
    private final Wish wish;
    private final Session session;
    private final Session standIn;
    private final long shardSet;
    private final long seenPosition;
    private final Waiter waiter;

    /** Null unless the client may cache the reply. */
    private final @Nullable Tracker tracker;

    /** Begins to wait, in the unit that found nothing. The {@link #cost} must be reserved. */
    Blocked(
            Dispatch dispatch,
            Command command,
            Request request,
            Wish wish,
            Session session,
            long shardSet,
            long seenPosition) {
        this.dispatch = dispatch;
        this.faults = new Faults(dispatch);
        this.command = command;
        this.request = request;
        this.wish = wish;
        this.session = session;
        this.shardSet = shardSet;
        this.seenPosition = seenPosition;
        Tracker current = session.tracker();
        tracker = command.reads && current != null && current.remembersReads() ? current : null;
        standIn = new Session(session.id(), session.allowance());
        standIn.select(session.database());
        standIn.reply().useVersion(session.reply().version());
        Waiter.Order order =
                new Waiter.Order(
                        session.id(),
                        session.database(),
                        wish.keys(),
                        shardSet,
                        wish.isReady(),
                        wish.ifLost(),
                        session.linkCheck(),
                        this::serve);
        waiter = dispatch.waiters().enter(order, wish.timeoutMillis());
        session.setWaiter(waiter);
        if (wish.event() != null) {
            var _ = wish.event().happened().whenComplete((_, _) -> waiter.end(Ending.TIMED_OUT));
        }
    }

    static long cost(Wish wish) {
        long bytes = WAIT_BYTES;
        for (Key key : wish.keys()) {
            bytes += (long) key.length() + KEY_BYTES;
        }
        return bytes;
    }

    /**
     * Waits until the log has what the command saw. If that is lost, its keys may have their
     * elements back with no write to say so. So the wait ends, and the reply becomes the log's
     * error.
     */
    void awaitLog() {
        Log log = dispatch.engine().log();
        log.await(seenPosition);
        if (!log.isKept(seenPosition)) {
            waiter.end(Ending.TIMED_OUT);
        }
    }

    /** Waits for the end and adds the reply. Returns the log position that this depends on. */
    long finish(Work work) {
        Ending ending = waiter.await();
        long position = seenPosition;
        if (ending != Ending.SERVED) {
            work.begin(shardSet);
            try {
                dispatch.waiters().leave(waiter);
            } finally {
                position = work.end();
            }
        }
        session.setWaiter(null);
        session.allowance().release(cost(wish));
        if (tracker != null) {
            // The write that ended the wait has used up the tracking of its key.
            tracker.outdate(wish.keys());
        }
        Reply reply = session.reply();
        switch (ending) {
            case SERVED -> {
                int size = standIn.reply().size();
                reply.encoded(standIn.reply().detach(), 0, size);
                work.noteLogged(waiter.servedPosition());
                return waiter.servedPosition();
            }
            case TIMED_OUT -> {
                if (wish.event() == null) {
                    reply.nilArray();
                } else {
                    wish.event().answer().accept(reply);
                }
            }
            case DEMOTED -> {
                faults.error(
                        "UNBLOCKED force unblock from blocking operation, instance state changed"
                                + " (master -> replica?)",
                        reply);
                session.closeAfterReply();
            }
            case MOVED -> {
                faults.error(
                        Objects.requireNonNull(dispatch.engine().log().describeLoss(seenPosition)),
                        reply);
                return 0;
            }
            case UNBLOCKED -> faults.error("UNBLOCKED client unblocked via CLIENT UNBLOCK", reply);
            case KEY_LOST -> {
                faults.error(waiter.loss(), reply);
                return position;
            }
            case ABANDONED -> {
                session.closeAfterReply();
                return 0;
            }
        }
        return seenPosition;
    }

    void abandon(Work work) {
        waiter.end(Ending.ABANDONED);
        var _ = finish(work);
    }

    private void serve(Work work) {
        Call call = new Call(dispatch.engine().keyspace(), standIn, work, _ -> {});
        long edits = work.unit().edits();
        try {
            if (session.isRestricted()) {
                dispatch.guard().check(session, command, request); // Its rules may have changed.
            }
            call.event(command.event);
            if (!wish.attempt().test(call)) {
                throw new IllegalStateException("a key that was ready gave nothing");
            }
        } catch (RuntimeException | Error e) {
            standIn.reply().truncate(0);
            faults.answer(command, e, work.unit().edits() != edits, standIn.reply());
        }
        work.settleClaims();
    }
}
