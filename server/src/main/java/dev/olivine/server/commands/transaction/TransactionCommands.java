package dev.olivine.server.commands.transaction;

import static dev.olivine.server.dispatch.api.AclCategory.TRANSACTION;
import static dev.olivine.server.dispatch.api.Command.Scope.ENDS_TRANSACTION;
import static dev.olivine.server.dispatch.api.Command.Scope.WATCHED;
import static dev.olivine.server.dispatch.api.Command.control;
import static dev.olivine.server.dispatch.api.CommandFlag.NOSCRIPT;
import static dev.olivine.server.dispatch.api.CommandFlag.NO_MULTI;
import static dev.olivine.server.dispatch.api.CommandFlag.SKIP_COMMANDLOG;
import static dev.olivine.server.dispatch.api.KeyUse.INSPECT;

import dev.olivine.protocol.Request;
import dev.olivine.server.dispatch.api.CommandBuilder;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.CommandTrait;
import dev.olivine.server.dispatch.api.ServerCall;
import dev.olivine.server.session.ClientSession;
import dev.olivine.server.session.Transaction;
import dev.olivine.storage.Key;

/**
 * MULTI, EXEC, DISCARD, WATCH and UNWATCH.
 *
 * <p>EXEC runs as one unit of work, holding the shard locks of every queued command and watched
 * key. No client can see it half done, and its effects reach the log together.
 */
public final class TransactionCommands {
    /** Estimated heap overhead for each watched key. */
    private static final int WATCH_OVERHEAD_BYTES = 320;

    private TransactionCommands() {}

    public static CommandFamily family() {
        return new CommandFamily(
                "transactions",
                step("multi")
                        .is(CommandTrait.BEGINS_TRANSACTION)
                        .flags(NO_MULTI)
                        .summary("Queues the commands that follow, until EXEC or DISCARD.")
                        .runsWithServer(TransactionCommands::multi),
                control("exec")
                        .is(CommandTrait.RUNS_TRANSACTION)
                        .needsSession()
                        .locks(ENDS_TRANSACTION)
                        .evenWhileLoading()
                        .flags(NOSCRIPT, SKIP_COMMANDLOG)
                        .in(TRANSACTION)
                        .summary(
                                "Runs the queued commands as one, unless a watched key has"
                                        + " changed.")
                        .runsWithServer(TransactionCommands::exec),
                step("discard")
                        .locks(ENDS_TRANSACTION)
                        .summary("Drops the queued commands.")
                        .runsWithServer(TransactionCommands::discard),
                step("watch key...")
                        .is(CommandTrait.WATCHES_KEYS)
                        .minArity(2)
                        .allKeys(INSPECT)
                        .flags(NO_MULTI)
                        .summary(
                                "Makes the next EXEC fail if any of these keys changes or expires.")
                        .runsWithServer(TransactionCommands::watch),
                step("unwatch")
                        .locks(WATCHED)
                        .summary("Stops watching keys.")
                        .runsWithServer(TransactionCommands::unwatch));
    }

    private static CommandBuilder step(String usage) {
        return control(usage).ownState().needsSession().fast().in(TRANSACTION);
    }

    private static void multi(ServerCall call) {
        call.session().multi().begin();
        call.reply().ok();
    }

    private static void exec(ServerCall call) {
        Transaction transaction = open(call, "EXEC");
        boolean watchedKeyChanged = call.session().multi().watch().hasChanged(call.keyspace());
        call.session().multi().unwatch(call.keyspace());
        try {
            if (transaction.hasFailed()) {
                throw new CommandException(
                        "EXECABORT Transaction discarded because of previous errors.");
            } else if (watchedKeyChanged) {
                call.reply().nilArray();
            } else {
                call.reply().array(transaction.requests().size());

                for (Request queued : transaction.requests()) {
                    call.runQueued(queued);
                }
            }
        } finally {
            call.session().multi().end();
        }
    }

    private static void discard(ServerCall call) {
        open(call, "DISCARD");
        call.session().multi().end();
        unwatch(call);
    }

    private static void watch(ServerCall call) {
        ClientSession session = call.session();
        while (call.hasNext()) {
            Key key = call.nextKey();
            long cost = (long) key.length() + WATCH_OVERHEAD_BYTES;
            if (!session.multi().chargeWatch(cost)) {
                throw new CommandException("OOM not enough memory to watch these keys");
            } else if (!call.db().watch(key, session.multi().watch())) {
                session.multi().chargeWatch(-cost);
            }
        }
        call.reply().ok();
    }

    private static void unwatch(ServerCall call) {
        call.session().multi().unwatch(call.keyspace());
        call.reply().ok();
    }

    private static Transaction open(ServerCall call, String command) {
        Transaction transaction = call.session().multi().transaction();
        if (transaction == null) {
            throw CommandException.error(command + " without MULTI");
        }
        return transaction;
    }
}
