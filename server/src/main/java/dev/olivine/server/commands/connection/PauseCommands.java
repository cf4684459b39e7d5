package dev.olivine.server.commands.connection;

import static dev.olivine.server.dispatch.api.AclCategory.CONNECTION;
import static dev.olivine.server.dispatch.api.Command.Scope.EVERY_SHARD;
import static dev.olivine.server.dispatch.api.Command.control;

import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.engine.ClientPause;

/** CLIENT PAUSE and CLIENT UNPAUSE. */
public final class PauseCommands {
    private final ClientPause pause;

    public PauseCommands(ClientPause pause) {
        this.pause = pause;
    }

    public CommandFamily family() {
        return new CommandFamily(
                "connection",
                control("client|pause milliseconds [WRITE | ALL]")
                        .minArity(3)
                        .admin()
                        .evenWhileLoading()
                        .in(CONNECTION)
                        .locks(EVERY_SHARD)
                        .summary("Holds back all commands, or those that may write, and expiry.")
                        .runs(this::pause),
                control("client|unpause")
                        .arity(2)
                        .admin()
                        .evenWhileLoading()
                        .in(CONNECTION)
                        .summary("Ends a pause of writes.")
                        .runs(this::unpause));
    }

    private void pause(Call call) {
        long millis = call.nextLong("timeout is not an integer or out of range");
        boolean all = !call.accept("WRITE");
        if (all && call.hasNext() && !call.accept("ALL")) {
            throw CommandException.error("CLIENT PAUSE mode must be WRITE or ALL");
        } else if (millis < 0) {
            throw CommandException.error("timeout is negative");
        } else if (millis > Long.MAX_VALUE - call.now()) {
            throw CommandException.error("timeout is out of range");
        }
        call.expectEnd();
        pause.begin(millis, all);
        call.reply().ok();
    }

    private void unpause(Call call) {
        pause.end();
        call.reply().ok();
    }
}
