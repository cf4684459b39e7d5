package dev.olivine.server.dispatch.runner;

import dev.olivine.protocol.Request;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.ClusterRoute;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandTable;
import dev.olivine.server.security.acl.User;

import org.jspecify.annotations.Nullable;

/**
 * Runs a script's commands in the script's unit, with the checks and the path of its client's own.
 */
public final class ScriptHost {
    /** What a script forbids, beyond what its client is forbidden. */
    public interface Rules {
        /** Throws a {@link CommandException} to refuse. */
        void admit(Command command, Request request);
    }

    private final ServerContext context;
    private final CommandInvoker invoker;
    private final CommandTable table;
    private final Call call;
    private final DiskValueFetcher fetcher;

    // How things stood when the unit began. Under its locks no room can be made.
    private boolean hadRoom;
    private @Nullable String logRefusal;

    ScriptHost(ServerContext context, CommandInvoker invoker, DiskValueFetcher fetcher) {
        this.context = context;
        this.invoker = invoker;
        this.table = context.table();
        this.call = invoker.call;
        this.fetcher = fetcher;
    }

    void begin(boolean hadRoom, @Nullable String logRefusal) {
        this.hadRoom = hadRoom;
        this.logRefusal = logRefusal;
    }

    /** Throws if the log takes no write, or for one that adds data, if there is no room. */
    public void requireWritable(boolean grows) {
        if (logRefusal != null) {
            throw new CommandException(logRefusal);
        } else if (grows && !hadRoom) {
            throw CommandException.outOfMemory();
        }
    }

    /** Throws on a replica that refuses to serve stale data. */
    public void requireFresh() {
        if (ReplicaRules.isStale(context)) {
            throw new CommandException(ReplicaRules.STALE);
        }
    }

    /** Whether the client's user may make a request. */
    public boolean permits(Command command, Request request) {
        User user = call.session().user();
        int database = call.session().shownDatabase();
        return user == null
                || context.accessControl().judge(user, command, request, database) == null;
    }

    /** Checks a request and runs it. Either way it adds one reply. */
    public void run(Request request, Rules rules) {
        Command command = table.find(request);
        try {
            if (command == null) {
                throw table.find(Request.of(request.text(0, Byte.MAX_VALUE))) == null
                        ? CommandException.error("Unknown command called from script")
                        : table.unknown(request);
            } else if (!command.accepts(request.count())) {
                throw CommandException.error("Wrong number of args calling command from script");
            }
            ReplicaRules.check(context, command);
            ClusterRoute route = call.route();
            if (route != null) {
                route.admitInScript(command, request);
            }
            rules.admit(command, request);
        } catch (CommandException refusal) {
            if (command != null) {
                command.stats.reject();
            }
            fail(refusal.reply());
            return;
        }
        call.runScripted(request);
        // A script may read far more from disk than memory holds.
        if (fetcher.holdsMuch()) {
            fetcher.clear();
        }
    }

    /** Adds an error to the reply, and counts it. */
    public void fail(String error) {
        invoker.error(error);
    }
}
