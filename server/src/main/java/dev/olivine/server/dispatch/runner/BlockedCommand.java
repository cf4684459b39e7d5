package dev.olivine.server.dispatch.runner;

import dev.olivine.persistence.log.EffectLog;
import dev.olivine.protocol.Request;
import dev.olivine.server.dispatch.api.BlockingRequest;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.engine.Engine;
import dev.olivine.server.engine.UnitOfWork;
import dev.olivine.server.engine.blocking.BlockedClient;
import dev.olivine.server.engine.blocking.BlockedClient.WaitOutcome;
import dev.olivine.server.engine.blocking.BlockedClients;
import dev.olivine.server.events.tracking.TrackedClient;
import dev.olivine.server.session.ClientFlag;
import dev.olivine.server.session.ClientSession;
import dev.olivine.server.session.Reply;

import org.jspecify.annotations.Nullable;

import java.util.Arrays;
import java.util.Objects;

/**
 * A command from when it blocks until its client has the reply.
 *
 * <p>The writer that serves it cannot use the client's session, whose thread may be sending earlier
 * replies or messages just then. It gets a stand-in, with the same database and protocol.
 */
final class BlockedCommand {
    /** What a blocked command needs of the server. */
    record Services(
            Engine engine,
            BlockedClients blockedClients,
            AccessControl accessControl,
            ErrorReplies errors) {}

    private final Services services;
    private final ErrorReplies errorReplies;
    private final Command command;
    private final Request request;
    private final BlockingRequest blockingRequest;
    private final ClientSession session;
    private final ClientSession standIn;
    private final long shardSet;
    private final long seenPosition;
    private final BlockedClient blockedClient;

    /** Null unless the client may cache the reply. */
    private final @Nullable TrackedClient tracker;

    /** Begins to wait, in the unit that found nothing. Its memory must be reserved. */
    BlockedCommand(
            Services services,
            Command command,
            Request request,
            BlockingRequest blockingRequest,
            ClientSession session,
            long shardSet,
            long seenPosition) {
        this.services = services;
        this.errorReplies = services.errors();
        this.command = command;
        this.request = request;
        this.blockingRequest = blockingRequest;
        this.session = session;
        this.shardSet = shardSet;
        this.seenPosition = seenPosition;
        TrackedClient current = session.subscriptions().tracker();
        tracker = command.reads() && current != null && current.remembersReads() ? current : null;
        standIn = new ClientSession(session.id(), session.allowance());
        standIn.select(session.database());
        standIn.reply().useVersion(session.reply().version());
        BlockedClient.Demand demand =
                new BlockedClient.Demand(
                        session.id(),
                        session.database(),
                        blockingRequest.keys(),
                        shardSet,
                        blockingRequest.isReady(),
                        blockingRequest.ifLost(),
                        session.blocking().disconnectCheck(),
                        this::serve);
        blockedClient =
                services.blockedClients()
                        .enter(
                                demand,
                                blockingRequest.timeoutMillis(),
                                blockingRequest.retry() == null
                                        ? WaitOutcome.TIMED_OUT
                                        : WaitOutcome.RETRY_DUE);
        session.blocking().set(blockedClient);
        if (blockingRequest.event() != null) {
            var _ =
                    blockingRequest
                            .event()
                            .happened()
                            .whenComplete((_, _) -> blockedClient.end(WaitOutcome.TIMED_OUT));
        }
    }

    /**
     * Waits until the log has what the command saw. If that is lost, its keys may have their
     * elements back with no write to say so. So the wait ends, and the reply becomes the log's
     * error.
     */
    void awaitLog() {
        EffectLog log = services.engine().log();
        log.await(seenPosition);
        if (!log.isKept(seenPosition)) {
            blockedClient.end(WaitOutcome.TIMED_OUT);
        }
    }

    /** Waits for the end and adds the reply. Returns the log position that this depends on. */
    long finish(UnitOfWork work) {
        WaitOutcome ending = blockedClient.await();
        long position = seenPosition;
        if (ending != WaitOutcome.SERVED) {
            work.begin(shardSet);
            try {
                services.blockedClients().leave(blockedClient);
            } finally {
                position = work.end();
            }
        }
        session.blocking().set(null);
        if (blockingRequest.event() != null) {
            blockingRequest.event().happened().cancel(false);
        }
        session.allowance().release(blockingRequest.heapBytes());
        if (tracker != null) {
            // The write that ended the wait has used up the tracking of its key.
            tracker.invalidateNow(blockingRequest.keys());
        }
        Reply reply = session.reply();
        switch (ending) {
            case SERVED -> {
                int size = standIn.reply().size();
                reply.encoded(standIn.reply().detach(), 0, size);
                work.noteLogged(blockedClient.servedPosition());
                return blockedClient.servedPosition();
            }
            case TIMED_OUT -> {
                if (blockingRequest.event() == null) {
                    reply.nilArray();
                } else {
                    blockingRequest.event().answer().accept(reply);
                }
            }
            case RETRY_DUE -> {}
            case DEMOTED -> answerDemotion(reply);
            case MOVED -> {
                errorReplies.error(
                        Objects.requireNonNull(services.engine().log().describeLoss(seenPosition)),
                        reply);
                return 0;
            }
            case UNBLOCKED ->
                    errorReplies.error("UNBLOCKED client unblocked via CLIENT UNBLOCK", reply);
            case KEY_LOST -> {
                errorReplies.error(blockedClient.loss(), reply);
                return position;
            }
            case ABANDONED -> {
                session.closing().afterReply();
                return 0;
            }
        }
        return seenPosition;
    }

    /**
     * Returns the request that is to give the reply, if {@link #finish} gave none. It calls the
     * command as the client did, since {@code rename-command} may have taken its own name away.
     */
    @Nullable Request retry() {
        Request retry = blockingRequest.retry();
        if (retry == null || blockedClient.await() != WaitOutcome.RETRY_DUE) {
            return null;
        }
        int start = request.offset(0);
        return CommandRenamer.withName(
                Arrays.copyOfRange(request.data(), start, start + request.length(0)), retry);
    }

    void abandon(UnitOfWork work) {
        blockedClient.end(WaitOutcome.ABANDONED);
        var _ = finish(work);
    }

    private void answerDemotion(Reply reply) {
        if (session.flags().contains(ClientFlag.FOLLOWS_REDIRECTS)
                && blockingRequest.event() == null) {
            errorReplies.error(services.engine().role().redirection(), reply);
            return;
        }
        errorReplies.error(
                "UNBLOCKED force unblock from blocking operation, instance state changed"
                        + " (master -> replica?)",
                reply);
        session.closing().afterReply();
    }

    private void serve(UnitOfWork work) {
        Call call =
                new RunningCall(
                        services.engine().keyspace(),
                        standIn,
                        work,
                        new MemoryRoute(standIn, work));
        long edits = work.keyspace().edits();
        try {
            if (session.login().isRestricted()) {
                services.accessControl()
                        .check(session, command, request); // Its rules may have changed.
            }
            call.events().name(command.event());
            if (!blockingRequest.attempt().test(call)) {
                throw new IllegalStateException("a key that was ready gave nothing");
            }
        } catch (RuntimeException | Error e) {
            standIn.reply().truncate(0);
            errorReplies.answer(command, e, work.keyspace().edits() != edits, standIn.reply());
        }
        work.settleClaims();
    }
}
