package dev.olivine.server.commands.connection;

import static dev.olivine.server.dispatch.api.AclCategory.CONNECTION;
import static dev.olivine.server.dispatch.api.Command.Scope.ENDS_TRANSACTION;
import static dev.olivine.server.dispatch.api.Command.control;
import static dev.olivine.server.dispatch.api.CommandFlag.ALLOW_BUSY;
import static dev.olivine.server.dispatch.api.CommandFlag.NO_AUTH;
import static dev.olivine.server.dispatch.api.CommandTip.ALL_SUCCEED;
import static dev.olivine.server.dispatch.api.CommandTip.TO_ALL_SHARDS;

import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
import dev.olivine.server.dispatch.api.CommandBuilder;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.CommandTable;
import dev.olivine.server.dispatch.api.CommandTrait;
import dev.olivine.server.dispatch.api.ExtraAccess;
import dev.olivine.server.dispatch.api.SecretArguments;
import dev.olivine.server.dispatch.api.ServerCall;
import dev.olivine.server.dispatch.runner.AccessControl;
import dev.olivine.server.security.acl.Users;
import dev.olivine.server.session.ClientSession;
import dev.olivine.server.session.Reply;
import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

import java.util.function.Supplier;

/** The commands with which a client sets up, tests and ends its connection. */
public final class ConnectionCommands {
    /**
     * The Redis version to report. Clients choose features by it, so it must match our commands.
     */
    public static final String REDIS_VERSION = "7.4.0";

    private final AccessControl accessControl;
    private final Settings settings;
    private final CommandTable table;
    private final Supplier<@Nullable String> pingError;

    /** Takes what gives the error with which PING fails just now, or null. */
    public ConnectionCommands(
            AccessControl accessControl,
            Settings settings,
            CommandTable table,
            Supplier<@Nullable String> pingError) {
        this.table = table;
        this.pingError = pingError;
        this.settings = settings;
        this.accessControl = accessControl;
    }

    public CommandFamily family() {
        return new CommandFamily(
                "connection",
                control("ping [message]")
                        .minArity(1)
                        .fast()
                        .in(CONNECTION)
                        .tips(TO_ALL_SHARDS, ALL_SUCCEED)
                        .evenWhenSubscribed()
                        .summary("Returns PONG, or the message.")
                        .differs(
                                "After a disk failure it gets `-MISCONF` only on a primary that has"
                                        + " replicas.")
                        .runsWithServer(this::ping),
                control("echo message")
                        .arity(2)
                        .evenWhileLoading()
                        .fast()
                        .in(CONNECTION)
                        .summary("Returns the message.")
                        .runsWithServer(call -> call.reply().bulk(call.nextBytes())),
                control("select index")
                        .is(CommandTrait.SELECTS_DATABASE)
                        .needsSession()
                        .arity(2)
                        .evenWhileLoading()
                        .fast()
                        .flags(ALLOW_BUSY)
                        .in(CONNECTION)
                        .reaches(ExtraAccess.databases(1))
                        .summary("Changes the connection's database.")
                        .runsWithServer(ConnectionCommands::select),
                handshake("hello [protover [AUTH username password] [SETNAME name]]")
                        .minArity(1)
                        .hides(SecretArguments.after("AUTH", 2, "SETNAME"))
                        .summary("Chooses RESP2 or RESP3, and describes the server.")
                        .differs(
                                "Says `server` `redis` and `version` `"
                                        + REDIS_VERSION
                                        + "`, since clients choose features by them.")
                        .runsWithServer(this::hello),
                handshake("auth [username] password")
                        .minArity(2)
                        .summary("Logs in.")
                        .runsWithServer(this::auth),
                handshake("reset")
                        .evenWhenSubscribed()
                        .locks(ENDS_TRANSACTION)
                        .summary("Makes the connection as it was when new.")
                        .runsWithServer(this::reset),
                handshake("quit")
                        .evenWhenSubscribed()
                        .minArity(1)
                        .locks(ENDS_TRANSACTION)
                        .summary("Closes the connection.")
                        .runsWithServer(ConnectionCommands::quit));
    }

