package dev.olivine.server.dispatch.runner;

import dev.olivine.protocol.Request;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.CommandTable;
import dev.olivine.server.engine.ClientPause;
import dev.olivine.server.engine.blocking.BlockedClient;
import dev.olivine.server.engine.blocking.BlockedClient.WaitOutcome;
import dev.olivine.server.engine.blocking.BlockedClients;
import dev.olivine.server.session.ClientSession;
import dev.olivine.server.session.Transaction;

import org.jspecify.annotations.Nullable;

import java.util.List;
import java.util.Objects;

/**
 * Holds one client's request back while CLIENT PAUSE forbids it. The client waits as a blocked one
 * does, for no key, so its earlier replies are sent, and nothing runs for it if it disconnects.
 */
final class PausedRequest {
    private final ClientPause pause;
    private final BlockedClients blockedClients;
    private final CommandTable table;
    private final ClientSession session;
    private @Nullable Request held;

    PausedRequest(
            ClientPause pause,
            BlockedClients blockedClients,
            CommandTable table,
            ClientSession session) {
        this.pause = pause;
        this.blockedClients = blockedClients;
        this.table = table;
        this.session = session;
    }

    boolean isHolding() {
        return held != null;
    }

    /** Blocks the session if the pause forbids its request, and returns whether it did. */
    boolean holdsBack(Command command, Request request, @Nullable Transaction executed) {
        if (!forbids(pause, table, command, request, executed)) {
            return false;
        }
        BlockedClient.Demand demand =
                new BlockedClient.Demand(
                        session.id(), 0, List.of(), 0, _ -> false, null, () -> {}, _ -> {});
        BlockedClient blockedClient = blockedClients.enter(demand, Math.max(pause.millisLeft(), 1));
        held = request;
        session.blocking().set(blockedClient);
        if (!pause.addSleeper(session.id(), () -> blockedClient.end(WaitOutcome.TIMED_OUT))) {
            blockedClient.end(WaitOutcome.TIMED_OUT);
        }
        return true;
    }

    /** Waits, and returns the request to try again, or null if the client must close. */
    @Nullable Request release() {
        Request request = held;
        WaitOutcome ending = Objects.requireNonNull(session.blocking().current()).await();
        held = null;
        session.blocking().set(null);
        pause.removeSleeper(session.id());
        if (ending == WaitOutcome.ABANDONED) {
            session.closing().afterReply();
            return null;
        }
        return request;
    }

    /** Returns whether a pause that is on holds back a request, or the transaction that it runs. */
    static boolean forbids(
            ClientPause pause,
            CommandTable table,
            Command command,
            Request request,
            @Nullable Transaction executed) {
        return pause.stopsReads()
                || command.isPassedOn(request)
                || (executed != null
                        && executed.requests().stream()
                                .anyMatch(queued -> isPassedOn(table, queued)));
    }

    private static boolean isPassedOn(CommandTable table, Request queued) {
        return Objects.requireNonNull(table.find(queued)).isPassedOn(queued);
    }
}
