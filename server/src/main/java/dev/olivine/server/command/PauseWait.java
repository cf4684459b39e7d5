package dev.olivine.server.command;

import dev.olivine.protocol.Request;
import dev.olivine.server.blocking.Waiter;
import dev.olivine.server.blocking.Waiter.Ending;
import dev.olivine.server.engine.Pause;
import dev.olivine.server.session.Session;
import dev.olivine.server.session.Transaction;

import org.jspecify.annotations.Nullable;

import java.util.List;
import java.util.Objects;

/**
 * Holds one client's request back while CLIENT PAUSE forbids it. The client waits as a blocked one
 * does, for no key, so its earlier replies are sent, and nothing runs for it if it disconnects.
 */
final class PauseWait {
    private final Dispatch dispatch;
    private final Pause pause;
    private final Session session;
    private @Nullable Request held;

    PauseWait(Dispatch dispatch, Session session) {
        this.dispatch = dispatch;
        this.pause = dispatch.engine().pause();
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
        Waiter.Order order =
                new Waiter.Order(
                        session.id(), 0, List.of(), 0, _ -> false, null, () -> {}, _ -> {});
        Waiter waiter = dispatch.waiters().enter(order, Math.max(pause.millisLeft(), 1));
        held = request;
        session.setWaiter(waiter);
        if (!pause.addSleeper(session.id(), () -> waiter.end(Ending.TIMED_OUT))) {
            waiter.end(Ending.TIMED_OUT);
        }
        return true;
    }

    /** Waits, and returns the request to try again, or null if the client must close. */
    @Nullable Request release() {
        Request request = held;
        Ending ending = Objects.requireNonNull(session.waiter()).await();
        held = null;
        session.setWaiter(null);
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
        return Objects.requireNonNull(dispatch.table().find(queued)).isPassedOn(queued);
    }
}
