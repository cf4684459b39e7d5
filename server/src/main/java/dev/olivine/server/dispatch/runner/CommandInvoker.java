package dev.olivine.server.dispatch.runner;

import dev.olivine.protocol.Request;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFlag;
import dev.olivine.server.dispatch.api.CommandTable;
import dev.olivine.server.dispatch.api.CommandTrait;
import dev.olivine.server.engine.UnitOfWork;
import dev.olivine.server.events.tracking.TrackedClient;
import dev.olivine.server.session.ClientSession;
import dev.olivine.server.session.Reply;
import dev.olivine.server.telemetry.CoarseClock;

import java.util.Objects;

/**
 * Runs the bodies of one client's commands inside a unit that has begun, and turns what they throw
 * into replies.
 */
final class CommandInvoker {
    final CommandMeter meter;

    private final CommandTable table;
    private final RunningCall call;
    private final ClientSession session;
    private final UnitOfWork work;
    private final Admission admission;
    private final RequestChecks checks;
    private final ErrorReplies errors;

    CommandInvoker(
            CommandTable table,
            UnitRunner units,
            RequestChecks checks,
            ErrorReplies errors,
            CommandMeter meter) {
        this.table = table;
        this.call = units.call;
        this.session = call.session();
        this.work = units.work;
        this.admission = units.admission;
        this.checks = checks;
        this.errors = errors;
        this.meter = meter;
    }

    /**
     * Runs a command on the request that the call has read. Whether it fails or not, it adds one
     * reply.
     */
    void run(Command command) {
        Reply reply = session.reply();
        int replyStart = reply.size();
        long edits = work.keyspace().edits();
        Request request = call.request();
        CoarseClock.Tick tick = meter.tick();
        long started = meter.begin(command, request);
        try {
            if (session.subscriptions().tracker() == null && !session.isNoTouch()) {
                command.run(call);
            } else {
                runTrackedOrUntouched(command);
            }
        } catch (RuntimeException | Error e) {
            if (!reply.overflowed()) {
                reply.truncate(replyStart);
            }
            errors.answer(command, e, work.keyspace().edits() != edits, reply);
        }
        meter.end(command, request, tick, started, replyStart);
        session.info().countCommand();
    }

    /** Runs one of the commands of EXEC or of a script. */
    void runQueued(Request request) {
        Command command = Objects.requireNonNull(table.findAndNote(request));
        try {
            checks.checkInUnit(command, request, call.inScript());
            admission.requireHeapFor(command);
        } catch (CommandException refusal) {
            error(refusal.reply());
            return;
        }
        call.read(request);
        run(command);
        work.settleClaims();
    }

    /** Adds an error to the reply, and counts it. */
    void error(String text) {
        errors.error(text, session.reply());
    }

    /** Runs a command for a client that has CLIENT TRACKING or CLIENT NO-TOUCH on. */
    private void runTrackedOrUntouched(Command command) {
        work.followTracking(); // It may have been turned on earlier in this transaction.
        work.keyspace().countUses(!session.isNoTouch() || command.is(CommandTrait.ALWAYS_TOUCHES));
        try {
            command.run(call);
        } finally {
            work.keyspace().countUses(true);
            TrackedClient tracker = session.subscriptions().tracker();
            // A script's keys are remembered as its own commands come here.
            if (tracker != null
                    && command.reads()
                    && !command.has(CommandFlag.NOSCRIPT)
                    && tracker.remembersReads()) {
                call.forEachKey(command.lockedKeys(), tracker::remember);
            }
        }
    }
}
