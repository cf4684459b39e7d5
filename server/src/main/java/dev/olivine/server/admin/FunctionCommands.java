package dev.olivine.server.admin;

import static dev.olivine.server.command.Category.SCRIPTING;
import static dev.olivine.server.command.Command.control;
import static dev.olivine.server.command.Command.write;
import static dev.olivine.server.command.Flag.NOSCRIPT;
import static dev.olivine.server.command.Tip.ALL_SUCCEED;
import static dev.olivine.server.command.Tip.TO_ALL_SHARDS;

import dev.olivine.server.command.Call;
import dev.olivine.server.command.CommandException;
import dev.olivine.server.command.CommandTable;
import dev.olivine.server.command.Family;
import dev.olivine.server.command.Help;

/** FUNCTION FLUSH, which test harnesses send beside FLUSHALL to get a clean server. */
public final class FunctionCommands {
    private FunctionCommands() {}

    public static Family family(CommandTable table) {
        return new Family(
                "scripting",
                control("function")
                        .summary("Manages function libraries.")
                        .differs("Libraries cannot be loaded.")
                        .container(),
                write("function|flush [ASYNC | SYNC]")
                        .minArity(2)
                        .flags(NOSCRIPT)
                        .in(SCRIPTING)
                        .tips(TO_ALL_SHARDS, ALL_SUCCEED)
                        .summary("Leaves the server with no function library, as it always is.")
                        .runs(FunctionCommands::flush),
                Help.of(table, "function", SCRIPTING));
    }

    private static void flush(Call call) {
        if (call.hasNext() && !call.accept("ASYNC") && !call.accept("SYNC")) {
            throw CommandException.error("FUNCTION FLUSH only supports SYNC|ASYNC option");
        }
        call.expectEnd();
        call.reply().ok();
    }
}
