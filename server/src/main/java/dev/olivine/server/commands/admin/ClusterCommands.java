package dev.olivine.server.commands.admin;

import static dev.olivine.server.dispatch.api.Command.control;
import static dev.olivine.server.dispatch.api.Command.write;
import static dev.olivine.server.dispatch.api.CommandTip.NONDETERMINISTIC;

import dev.olivine.server.dispatch.api.AclCategory;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.CommandBuilder;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.CommandFlag;
import dev.olivine.server.dispatch.api.CommandTable;
import dev.olivine.server.dispatch.api.HelpCommand;
import dev.olivine.server.dispatch.api.KeyUse;

/**
 * Declares the cluster commands, which fail on a single server. A cluster node replaces the bodies.
 */
public final class ClusterCommands {
    /** Clients match this exact text to tell a single server from a cluster. */
    private static final String NO_CLUSTER = "This instance has cluster support disabled";

    private ClusterCommands() {}

    public static CommandFamily family(CommandTable table) {
        return new CommandFamily(
                "cluster",
                control("cluster")
                        .summary("Describes a [cluster](../operate/cluster.md).")
                        .differs(
                                "No subcommand changes anything. A single server says `ERR "
                                        + NO_CLUSTER
                                        + "`.")
                        .container(),
                refused(
                        view("cluster|info")
                                .summary("Returns the cluster's state, as this node sees it.")),
                refused(
                        view("cluster|slots")
                                .summary(
                                        "Returns each group's slots, its leader and its"
                                                + " followers.")),
                refused(
                        view("cluster|shards")
                                .summary(
                                        "Returns each group's slots and nodes, with their"
                                                + " health.")),
                refused(
                        view("cluster|nodes")
                                .summary("Returns a line for each node.")
                                .differs("A node that leads any group is a `master`.")),
                refused(
                        control("cluster|myid")
                                .arity(2)
                                .evenWhileLoading()
                                .summary("Returns this node's id.")),
                refused(
                        control("cluster|keyslot key")
                                .arity(3)
                                .flags(CommandFlag.STALE)
                                .summary("Returns a key's hash slot.")),
                refused(
                        inSlot("cluster|countkeysinslot slot")
                                .arity(3)
                                .summary("Counts this node's keys in a slot.")),
                refused(
                        inSlot("cluster|getkeysinslot slot count")
                                .arity(4)
                                .tips(NONDETERMINISTIC)
                                .summary("Returns this node's keys in a slot.")),
                HelpCommand.of(table, "cluster"),
                refused(
                        control("asking")
                                .fast()
                                .in(AclCategory.CONNECTION)
                                .summary("Follows a cluster's ASK.")
                                .differs("It has no effect: no node sends ASK.")),
                refused(
                        write("restore-asking key ttl payload [option...]")
                                .minArity(4)
                                .key(KeyUse.OVERWRITE)
                                .grows()
                                .flags(CommandFlag.ASKING)
                                .in(AclCategory.KEYSPACE, AclCategory.DANGEROUS)
                                .summary("Receives a key of a slot that is moving.")
                                .differs("Always an error: only whole groups move.")));
    }

    private static CommandBuilder view(String name) {
        return control(name).arity(2).evenWhileLoading().tips(NONDETERMINISTIC);
    }

    private static CommandBuilder inSlot(String usage) {
        return control(usage)
                .flags(CommandFlag.STALE)
                .locks(Command.Scope.EVERY_SHARD)
                .differs("It walks all the keys of the slot's group.");
    }

    private static Command refused(CommandBuilder command) {
        return command.runs(
                _ -> {
                    throw CommandException.error(NO_CLUSTER);
                });
    }
}
