package dev.olivine.server.replication;

import static dev.olivine.server.dispatch.api.Command.control;
import static dev.olivine.server.dispatch.api.CommandFlag.NOSCRIPT;
import static dev.olivine.server.dispatch.api.CommandFlag.NO_ASYNC_LOADING;
import static dev.olivine.server.dispatch.api.CommandFlag.STALE;

import dev.olivine.persistence.Persistence;
import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.disk.NoDisk;
import dev.olivine.server.commands.debug.DebugSubcommand;
import dev.olivine.server.config.value.Endpoint;
import dev.olivine.server.config.value.SettingsException;
import dev.olivine.server.dispatch.api.AclCategory;
import dev.olivine.server.dispatch.api.CommandBuilder;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.CommandTrait;
import dev.olivine.server.dispatch.api.ServerCall;
import dev.olivine.server.replication.primary.ConnectedReplica;
import dev.olivine.server.replication.replica.ReplicationProgress.Phase;
import dev.olivine.server.session.Reply;

import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.util.List;
import java.util.Locale;

/** The commands that set and show whom the server follows. */
public final class RoleCommands {

    private final Replication replication;
    private final Persistence persistence;

    public RoleCommands(Replication replication, Persistence persistence) {
        this.replication = replication;
        this.persistence = persistence;
    }

    public CommandFamily family() {
        return new CommandFamily(
                "server",
                following("replicaof")
                        .summary("Follows a primary, or with NO ONE takes over from it.")
                        .differs(
                                "Inside MULTI, the role changes as EXEC ends. NO ONE replies once"
                                    + " the data is on disk, and [outlasts a"
                                    + " restart](../operate/replication.md#taking-over). A halted"
                                    + " replica needs NO ONE FORCE.")
                        .runsWithServer(this::replicaOf),
                following("slaveof")
                        .summary("The old name of REPLICAOF.")
                        .runsWithServer(this::replicaOf),
                control("role")
                        .evenWhileLoading()
                        .fast()
                        .flags(NOSCRIPT)
                        .in(AclCategory.ADMIN, AclCategory.DANGEROUS)
                        .summary("Says whom the server follows or who follows it, and how far.")
                        .differs(
                                "A link that has"
                                    + " [stopped](../operate/replication.md#when-something-fails)"
                                    + " is `halted`.")
                        .runsWithServer(this::role));
    }

    public DebugSubcommand debugSubcommand() {
        return new DebugSubcommand(
                "CHANGE-REPL-ID",
                0,
                0,
                DebugSubcommand.ShardUse.UNLOCKED,
                "Drops the replication ids and the backlog, so that every link takes a full sync.",
                this::changeId);
    }

    private void changeId(ServerCall call) {
        if (replication.failover().isRunning()) {
            throw CommandException.error("DEBUG CHANGE-REPL-ID not allowed while failing over.");
        }
        try {
            replication.forgetHistory();
        } catch (IOException e) {
            throw CommandException.error("Cannot change the id: " + DataException.describe(e));
        }
        call.reply().ok();
    }

    private static CommandBuilder following(String name) {
        return control(name + " host port [FORCE]")
                .minArity(3)
                .admin()
                .flags(STALE, NO_ASYNC_LOADING)
                .is(CommandTrait.ENDS_FULL_SYNC);
    }

    private void replicaOf(ServerCall call) {
        Endpoint wanted = nextEndpoint(call);
        boolean force = wanted == null && call.accept("FORCE");
        if (call.hasNext()) {
            throw CommandException.syntax();
        } else if (replication.failover().isRunning()) {
            throw CommandException.error("REPLICAOF not allowed while failing over.");
        } else if (wanted != null && !persistence.hasDirectory()) {
            throw CommandException.error("Cannot follow a primary: " + NoDisk.REASON);
        }
        boolean isUnchanged = wanted != null && replication.isFollowing(wanted);
        try {
            if (call.inTransaction()) {
                changeAfterTransaction(call, wanted, force);
            } else {
                change(wanted, force);
            }
        } catch (IOException e) {
            throw CommandException.error("The role is unchanged: " + DataException.describe(e));
        }
        call.reply().status(isUnchanged ? "OK Already connected to specified master" : "OK");
    }

    private void change(@Nullable Endpoint wanted, boolean force) throws IOException {
        if (wanted == null) {
            replication.promote(force);
        } else {
            replication.follow(wanted);
        }
    }

    /**
     * Sentinel sends the command in a transaction, which holds shards. So the change is made just
     * after that, and before its reply is sent.
     */
    private void changeAfterTransaction(ServerCall call, @Nullable Endpoint wanted, boolean force)
            throws IOException {
        if (wanted == null) {
            replication.requireWholeData(force);
        }
        replication.recordSetting(wanted);
        call.afterTransaction(
                () -> {
                    try {
                        change(wanted, force);
                    } catch (IOException e) {
                        throw CommandException.error(
                                "The transaction has run, but the role is unchanged: "
                                        + DataException.describe(e));
                    }
                });
    }

    private static @Nullable Endpoint nextEndpoint(ServerCall call) {
        try {
            return Endpoint.parse(List.of(call.nextText(), call.nextText())).orElse(null);
        } catch (SettingsException e) {
            throw CommandException.error(String.valueOf(e.getMessage()));
        }
    }

    private void role(ServerCall call) {
        Reply reply = call.reply();
        Endpoint followed = replication.followed();
        long offset = replication.reportedOffset(replication.status());
        if (followed == null) {
            describePrimary(offset, reply);
            return;
        }
        Phase phase = replication.progress().phase();
        reply.array(5);
        reply.bulk("slave");
        reply.bulk(followed.host());
        reply.integer(followed.port());
        reply.bulk(phase.name().toLowerCase(Locale.ROOT));
        reply.integer(phase == Phase.CONNECTED ? offset : -1);
    }

    private void describePrimary(long offset, Reply reply) {
        List<ConnectedReplica> online =
                replication.primary().replicas().list().stream()
                        .filter(ConnectedReplica::isOnline)
                        .toList();
        reply.array(3);
        reply.bulk("master");
        reply.integer(offset);
        reply.array(online.size());
        for (ConnectedReplica replica : online) {
            reply.array(3);
            reply.bulk(replica.host());
            reply.bulk(Integer.toString(replica.port()));
            reply.bulk(Long.toString(replica.offset()));
        }
    }
}
