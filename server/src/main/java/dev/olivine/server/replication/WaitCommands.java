package dev.olivine.server.replication;

import static dev.olivine.server.dispatch.api.Command.control;

import dev.olivine.persistence.Persistence;
import dev.olivine.server.commands.collections.BlockingTimeout;
import dev.olivine.server.commands.collections.CountArguments;
import dev.olivine.server.dispatch.api.AclCategory;
import dev.olivine.server.dispatch.api.CommandBuilder;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.CommandTip;
import dev.olivine.server.dispatch.api.ServerCall;
import dev.olivine.server.replication.primary.ConnectedReplicas;
import dev.olivine.server.replication.primary.Primary;

import java.util.concurrent.CompletableFuture;
import java.util.function.IntSupplier;

/** WAIT and WAITAOF. */
public final class WaitCommands {
    private final Persistence persistence;
    private final ConnectedReplicas connected;

    public WaitCommands(Persistence persistence, Primary primary) {
        this.connected = primary.replicas();
        this.persistence = persistence;
    }

    public CommandFamily family() {
        return new CommandFamily(
                "generic",
                waiting("wait numreplicas timeout")
                        .arity(3)
                        .summary("Waits until replicas have this client's writes, and counts them.")
                        .differs(
                                "For a client that has written, it also waits for other clients'"
                                        + " writes so far.")
                        .runsWithServer(this::awaitReplicas),
                waiting("waitaof numlocal numreplicas timeout")
                        .arity(4)
                        .summary("Waits until this client's writes are synced to disk.")
                        .differs("It starts a sync at once, whatever `appendfsync` says.")
                        .runsWithServer(this::awaitSync));
    }

    public static boolean nextZeroOrOne(ServerCall call) {
        long value = call.nextLong();
        if (value != 0 && value != 1) {
            throw CommandException.error("value is out of range, value must between 0 and 1");
        }
        return value == 1;
    }

    private static CommandBuilder waiting(String usage) {
        return control(usage)
                .blocking()
                .in(AclCategory.CONNECTION)
                .tips(CommandTip.TO_ALL_SHARDS, CommandTip.LEAST);
    }

    private void awaitReplicas(ServerCall call) {
        if (call.isOnReplica()) {
            throw CommandException.error(
                    "WAIT cannot be used with replica instances. Please also note that if a replica"
                            + " is configured to be writable (which is not the default) writes to"
                            + " replicas are just local and are not propagated.");
        }
        long replicas = call.nextLong();
        long timeoutMillis = BlockingTimeout.nextMillis(call);
        long offset = offsetToReach(call);
        IntSupplier count = () -> connected.count(replica -> replica.hasApplied(offset));
        call.answerAfter(
                connected.whenApplied(offset, () -> count.getAsInt() >= replicas),
                timeoutMillis,
                reply -> reply.integer(count.getAsInt()));
    }

    private void awaitSync(ServerCall call) {
        boolean local = nextZeroOrOne(call);
        long replicas =
                CountArguments.nextAtLeast(call, 0, "value is out of range, must be positive");
        long timeoutMillis = BlockingTimeout.nextMillis(call);
        if (call.isOnReplica()) {
            throw CommandException.error(
                    "WAITAOF cannot be used with replica instances. Please also note that writes to"
                            + " replicas are just local and are not propagated.");
        } else if (local && !persistence.logStatus().enabled()) {
            throw CommandException.error(
                    "WAITAOF cannot be used when numlocal is set but appendonly is disabled.");
        }
        long position = call.lastWritePosition();
        CompletableFuture<?> synced =
                local && !call.inTransaction() && !persistence.isSynced(position)
                        ? persistence.requestSync()
                        : CompletableFuture.completedFuture(true);
        long offset = offsetToReach(call);
        IntSupplier count = () -> connected.count(replica -> replica.hasSynced(offset));
        CompletableFuture<?> enough =
                connected.whenSynced(offset, () -> count.getAsInt() >= replicas);
        CompletableFuture<?> both = CompletableFuture.allOf(synced, enough);
        var _ = both.whenComplete((_, _) -> enough.cancel(false));
        call.answerAfter(
                both,
                timeoutMillis,
                reply -> {
                    reply.array(2);
                    reply.integer(persistence.isSynced(position) ? 1 : 0);
                    reply.integer(count.getAsInt());
                });
    }

    /**
     * Noting each write's own offset would cost every write, so this is the latest of anybody's.
     */
    private long offsetToReach(ServerCall call) {
        return call.hasWritten() ? persistence.streamOffsetOfWrites() : 0;
    }
}
