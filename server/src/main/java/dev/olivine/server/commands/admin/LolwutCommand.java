package dev.olivine.server.commands.admin;

import static dev.olivine.server.dispatch.api.Command.read;

import dev.olivine.server.commands.info.BuildVersion;
import dev.olivine.server.dispatch.api.CommandFamily;

/** LOLWUT, which gives only the version. */
public final class LolwutCommand {

    private LolwutCommand() {}

    public static CommandFamily family() {
        return new CommandFamily(
                "server",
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
}
