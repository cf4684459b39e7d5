package dev.olivine.server.command;

import dev.olivine.persistence.disk.RedactedFault;
import dev.olivine.server.session.Reply;
import dev.olivine.storage.UnreadableValueException;
import dev.olivine.storage.WrongTypeException;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns what a command's body throws into its reply. */
final class Faults {
    private static final Logger LOG = LoggerFactory.getLogger(Faults.class);

    private final Dispatch dispatch;

    Faults(Dispatch dispatch) {
        this.dispatch = dispatch;
    }

    /** Takes whether keys had changed by then, which leaves the keyspace in doubt. */
    void answer(Command command, Throwable fault, boolean changedKeys, Reply reply) {
        if (changedKeys || fault instanceof Error) {
            dispatch.engine().abort().accept(fault);
        }
        error(describe(command, fault), reply);
    }

    void error(String text, Reply reply) {
        dispatch.counters().countError(text);
        reply.error(text);
    }

    private static String describe(Command command, Throwable fault) {
        if (fault instanceof CommandException failure) {
            return failure.reply();
        } else if (fault instanceof WrongTypeException) {
            return "WRONGTYPE " + fault.getMessage();
        } else if (fault instanceof UnreadableValueException) {
            return "ERR " + fault.getMessage();
        }
        LOG.error(
                "A fault in Olivine stopped the command {}",
                command.name(),
                new RedactedFault(fault));
        return "ERR internal error; the server's log has the details";
    }
}
