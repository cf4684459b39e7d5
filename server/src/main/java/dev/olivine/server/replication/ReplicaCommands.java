package dev.olivine.server.replication;

import static dev.olivine.server.dispatch.api.Command.control;
import static dev.olivine.server.dispatch.api.CommandFlag.NOSCRIPT;
import static dev.olivine.server.dispatch.api.CommandFlag.NO_ASYNC_LOADING;
import static dev.olivine.server.dispatch.api.CommandFlag.STALE;

import dev.olivine.persistence.Persistence;
import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.disk.NoDisk;
import dev.olivine.server.config.value.Endpoint;
import dev.olivine.server.config.value.SettingsException;
import dev.olivine.server.dispatch.api.AclCategory;
import dev.olivine.server.dispatch.api.CommandBuilder;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.ServerCall;
import dev.olivine.server.replication.ReplicationProgress.Phase;
import dev.olivine.server.session.Reply;

import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.util.List;
import java.util.Locale;

/** The commands that set and show whom the server follows. */
public final class ReplicaCommands {
    private final Replication replication;
    private final Persistence persistence;

    public ReplicaCommands(Replication replication, Persistence persistence) {
        this.replication = replication;
        this.persistence = persistence;
    }

    public CommandFamily family() {
        return new CommandFamily(
                "server",
                following("replicaof")
                        .summary("Follows a Redis or Valkey, or with NO ONE takes over from it.")
                        .differs(
                                "An error inside MULTI. NO ONE replies once the data is on disk,"
                                    + " and [outlasts a"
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
                        .summary("Says whom the server follows, and how far it has come.")
                        .differs(
                                "A link that has"
                                    + " [stopped](../operate/replication.md#when-something-fails)"
                                    + " is `halted`.")
                        .runsWithServer(this::role),
                control("failover [option...]")
                        .minArity(1)
                        .admin()
                        .flags(STALE)
                        .summary("Hands over to a replica.")
                        .differs("Always an error: Olivine has no replicas.")
                        .runsWithServer(this::failOver));
    }

    private static CommandBuilder following(String name) {
        return control(name + " host port [FORCE]")
                .minArity(3)
                .admin()
                .flags(STALE, NO_ASYNC_LOADING);
    }

    private void replicaOf(ServerCall call) {
        Endpoint primary = nextEndpoint(call);
        boolean force = primary == null && call.accept("FORCE");
        if (call.hasNext()) {
            throw CommandException.syntax();
        } else if (call.inTransaction()) {
            throw CommandException.error("REPLICAOF is not allowed inside a transaction");
        } else if (primary != null && !persistence.hasDirectory()) {
            throw CommandException.error("Cannot follow a primary: " + NoDisk.REASON);
        }
        try {
            if (primary == null) {
                replication.promote(force);
            } else if (!replication.follow(primary)) {
                call.reply().status("OK Already connected to specified master");
                return;
            }
        } catch (IOException e) {
            throw CommandException.error("The role is unchanged: " + DataException.describe(e));
        }
        call.reply().ok();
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
        Endpoint primary = replication.primary();
        if (primary == null) {
            reply.array(3);
            reply.bulk("master");
            reply.integer(0);
            reply.array(0);
            return;
        }
        Phase phase = replication.progress().phase;
        reply.array(5);
        reply.bulk("slave");
        reply.bulk(primary.host());
        reply.integer(primary.port());
        reply.bulk(phase.name().toLowerCase(Locale.ROOT));
        reply.integer(phase == Phase.CONNECTED ? replication.progress().position.offset() : -1);
    }

    private void failOver(ServerCall call) {
        if (call.remaining() == 1 && call.accept("ABORT")) {
            throw CommandException.error("No failover in progress.");
        }
        throw CommandException.error(
                replication.primary() == null
                        ? "FAILOVER requires connected replicas, and Olivine cannot have any."
                        : "FAILOVER is not valid when server is a replica.");
    }
}