    private static CommandBuilder handshake(String usage) {
        return control(usage).ownState().needsSession().fast().flags(NO_AUTH).in(CONNECTION);
    }

    private void ping(ServerCall call) {
        String error = pingError.get();
        if (call.remaining() > 1) {
            throw CommandException.wrongArity("ping");
        } else if (error != null) {
            throw new CommandException(error);
        } else if (call.session().isInSubscribedMode() && !call.inScript()) {
            call.reply().array(2);
            call.reply().bulk("pong");
            call.reply().bulk(call.hasNext() ? call.nextBytes() : Bytes.EMPTY);
        } else if (call.hasNext()) {
            call.reply().bulk(call.nextBytes());
        } else {
            call.reply().status("PONG");
        }
    }

    private static void select(ServerCall call) {
        call.session().select(call.nextDatabase());
        call.reply().ok();
    }

    private void hello(ServerCall call) {
        ClientSession session = call.session();
        long version =
                call.hasNext()
                        ? call.nextLong("Protocol version is not an integer or out of range")
                        : call.reply().version();
        if (version != 2 && version != 3) {
            throw new CommandException("NOPROTO unsupported protocol version");
        }
        String user = null;
        Bytes password = Bytes.EMPTY;
        String name = session.info().name();
        while (call.hasNext()) {
            if (call.remaining() >= 3 && call.accept("AUTH")) {
                user = call.nextText();
                password = call.nextBytes();
            } else if (call.remaining() >= 2 && call.accept("SETNAME")) {
                name = ClientCommands.nextLabel(call, "Client names");
            } else {
                throw CommandException.error(
                        "Syntax error in HELLO option '" + call.nextText() + "'");
            }
        }
        if (user != null) {
            accessControl.logIn(call, user, password);
        } else if (!accessControl.isAuthenticated(session)) {
            throw new CommandException(
                    "NOAUTH HELLO must be called with the client already authenticated, otherwise"
                        + " the HELLO <proto> AUTH <user> <pass> option can be used to authenticate"
                        + " the client and select the RESP protocol version at the same time");
        }
        session.info().setName(name);
        call.reply().useVersion((int) version);
        describeServer(call);
    }

    private void describeServer(ServerCall call) {
        Reply reply = call.reply();
        String zone = settings.get(SettingCatalog.AVAILABILITY_ZONE);
        reply.map(zone.isEmpty() ? 7 : 8);
        reply.field("server", "redis");
        reply.field("version", REDIS_VERSION);
        reply.field("proto", reply.version());
        reply.field("id", call.session().id());
        reply.field("mode", call.route().isClustered() ? "cluster" : "standalone");
        reply.field("role", call.isOnReplica() ? "replica" : "master");
        reply.bulk("modules");
        ModuleCommand.list(reply, table);
        if (!zone.isEmpty()) {
            reply.field("availability_zone", zone);
        }
    }

    private void auth(ServerCall call) {
        if (call.remaining() > 2) {
            throw CommandException.syntax();
        } else if (call.remaining() == 1
                && accessControl.users().defaultUser().rights().needsNoPassword()) {
            throw CommandException.error(
                    "AUTH <password> called without any password configured for the default user."
                            + " Are you sure your configuration is correct?");
        }
        String user = call.remaining() == 2 ? call.nextText() : Users.DEFAULT;
        accessControl.logIn(call, user, call.nextBytes());
        call.reply().ok();
    }

    private void reset(ServerCall call) {
        ClientSession session = call.session();
        session.multi().end();
        call.session().multi().unwatch(call.keyspace());
        session.subscriptions().endAll();
        session.flags().forEach(flag -> session.setFlag(flag, false));
        session.replyMode().replyToAll();
        session.select(0);
        session.info().setName("");
        accessControl.logOut(session);
        call.reply().useVersion(2);
        call.reply().status("RESET");
    }

    private static void quit(ServerCall call) {
        call.session().closing().afterReply();
        call.reply().ok();
    }
}
