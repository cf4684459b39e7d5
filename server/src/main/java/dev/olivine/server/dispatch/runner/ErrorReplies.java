package dev.olivine.server.dispatch.runner;

import dev.olivine.persistence.disk.RedactedFault;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.session.Reply;
import dev.olivine.server.session.ServerCounters;
import dev.olivine.storage.TableFullException;
import dev.olivine.storage.UnreadableValueException;
import dev.olivine.storage.WrongTypeException;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.util.function.Consumer;

/** Turns what a command's body throws into its reply. */
final class ErrorReplies {
    private static final Logger LOG = LoggerFactory.getLogger(ErrorReplies.class);

    private final ServerCounters counters;
    private final Consumer<Throwable> abort;

    ErrorReplies(ServerCounters counters, Consumer<Throwable> abort) {
        this.counters = counters;
        this.abort = abort;
    }

    /**
     * Adds the reply for a fault. If keys had changed by then, the log cannot say how, so the
     * server stops.
     */
    void answer(Command command, Throwable fault, boolean changedKeys, Reply reply) {
        if (changedKeys || fault instanceof Error) {
            abort.accept(fault);
        }
        error(describe(command, fault), reply);
    }

    void error(String text, Reply reply) {
        counters.countError(text);
        reply.error(text);
    }

    static String describe(Command command, Throwable fault) {
        if (fault instanceof CommandException failure) {
            return failure.reply();
        } else if (fault instanceof WrongTypeException) {
            return "WRONGTYPE " + fault.getMessage();
        } else if (fault instanceof UnreadableValueException
                || fault instanceof TableFullException) {
            return "ERR " + fault.getMessage();
        }
        LOG.error(
                "A fault in Olivine stopped the command {}",
                command.name(),
                new RedactedFault(fault));
        return "ERR internal error; the server's log has the details";
    }
}
