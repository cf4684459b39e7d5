package dev.olivine.cluster.serve;

import dev.olivine.cluster.gossip.Topology;
import dev.olivine.cluster.group.Compactor;
import dev.olivine.cluster.group.SlotGroups;
import dev.olivine.cluster.plan.Slots;
import dev.olivine.protocol.Request;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandTable;
import dev.olivine.server.dispatch.api.ServerCall;
import dev.olivine.server.engine.Engine;
import dev.olivine.storage.keyspace.Database;

import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;

/** Gives commands their meaning on a cluster's node, and refuses those that can have none. */
public final class NodeCommands {
    private final CommandTable table;
    private final Engine engine;

    public NodeCommands(CommandTable table, Engine engine) {
        this.table = table;
        this.engine = engine;
    }

    /**
     * Defines the commands that describe the cluster. {@code byTls} says whether the listed ports
     * use TLS.
     */
    public void describe(Topology topology, boolean byTls) {
        TopologyReplies replies = new TopologyReplies(topology);
        define("cluster|info", replies::info);
        define("cluster|slots", replies::slots);
        define("cluster|shards", call -> replies.shards(call, byTls));
        define("cluster|nodes", replies::nodes);
        define("cluster|myid", call -> call.reply().bulk(topology.self().id()));
        define("cluster|keyslot", call -> call.reply().integer(Slots.of(call.nextBytes())));
        define(
                "cluster|countkeysinslot",
                call -> SlotKeys.answer(call, engine, topology.plan(), false));
        define(
                "cluster|getkeysinslot",
                call -> SlotKeys.answer(call, engine, topology.plan(), true));
        define("role", replies::role);
        define("asking", call -> call.reply().ok());
        refuse(
                "restore-asking",
                "RESTORE-ASKING is not supported: only whole groups move between nodes");
        refuse("swapdb", "SWAPDB is not allowed in cluster mode");
        refuse("replicaof", "REPLICAOF not allowed in cluster mode.");
        refuse("slaveof", "REPLICAOF not allowed in cluster mode.");
        refuse(
                "failover",
                "FAILOVER not allowed in cluster mode. A node that shuts down hands its groups"
                        + " over.");
        refuse("psync", "PSYNC is not allowed in cluster mode: a node's copies are its groups'.");
        refuse(
                "sync",
                "SYNC is not allowed in cluster mode. Use SAVE, and copy the groups' snapshots.");
    }

    public void store(SlotGroups groups, Compactor compactor) {
        ClusterWaitCommands waits = new ClusterWaitCommands(groups);
        define("wait", waits::replicas);
        define("waitaof", waits::synced);
        define("flushdb", NodeCommands::flush);
        define("flushall", NodeCommands::flush);
        define("lastsave", call -> call.reply().integer(compactor.savedAtMillis() / 1000));
        define(
                "save",
                call -> {
                    if (!compactor.saveAll().join()) {
                        throw CommandException.error(
                                "Cannot save every group: this node is catching up, a leader is"
                                        + " changing, or the server's log has the cause");
                    }
                    call.reply().ok();
                });
        define(
                "bgsave",
                call -> {
                    if (call.accept("CANCEL")) {
                        throw CommandException.error(
                                "BGSAVE CANCEL is not allowed in cluster mode");
                    }
                    call.accept("SCHEDULE");
                    call.expectEnd();
                    var _ = compactor.saveAll();
                    call.reply().status("Background saving started");
                });
        define(
                "bgrewriteaof",
                call -> {
                    compactor.rewriteAll();
                    call.reply().status("Background append only file rewriting started");
                });
    }

    public void share(PublishRelay relay, ClusterFunctions functions) {
        named("publish").redefine(locally -> call -> relay.publish(call, false, locally));
        named("spublish").redefine(locally -> call -> relay.publish(call, true, locally));
        named("function|load").redefine(locally -> call -> functions.load(call, locally));
        named("function|delete").redefine(locally -> call -> functions.delete(call, locally));
        for (String change : List.of("flush", "restore")) {
            named("function|" + change)
                    .redefine(locally -> call -> functions.change(call, locally));
        }
    }

    /** Empties the groups that this node leads. Clients send it to every node. */
    private static void flush(ServerCall call) {
        var _ = call.accept("ASYNC") || call.accept("SYNC");
        call.expectEnd();
        for (Database db : call.databases()) {
            db.clear();
            call.effects().logIn(db, Request.of("FLUSHDB"));
        }
        call.reply().ok();
    }

    private void refuse(String name, String error) {
        define(
                name,
                _ -> {
                    throw CommandException.error(error);
                });
    }

    private void define(String name, Consumer<ServerCall> body) {
        named(name).redefine(_ -> body);
    }

    private Command named(String name) {
        return Objects.requireNonNull(table.named(name)).command();
    }
}
