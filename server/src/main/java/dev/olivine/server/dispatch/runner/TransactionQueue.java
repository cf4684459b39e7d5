package dev.olivine.server.dispatch.runner;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.olivine.protocol.Request;
import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFlag;
import dev.olivine.server.dispatch.api.CommandTrait;
import dev.olivine.server.session.ClientSession;
import dev.olivine.server.session.ServerCounters;
import dev.olivine.server.session.Transaction;
import dev.olivine.storage.keyspace.BusyScriptGate;
import dev.olivine.storage.keyspace.Keyspace;

import org.jspecify.annotations.Nullable;

/**
 * Queues one client's commands between MULTI and EXEC, and ends a transaction that will not run.
 */
final class TransactionQueue {
    private static final byte[] QUEUED = "+QUEUED\r\n".getBytes(US_ASCII);

    private final ClientSession session;
    private final UnitRunner units;
    private final BusyScriptGate busyScriptGate;
    private final Settings settings;
    private final ServerCounters counters;

    /** An EXEC was refused while a script was busy, when its watched keys could not be locked. */
    private boolean watchIsStale;

    TransactionQueue(
            ClientSession session,
            UnitRunner units,
            BusyScriptGate busyScriptGate,
            Settings settings,
            ServerCounters counters) {
        this.session = session;
        this.units = units;
        this.busyScriptGate = busyScriptGate;
        this.settings = settings;
        this.counters = counters;
    }

    void enqueue(Transaction transaction, Command command, Request request) {
        if (command.has(CommandFlag.NO_MULTI)) {
            throw CommandException.error(
                    "Command '" + command.name() + "' not allowed inside a transaction");
        } else if (command.needs().writes()) {
            var _ = units.admission.admit(command.needs(), request.size());
        }
        if (!transaction.hasFailed()) {
            long cost = Transaction.cost(request);
            if ((transaction.bytes() + cost) / 2
                    > settings.get(SettingCatalog.CLIENT_QUERY_BUFFER_LIMIT)) {
                counters.of(ServerCounters.Counter.CLIENT_QUERY_BUFFER_LIMIT_DISCONNECTIONS)
                        .increment();
                session.closing().afterReply();
                throw CommandException.error(
                        "transaction is larger than client-query-buffer-limit");
            } else if (!session.multi().reserve(cost)
                    || (command.copiesRequest() && !session.multi().reserveCopy(request.size()))) {
                throw new CommandException("OOM not enough memory to queue this command");
            }
            long shardSet = units.read(command, request);
            transaction.add(
                    request,
                    command.is(CommandTrait.LOCKS_AS_IT_GOES) ? Keyspace.ALL_SHARDS : shardSet,
                    command.needs());
        }
        session.reply().encoded(QUEUED, 0, QUEUED.length);
    }

    /**
     * Notes a request that did not run, and returns its error. A transaction cannot go on without
     * it.
     */
    String reject(@Nullable Command command, CommandException refusal) {
        Transaction transaction = session.multi().transaction();
        if (command == null || !command.is(CommandTrait.RUNS_TRANSACTION)) {
            if (transaction != null) {
                transaction.markFailed();
            }
            return refusal.reply();
        }
        if (busyScriptGate.isClosed()) {
            session.multi().end();
            watchIsStale = true;
        } else {
            discard();
        }
        return refusal.replyToExec();
    }

    /** Drops the transaction and the watched keys. It waits for a busy script, if there is one. */
    void discard() {
        session.multi().end();
        units.work.keyspace().waitForBusyScript(true);
        unwatch();
        units.work.keyspace().waitForBusyScript(false);
    }

    /** Stops watching the keys of an EXEC that a busy script turned away, once that has ended. */
    void endStaleWatch() {
        if (watchIsStale && !busyScriptGate.isClosed()) {
            unwatch();
        }
    }

    private void unwatch() {
        units.work.begin(session.multi().watch().shardSet());
        try {
            session.multi().unwatch(units.work.keyspace());
            watchIsStale = false;
        } finally {
            units.work.end();
        }
    }
}
