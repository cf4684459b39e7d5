package dev.olivine.cluster.serve;

import dev.olivine.cluster.group.Groups;
import dev.olivine.cluster.group.Leadership;
import dev.olivine.server.collections.Counts;
import dev.olivine.server.collections.Timeout;
import dev.olivine.server.command.Call;
import dev.olivine.server.command.CommandException;
import dev.olivine.server.replication.WaitCommands;
import dev.olivine.server.session.Reply;
import dev.olivine.server.session.Session;
import dev.olivine.server.settings.ClusterSettings;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.ObjIntConsumer;
import java.util.stream.Stream;

/**
 * WAIT and WAITAOF. A write is acknowledged only when its leader and a follower have synced it, so
 * there is nothing to wait for but the second follower.
 */
final class Waits {
    private static final int FOLLOWERS = ClusterSettings.COPIES - 1;
    private static final Duration POLL = Duration.ofMillis(2);
    private static final Duration SLOWEST_POLL = Duration.ofMillis(100);

    private final Groups groups;

    Waits(Groups groups) {
        this.groups = groups;
    }

    void replicas(Call call) {
        await(call, "WAIT", call.nextLong(), Reply::integer);
    }

    void synced(Call call) {
        var _ = WaitCommands.nextZeroOrOne(call);
        await(
                call,
                "WAITAOF",
                Counts.nextAtLeast(call, 0, "value is out of range, must be positive"),
                (reply, count) -> {
                    reply.array(2);
                    reply.integer(1);
                    reply.integer(count);
                });
    }

    private void await(Call call, String command, long wanted, ObjIntConsumer<Reply> answer) {
        long timeoutMillis = Timeout.nextMillis(call);
        if (wanted < FOLLOWERS) {
            answer.accept(call.reply(), 1);
            return;
        }
        List<BooleanSupplier> led =
                groups.all().stream()
                        .flatMap(group -> Stream.ofNullable(group.serving()))
                        .map(Leadership::watchFollowers)
                        .toList();
        if (led.isEmpty()) {
            throw CommandException.error(command + " cannot be used with replica instances.");
        }
        BooleanSupplier everywhere = () -> led.stream().allMatch(BooleanSupplier::getAsBoolean);
        CompletableFuture<Boolean> enough = new CompletableFuture<>();
        call.answerAfter(
                enough,
                timeoutMillis,
                reply -> {
                    enough.complete(false);
                    answer.accept(reply, everywhere.getAsBoolean() ? FOLLOWERS : 1);
                });
        if (wanted == FOLLOWERS && !enough.isDone()) {
            Session session = call.session();
            var _ =
                    call.finalPosition()
                            .thenRun(
                                    () ->
                                            Thread.startVirtualThread(
                                                    () -> poll(session, everywhere, enough)));
        }
    }

    /** Ratis tells nobody when a follower that was not needed catches up. */
    private static void poll(
            Session session, BooleanSupplier everywhere, CompletableFuture<Boolean> enough) {
        for (long nanos = POLL.toNanos();
                !enough.isDone() && session.isBlocked();
                nanos = Math.min(nanos + nanos / 4, SLOWEST_POLL.toNanos())) {
            LockSupport.parkNanos(nanos);
            if (everywhere.getAsBoolean()) {
                enough.complete(true);
            }
        }
    }
}
