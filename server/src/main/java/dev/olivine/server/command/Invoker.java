package dev.olivine.server.command;

import dev.olivine.protocol.Request;
import dev.olivine.server.engine.Engine;
import dev.olivine.server.engine.Work;
import dev.olivine.server.measure.Pulse;
import dev.olivine.server.session.Reply;
import dev.olivine.server.session.Session;
import dev.olivine.server.tracking.Tracker;

import java.util.Objects;

/** Runs the bodies of one client's commands, inside a unit that has begun, and meters them. */
final class Invoker {
    private final Dispatch dispatch;
    private final Engine engine;
    private final Session session;
    private final Work work;
    private final Faults faults;
    final Call call;
    final Meter meter;

    Invoker(Dispatch dispatch, Session session, Work work) {
        this.dispatch = dispatch;
        this.engine = dispatch.engine();
        this.session = session;
        this.work = work;
        this.faults = new Faults(dispatch);
        this.call = new Call(engine.keyspace(), session, work, this::runQueued);
        this.meter = new Meter(dispatch, session, call);
    }

    /** Runs a command on the request that {@link #call} has read. Either way it adds one reply. */
    void run(Command command) {
        Reply reply = session.reply();
        int replyStart = reply.size();
        long edits = work.unit().edits();
        Request request = call.request();
        Pulse.Beat beat = meter.beat();
        long started = meter.begin(command, request);
        try {
            if (session.tracker() == null && !session.isNoTouch()) {
                call.run(command);
            } else {
                runWithCare(command);
            }
        } catch (RuntimeException | Error e) {
            if (!reply.overflowed()) {
                reply.truncate(replyStart);
            }
            faults.answer(command, e, work.unit().edits() != edits, reply);
        }
        meter.end(command, request, beat, started, replyStart);
        session.countCommand();
    }

    /** Adds an error to the reply, and counts it. */
    void error(String text) {
        faults.error(text, session.reply());
    }

    /** For a client that has tracking or NO-TOUCH on. */
    private void runWithCare(Command command) {
        work.followTracking(); // It may have been turned on earlier in this transaction.
        work.unit().countUses(!session.isNoTouch() || command.name().equals("touch"));
        try {
            call.run(command);
        } finally {
            work.unit().countUses(true);
            Tracker tracker = session.tracker();
            // A script's own commands come here in their turn.
            if (tracker != null
                    && command.reads
                    && !command.flags().contains(Flag.NOSCRIPT)
                    && tracker.remembersReads()) {
                call.forEachKey(command.keySpecs, tracker::remember);
            }
        }
    }

    private void runQueued(Request request) {
        Command command = Objects.requireNonNull(dispatch.table().find(request));
        if (session.isRestricted()) {
            String denial =
                    dispatch.guard().checkInUnit(session, command, request, call.inScript());
            if (denial != null) {
                error(denial);
                return;
            }
        }
        call.read(request);
        // A transaction is admitted by the size of its requests, and what they build can be far
        // larger.
        if (command.grows && engine.limit().isOverCeiling(work.unit().usedBytes())) {
            error(CommandException.outOfMemory().reply());
        } else {
            run(command);
        }
        work.settleClaims();
    }
}
