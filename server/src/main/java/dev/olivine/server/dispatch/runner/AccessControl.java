package dev.olivine.server.dispatch.runner;

import static dev.olivine.server.session.ServerCounters.Counter.ACL_ACCESS_DENIED_AUTH;
import static dev.olivine.server.session.ServerCounters.Counter.ACL_ACCESS_DENIED_CHANNEL;
import static dev.olivine.server.session.ServerCounters.Counter.ACL_ACCESS_DENIED_CMD;
import static dev.olivine.server.session.ServerCounters.Counter.ACL_ACCESS_DENIED_DB;
import static dev.olivine.server.session.ServerCounters.Counter.ACL_ACCESS_DENIED_KEY;
import static dev.olivine.server.session.ServerCounters.Counter.ACL_ACCESS_DENIED_TLS_CERT;

import dev.olivine.protocol.Request;
import dev.olivine.server.config.Settings;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandTrait;
import dev.olivine.server.dispatch.api.ExtraAccess;
import dev.olivine.server.dispatch.api.RequiredPermissions;
import dev.olivine.server.dispatch.api.ServerCall;
import dev.olivine.server.security.acl.Denial;
import dev.olivine.server.security.acl.DenialLog;
import dev.olivine.server.security.acl.DenialLog.Context;
import dev.olivine.server.security.acl.User;
import dev.olivine.server.security.acl.Users;
import dev.olivine.server.session.ClientSession;
import dev.olivine.server.session.ServerCounters;
import dev.olivine.server.session.Transaction;
import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/**
 * Logs clients in, and holds them to their users' rules. A request is checked as it arrives, and
 * again if it runs later: in EXEC, or after a wait. Any thread may call it for any session.
 */
public final class AccessControl {
    private final Users users;
    private final DenialLog log;
    private final ServerCounters counters;
    private final Function<ClientSession, String> describer;
    private final Map<Command, RequiredPermissions> needs = new ConcurrentHashMap<>();

    /** Takes what describes a client for ACL LOG. */
    public AccessControl(
            Settings settings,
            ServerCounters counters,
            InstantSource clock,
            Function<ClientSession, String> describer) {
        this.users = new Users(settings);
        this.log = new DenialLog(settings, clock);
        this.counters = counters;
        this.describer = describer;
    }

    public Users users() {
        return users;
    }

    public DenialLog log() {
        return log;
    }

    public boolean isAuthenticated(ClientSession session) {
        return session.login().isAuthenticated() || users.isOpen();
    }

    /** Makes a client the default user again, as when it connected. */
    public void logOut(ClientSession session) {
        session.login().setUser(users.defaultUser());
        session.login().setAuthenticated(users.isOpen());
    }

    /** Logs a client in for AUTH or HELLO, or throws. */
    public void logIn(ServerCall call, String name, Bytes password) {
        ClientSession session = call.session();
        User user = users.logIn(name, password);
        if (user == null) {
            String command = call.request().text(0, Byte.MAX_VALUE);
            note(session, new Denial(Denial.Reason.AUTH, command), contextOf(session), name);
            throw new CommandException(
                    "WRONGPASS invalid username-password pair or user is disabled.");
        }
        admit(session, user);
    }

    /** Logs in as the first enabled user that a verified certificate names, if there is one. */
    public void logInByCertificate(ClientSession session, List<String> names) {
        for (String name : names) {
            User user = users.named(name);
            if (user != null && user.rights().enabled()) {
                admit(session, user);
                return;
            }
        }
        if (!names.isEmpty()) {
            note(
                    session,
                    new Denial(Denial.Reason.TLS_CERT, ""),
                    Context.TOPLEVEL,
                    names.getFirst());
        }
    }

    /**
     * Returns why a user could not make a request in a database, or null. It adds nothing to ACL
     * LOG.
     */
    public @Nullable Denial findDenial(User user, Command command, Request request, int database) {
        return users.findDenial(
                user,
                needs.computeIfAbsent(command, RequiredPermissions::new).of(request, database));
    }

    /** Throws unless the client may now run a request, or queue it. */
    void check(ClientSession session, Command command, Request request) {
        Transaction transaction = session.multi().transaction();
        int database =
                transaction == null || transaction.selected() < 0
                        ? session.shownDatabase()
                        : transaction.selected();
        Denial denial = refuse(session, command, request, database, contextOf(session));
        if (denial != null) {
            throw error(denial, "NOPERM " + denial.briefMessage(session.login().userName()));
        } else if (transaction != null && command.is(CommandTrait.SELECTS_DATABASE)) {
            transaction.select(Math.clamp(ExtraAccess.number(request, 1), -1, Integer.MAX_VALUE));
        }
    }

    /** Throws unless the client may make a request that EXEC or a script is about to run. */
    void checkInUnit(ClientSession session, Command command, Request request, boolean scripted) {
        Context context = scripted ? Context.LUA : Context.MULTI;
        Denial denial = refuse(session, command, request, session.shownDatabase(), context);
        if (denial == null) {
            return;
        }
        String usual =
                scripted
                        ? "ERR ACL failure in script: "
                                + denial.briefMessage(session.login().userName())
                        : "NOPERM " + denial.execMessage();
        throw error(denial, usual);
    }

    private @Nullable Denial refuse(
            ClientSession session,
            Command command,
            Request request,
            int database,
            Context context) {
        User user = session.login().user();
        if (user == null) {
            return null;
        }
        Denial denial = findDenial(user, command, request, database);
        if (denial != null) {
            note(session, denial, context, user.name());
        }
        return denial;
    }

    private void note(ClientSession session, Denial denial, Context context, String user) {
        ServerCounters.Counter counter =
                switch (denial.reason()) {
                    case DATABASE -> ACL_ACCESS_DENIED_DB;
                    case COMMAND -> ACL_ACCESS_DENIED_CMD;
                    case KEY -> ACL_ACCESS_DENIED_KEY;
                    case CHANNEL -> ACL_ACCESS_DENIED_CHANNEL;
                    case AUTH -> ACL_ACCESS_DENIED_AUTH;
                    case TLS_CERT -> ACL_ACCESS_DENIED_TLS_CERT;
                };
        counters.of(counter).increment();
        log.add(denial, context, user, describer.apply(session));
    }

    private static void admit(ClientSession session, User user) {
        session.login().setUser(user);
        session.login().setAuthenticated(true);
    }

    private static Context contextOf(ClientSession session) {
        return session.multi().transaction() == null ? Context.TOPLEVEL : Context.MULTI;
    }

    private static CommandException error(Denial denial, String usual) {
        return new CommandException(denial.reply().isEmpty() ? usual : denial.reply());
    }
}
