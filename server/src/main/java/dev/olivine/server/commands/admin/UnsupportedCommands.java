package dev.olivine.server.commands.admin;

import static dev.olivine.server.dispatch.api.Command.control;
import static dev.olivine.server.dispatch.api.Command.read;

import dev.olivine.server.commands.info.BuildVersion;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;

/** MODULE and LOLWUT, which reply that Olivine lacks the feature instead of being unknown. */
public final class UnsupportedCommands {

    private UnsupportedCommands() {}

    public static CommandFamily family() {
        return new CommandFamily(
                "server",
                control("module LIST")
                        .minArity(2)
                        .summary("Lists the modules, of which there are none.")
                        .differs("Every other subcommand is an error.")
                        .runs(UnsupportedCommands::module),
                read("lolwut [argument...]")
                        .minArity(1)
                        .fast()
                        .summary("Returns the server's version.")
                        .differs("There is no art.")
                        .runs(
                                call ->
                                        call.reply()
                                                .verbatim(
                                                        "Olivine " + BuildVersion.OLIVINE + "\n")));
    }

    private static void module(Call call) {
        if (!call.accept("LIST")) {
            throw CommandException.error("Olivine cannot load modules");
        }
        call.expectEnd();
        call.reply().array(0);
    }
}
