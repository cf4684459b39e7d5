package dev.olivine.server.commands.connection;

import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.CommandFamily.RedisModule;
import dev.olivine.server.dispatch.api.CommandTable;
import dev.olivine.server.session.Reply;

import java.util.List;

/** MODULE LIST, which names the extensions as the modules of Redis whose commands they have. */
public final class ModuleCommand {
    private ModuleCommand() {}

    public static CommandFamily family(CommandTable table) {
        return new CommandFamily(
                "server",
                Command.control("module LIST")
                        .minArity(2)
                        .summary("Lists the extensions, by the names of Redis's modules.")
                        .differs("Every other subcommand is an error.")
                        .runs(call -> run(call, table)));
    }

    /** Writes the list, which HELLO also has. */
    static void list(Reply reply, CommandTable table) {
        List<RedisModule> modules = table.modules();
        reply.array(modules.size());
        for (RedisModule module : modules) {
            reply.map(4);
            reply.field("name", module.name());
            reply.field("ver", module.version());
            reply.field("path", "");
            reply.bulk("args");
            reply.array(0);
        }
    }

    private static void run(Call call, CommandTable table) {
        if (!call.accept("LIST")) {
            throw CommandException.error("Olivine cannot load modules");
        }
        call.expectEnd();
        list(call.reply(), table);
    }
}
