package dev.olivine.server.dispatch.runner;

import dev.olivine.protocol.Request;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandTable;
import dev.olivine.server.dispatch.api.ScriptHost;
import dev.olivine.server.security.acl.User;

import org.jspecify.annotations.Nullable;

/** The {@link ScriptHost} of one client. */
final class ScriptCommandRunner implements ScriptHost {
    private final CommandTable table;
    private final RunningCall call;
    private final DiskValueFetcher fetcher;
    private final Admission admission;
    private final CommandInvoker invoker;
    private final ReplicaRules replicaRules;
    private final AccessControl accessControl;

    // What admission found as the script's unit began. Under its locks no room can be made.
    private boolean hadRoom;
    private @Nullable String refusal;

    ScriptCommandRunner(
            CommandTable table,
            UnitRunner units,
            CommandInvoker invoker,
            ReplicaRules replicaRules,
            AccessControl accessControl) {
        this.table = table;
        this.call = units.call;
        this.fetcher = units.fetcher;
        this.admission = units.admission;
        this.invoker = invoker;
        this.replicaRules = replicaRules;
        this.accessControl = accessControl;
    }

    void begin(boolean hadRoom, @Nullable String refusal) {
        this.hadRoom = hadRoom;
        this.refusal = refusal;
    }

    @Override
    public void requireWritable(boolean grows) {
        admission.require(refusal, hadRoom || !grows);
    }

    @Override
    public void requireFresh() {
        replicaRules.requireFresh();
    }

    @Override
    public boolean permits(Command command, Request request) {
        User user = call.session().login().user();
        return user == null
                || accessControl.findDenial(user, command, request, call.session().shownDatabase())
                        == null;
    }

    @Override
    public void run(Request request, ScriptRules rules) {
        Command command = table.findAndNote(request);
        try {
            if (command == null) {
                throw table.find(Request.of(request.text(0, Byte.MAX_VALUE))) == null
                        ? CommandException.error("Unknown command called from script")
                        : table.unknown(request);
            } else if (!command.accepts(request.count())) {
                throw CommandException.error("Wrong number of args calling command from script");
            }
            replicaRules.checkInScript(command);
            call.route().admitInScript(command, request);
            rules.admit(command, request);
        } catch (CommandException error) {
            if (command != null) {
                command.stats().reject();
            }
            fail(error.reply());
            return;
        }
        call.runScripted(request);
        // A script may read far more from disk than memory holds.
        if (fetcher.holdsMuch()) {
            fetcher.clear();
        }
    }

    @Override
    public void fail(String error) {
        invoker.error(error);
    }
}
