package dev.olivine.server.dispatch.runner;

import dev.olivine.protocol.Request;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.engine.ClientPause;
import dev.olivine.server.engine.blocking.BlockedClient;
import dev.olivine.server.engine.blocking.BlockedClient.Ending;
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
    private final ServerContext context;
    private final ClientPause pause;
    private final ClientSession session;
    private @Nullable Request held;

    PausedRequest(ServerContext context, ClientSession session) {
        this.context = context;
        this.pause = context.engine().pause();
        this.session = session;
    }

    boolean isHolding() {
        return held != null;
    }

    /** In a unit that is frozen: if a request may not run now, leaves the session with a waiter. */
    boolean holdsBack(Command command, Request request, @Nullable Transaction executed) {
        if (!forbids(command, request, executed)) {
            return false;
        }
        BlockedClient.Order order =
                new BlockedClient.Order(
                        session.id(), 0, List.of(), 0, _ -> false, null, () -> {}, _ -> {});
        BlockedClient blockedClient =
                context.blockedClients().enter(order, Math.max(pause.millisLeft(), 1));
        held = request;
        session.setBlockedClient(blockedClient);
        if (!pause.addSleeper(session.id(), () -> blockedClient.end(Ending.TIMED_OUT))) {
            blockedClient.end(Ending.TIMED_OUT);
        }
        return true;
    }

    /** Waits, and returns the request to try again, or null if the client must close. */
    @Nullable Request release() {
        Request request = held;
        Ending ending = Objects.requireNonNull(session.blockedClient()).await();
        held = null;
        session.setBlockedClient(null);
        pause.removeSleeper(session.id());
        if (ending == Ending.ABANDONED) {
            session.closeAfterReply();
            return null;
        }
        return request;
    }

    private boolean forbids(Command command, Request request, @Nullable Transaction executed) {
        return pause.stopsReads()
                || command.isPassedOn(request)
                || (executed != null && executed.requests().stream().anyMatch(this::isPassedOn));
    }

    private boolean isPassedOn(Request queued) {
        return Objects.requireNonNull(context.table().find(queued)).isPassedOn(queued);
    }
}
