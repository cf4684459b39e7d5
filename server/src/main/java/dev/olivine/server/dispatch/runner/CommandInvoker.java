package dev.olivine.server.dispatch.runner;

import dev.olivine.protocol.Request;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFlag;
import dev.olivine.server.engine.Engine;
import dev.olivine.server.engine.UnitOfWork;
import dev.olivine.server.events.tracking.TrackedClient;
import dev.olivine.server.session.ClientSession;
import dev.olivine.server.session.Reply;
import dev.olivine.server.telemetry.CoarseClock;

import java.util.Objects;

/** Runs the bodies of one client's commands, inside a unit that has begun, and meters them. */
final class CommandInvoker {
    private final ServerContext context;
    private final Engine engine;
    private final ClientSession session;
    private final UnitOfWork work;
    private final ErrorReplies errorReplies;
    final Call call;
    final CommandMeter meter;

    CommandInvoker(ServerContext context, ClientSession session, UnitOfWork work) {
        this.context = context;
        this.engine = context.engine();
        this.session = session;
        this.work = work;
        this.errorReplies = new ErrorReplies(context);
        this.call = new Call(engine.keyspace(), session, work, this::runQueued);
        this.meter = new CommandMeter(context, session, call);
    }

    /** Runs a command on the request that {@link #call} has read. Either way it adds one reply. */
    void run(Command command) {
        Reply reply = session.reply();
        int replyStart = reply.size();
        long edits = work.keyspace().edits();
        Request request = call.request();
        CoarseClock.Tick tick = meter.tick();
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
            errorReplies.answer(command, e, work.keyspace().edits() != edits, reply);
        }
        meter.end(command, request, tick, started, replyStart);
        session.countCommand();
    }

    /** Adds an error to the reply, and counts it. */
    void error(String text) {
        errorReplies.error(text, session.reply());
    }

    /** For a client that has tracking or NO-TOUCH on. */
    private void runWithCare(Command command) {
        work.followTracking(); // It may have been turned on earlier in this transaction.
        work.keyspace().countUses(!session.isNoTouch() || command.name().equals("touch"));
        try {
            call.run(command);
        } finally {
            work.keyspace().countUses(true);
            TrackedClient tracker = session.tracker();
            // A script's own commands come here in their turn.
            if (tracker != null
                    && command.reads
                    && !command.flags().contains(CommandFlag.NOSCRIPT)
                    && tracker.remembersReads()) {
                call.forEachKey(command.keySpecs, tracker::remember);
            }
        }
    }

    private void runQueued(Request request) {
        Command command = Objects.requireNonNull(context.table().find(request));
        if (session.isRestricted()) {
            String denial =
                    context.accessControl().checkInUnit(session, command, request, call.inScript());
            if (denial != null) {
                error(denial);
                return;
            }
        }
        call.read(request);
        // A transaction is admitted by the size of its requests, and what they build can be far
        // larger.
        if (command.grows && engine.limit().isOverCeiling(work.keyspace().memory().usedBytes())) {
            error(CommandException.outOfMemory().reply());
        } else {
            run(command);
        }
        work.settleClaims();
    }
}
