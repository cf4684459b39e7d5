package dev.olivine.cluster.serve;

import static java.util.stream.Collectors.toCollection;

import dev.olivine.cluster.group.LeaderTerm;
import dev.olivine.cluster.group.SlotGroups;
import dev.olivine.server.commands.collections.BlockingTimeout;
import dev.olivine.server.commands.collections.CountArguments;
import dev.olivine.server.config.ClusterSettings;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.ServerCall;
import dev.olivine.server.replication.WaitCommands;
import dev.olivine.server.session.ClientSession;
import dev.olivine.server.session.Reply;

import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.ObjIntConsumer;
import java.util.stream.Stream;

/**
 * WAIT and WAITAOF. A write is acknowledged only when its leader and a follower have synced it, so
 * there is nothing to wait for but the second follower.
 */
final class ClusterWaitCommands {
    private static final int FOLLOWERS = ClusterSettings.COPIES - 1;
    private static final Duration POLL = Duration.ofMillis(2);
    private static final Duration SLOWEST_POLL = Duration.ofMillis(100);

    /** A wait for both followers of one group. */
    private record Watch(LeaderTerm leaderTerm, BooleanSupplier bothHaveSynced) {
        boolean isMet() {
            return bothHaveSynced.getAsBoolean();
        }
    }

    private final SlotGroups groups;

    ClusterWaitCommands(SlotGroups groups) {
        this.groups = groups;
    }

    void replicas(ServerCall call) {
        await(call, "WAIT", call.nextLong(), Reply::integer);
    }

    void synced(ServerCall call) {
        var _ = WaitCommands.nextZeroOrOne(call);
        await(
                call,
                "WAITAOF",
                CountArguments.nextAtLeast(call, 0, "value is out of range, must be positive"),
                (reply, count) -> {
                    reply.array(2);
                    reply.integer(1);
                    reply.integer(count);
                });
    }

    private void await(ServerCall call, String command, long wanted, ObjIntConsumer<Reply> answer) {
        long timeoutMillis = BlockingTimeout.nextMillis(call);
        if (wanted < FOLLOWERS) {
            answer.accept(call.reply(), 1);
            return;
        }
        Queue<Watch> unmet =
                groups.all().stream()
                        .flatMap(group -> Stream.ofNullable(group.serving()))
                        .map(leaderTerm -> new Watch(leaderTerm, leaderTerm.watchFollowers()))
                        .collect(toCollection(ConcurrentLinkedQueue::new));
        if (unmet.isEmpty()) {
            throw CommandException.error(command + " cannot be used with replica instances.");
        }
        CompletableFuture<Boolean> over = new CompletableFuture<>();
        call.answerAfter(
                over,
                timeoutMillis,
                reply -> {
                    over.complete(true);
                    unmet.removeIf(Watch::isMet);
                    answer.accept(reply, unmet.isEmpty() ? FOLLOWERS : 1);
                });
        if (wanted == FOLLOWERS && !over.isDone()) {
            ClientSession session = call.session();
            var _ =
                    call.finalPosition()
                            .thenRun(
                                    () ->
                                            Thread.startVirtualThread(
                                                    () -> poll(session, unmet, over)));
        }
    }

    /**
     * Ratis tells nobody when a follower that was not needed catches up. A former leader can never
     * learn of it, so the end of a term ends the wait too.
     */
    private static void poll(
            ClientSession session, Queue<Watch> unmet, CompletableFuture<Boolean> over) {
        for (long nanos = POLL.toNanos();
                !over.isDone() && session.blocking().isWaiting();
                nanos = Math.min(nanos + nanos / 4, SLOWEST_POLL.toNanos())) {
            LockSupport.parkNanos(nanos);
            unmet.removeIf(Watch::isMet);
            if (unmet.isEmpty() || unmet.stream().anyMatch(watch -> watch.leaderTerm().isOver())) {
                over.complete(true);
            }
        }
    }
}
