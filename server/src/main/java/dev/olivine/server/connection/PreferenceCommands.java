package dev.olivine.server.connection;

import static dev.olivine.server.command.Category.CONNECTION;
import static dev.olivine.server.command.Command.control;
import static dev.olivine.server.command.Flag.ALLOW_BUSY;

import dev.olivine.server.command.Call;
import dev.olivine.server.command.CommandException;
import dev.olivine.server.command.Family;
import dev.olivine.server.session.Preference;

/** The commands that turn one {@link Preference} of a client on or off. */
public final class PreferenceCommands {
    private PreferenceCommands() {}

    public static Family family() {
        return new Family(
                "connection",
                control("client|no-evict <ON | OFF>")
                        .arity(3)
                        .admin()
                        .anytime()
                        .flags(ALLOW_BUSY)
                        .in(CONNECTION)
                        .summary("Exempts the client from eviction.")
                        .differs("No client is ever evicted. Its own limits still hold.")
                        .runs(call -> set(call, Preference.NO_EVICT, nextSwitch(call))),
                control("client|no-touch <ON | OFF>")
                        .arity(3)
                        .ownState()
                        .in(CONNECTION)
                        .summary("Keeps the client's commands, but TOUCH, from counting as uses.")
                        .runs(call -> set(call, Preference.NO_TOUCH, nextSwitch(call))),
                control("readonly")
                        .anytime()
                        .fast()
                        .in(CONNECTION)
                        .summary("Accepts reads from a cluster's followers.")
                        .runs(call -> set(call, Preference.READONLY, true)),
                control("readwrite")
                        .anytime()
                        .fast()
                        .in(CONNECTION)
                        .summary("Undoes READONLY.")
                        .runs(call -> set(call, Preference.READONLY, false)));
    }

    private static boolean nextSwitch(Call call) {
        boolean on = call.accept("ON");
        if (!on && !call.accept("OFF")) {
            throw CommandException.syntax();
        }
        return on;
    }

    private static void set(Call call, Preference preference, boolean on) {
        call.session().prefer(preference, on);
        call.reply().ok();
    }
}
