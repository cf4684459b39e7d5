package dev.olivine.server.commands.connection;

import static dev.olivine.server.dispatch.api.AclCategory.CONNECTION;
import static dev.olivine.server.dispatch.api.Command.control;
import static dev.olivine.server.dispatch.api.CommandFlag.ALLOW_BUSY;

import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.ServerCall;
import dev.olivine.server.session.ClientFlag;

/** The commands that turn one {@link ClientFlag} of a client on or off. */
public final class ClientFlagCommands {
    private ClientFlagCommands() {}

    public static CommandFamily family() {
        return new CommandFamily(
                "connection",
                control("client|no-evict <ON | OFF>")
                        .arity(3)
                        .admin()
                        .evenWhileLoading()
                        .flags(ALLOW_BUSY)
                        .in(CONNECTION)
                        .summary("Exempts the client from eviction.")
                        .runsWithServer(call -> set(call, ClientFlag.NO_EVICT, nextSwitch(call))),
                control("client|no-touch <ON | OFF>")
                        .arity(3)
                        .ownState()
                        .in(CONNECTION)
                        .summary("Keeps the client's commands, but TOUCH, from counting as uses.")
                        .runsWithServer(call -> set(call, ClientFlag.NO_TOUCH, nextSwitch(call))),
                control("client|capa capability...")
                        .minArity(3)
                        .ownState()
                        .in(CONNECTION)
                        .summary("With `redirect`, has a replica send the client to its primary.")
                        .runsWithServer(ClientFlagCommands::announce),
                control("readonly")
                        .evenWhileLoading()
                        .fast()
                        .in(CONNECTION)
                        .summary(
                                "Accepts reads from a cluster's followers, or from a replica that"
                                        + " would redirect.")
                        .runsWithServer(call -> set(call, ClientFlag.READONLY, true)),
                control("readwrite")
                        .evenWhileLoading()
                        .fast()
                        .in(CONNECTION)
                        .summary("Undoes READONLY.")
                        .runsWithServer(call -> set(call, ClientFlag.READONLY, false)));
    }

    /** Capabilities that are unknown are passed over, so that a client can announce any. */
    private static void announce(ServerCall call) {
        while (call.hasNext()) {
            if (call.nextText().equalsIgnoreCase("redirect")) {
                call.session().setFlag(ClientFlag.FOLLOWS_REDIRECTS, true);
            }
        }
        call.reply().ok();
    }

    private static boolean nextSwitch(ServerCall call) {
        boolean on = call.accept("ON");
        if (!on && !call.accept("OFF")) {
            throw CommandException.syntax();
        }
        return on;
    }

    private static void set(ServerCall call, ClientFlag flag, boolean on) {
        call.session().setFlag(flag, on);
        call.reply().ok();
    }
}
