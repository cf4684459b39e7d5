package dev.olivine.server.commands.connection;

import static dev.olivine.server.dispatch.api.AclCategory.CONNECTION;
import static dev.olivine.server.dispatch.api.Command.control;
import static dev.olivine.server.dispatch.api.CommandFlag.NOSCRIPT;
import static dev.olivine.server.dispatch.api.CommandFlag.NO_MULTI;
import static dev.olivine.server.dispatch.api.CommandTip.ALL_SUCCEED;
import static dev.olivine.server.dispatch.api.CommandTip.NONDETERMINISTIC;
import static dev.olivine.server.dispatch.api.CommandTip.TO_ALL_NODES;

import dev.olivine.server.dispatch.api.Arguments;
import dev.olivine.server.dispatch.api.CommandBuilder;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.CommandTable;
import dev.olivine.server.dispatch.api.HelpCommand;
import dev.olivine.server.dispatch.api.ServerCall;
import dev.olivine.server.engine.ClientPause;
import dev.olivine.server.engine.blocking.BlockedClient.WaitOutcome;
import dev.olivine.server.engine.blocking.BlockedClients;
import dev.olivine.server.security.acl.Users;
import dev.olivine.server.session.ClientRegistry;
import dev.olivine.server.session.ClientRegistry.Client;
import dev.olivine.server.session.ReplyMode;
import dev.olivine.storage.Bytes;

import java.util.List;
import java.util.function.Predicate;

/** The subcommands of CLIENT that identify, list, kill and unblock connections. */
public final class ClientCommands {
    private static final int MAX_LABEL_BYTES = 1024;

    /** A long list is written in pieces, which stay in the processor's cache. */
    private static final int PIECE_BYTES = 16 * 1024;

    private final ClientRegistry clients;
    private final BlockedClients blockedClients;
    private final ClientPause pause;
    private final int databases;
    private final Users users;

    public ClientCommands(
            ClientRegistry clients,
            BlockedClients blockedClients,
            ClientPause pause,
            int databases,
            Users users) {
        this.users = users;
        this.blockedClients = blockedClients;
        this.pause = pause;
        this.clients = clients;
        this.databases = databases;
    }

    public CommandFamily family(CommandTable table) {
        return new CommandFamily(
                "connection",
                control("client").summary("Names, lists and closes connections.").container(),
                onOwnConnection("client|id")
                        .arity(2)
                        .summary("Returns the connection's number.")
                        .runsWithServer(call -> call.reply().integer(call.session().id())),
                onOwnConnection("client|setname name")
                        .needsSession()
                        .arity(3)
                        .tips(TO_ALL_NODES, ALL_SUCCEED)
                        .summary("Names the connection.")
                        .differs("A name is at most 1,024 bytes.")
                        .runsWithServer(ClientCommands::setName),
                onOwnConnection("client|getname")
                        .arity(2)
                        .summary("Returns the connection's name.")
                        .runsWithServer(ClientCommands::getName),
                onOwnConnection("client|setinfo <LIB-NAME name | LIB-VER version>")
                        .needsSession()
                        .arity(4)
                        .tips(TO_ALL_NODES, ALL_SUCCEED)
                        .summary("Says which library the client uses.")
                        .runsWithServer(ClientCommands::setInfo),
                onOwnConnection("client|reply <ON | OFF | SKIP>")
                        .arity(3)
                        .flags(NO_MULTI)
                        .summary("Stops replies, all or the next one. Messages are still sent.")
                        .differs(
                                "A silenced EXEC also drops the confirmations of its"
                                        + " subscriptions.")
                        .runsWithServer(this::reply),
                control("client|info")
                        .arity(2)
                        .evenWhileLoading()
                        .flags(NOSCRIPT)
                        .in(CONNECTION)
                        .tips(NONDETERMINISTIC)
                        .summary("Describes the connection.")
                        .differs(
                                "`fd` is -1, and fields about Valkey's own buffers and events are"
                                        + " left out.")
                        .runsWithServer(this::info),
                control("client|list " + ClientFilter.USAGE)
                        .minArity(2)
                        .admin()
                        .evenWhileLoading()
                        .in(CONNECTION)
                        .tips(NONDETERMINISTIC)
                        .summary(
                                "Describes the connections that pass every filter. NOT- before a"
                                        + " filter reverses it.")
                        .runsWithServer(
                                call ->
                                        describe(
                                                call,
                                                select(
                                                        ClientFilter.parse(
                                                                call, databases, users, false)))),
                control("client|kill [ip:port] " + ClientFilter.USAGE)
                        .minArity(3)
                        .admin()
                        .evenWhileLoading()
                        .in(CONNECTION)
                        .summary("Closes the connections that pass every filter.")
                        .runsWithServer(this::kill),
                control("client|unblock id [TIMEOUT | ERROR]")
                        .minArity(3)
                        .admin()
                        .evenWhileLoading()
                        .in(CONNECTION)
                        .summary("Ends a client's blocking command, as a timeout or with an error.")
                        .runsWithServer(this::unblock),
                HelpCommand.of(table, "client", CONNECTION));
    }

    private static CommandBuilder onOwnConnection(String usage) {
        return control(usage).ownState().in(CONNECTION);
    }

    /** Reads text for a field of CLIENT LIST, rejecting characters that could end the field. */
    static String nextLabel(ServerCall call, String subject) {
        String label = call.nextText();
        if (!label.chars().allMatch(c -> c > ' ' && c <= '~')) {
            throw CommandException.error(
                    subject + " cannot contain spaces, newlines or special characters.");
        } else if (label.length() > MAX_LABEL_BYTES) {
            throw CommandException.error(subject + " cannot be longer than 1024 bytes.");
        }
        return label;
    }

    private static void setName(ServerCall call) {
        call.session().info().setName(nextLabel(call, "Client names"));
        call.reply().ok();
    }

    private static void getName(ServerCall call) {
        if (call.session().info().name().isEmpty()) {
            call.reply().nil();
        } else {
            call.reply().bulk(call.session().info().name());
        }
    }

    private static void setInfo(ServerCall call) {
        String option = call.nextText();
        if (option.equalsIgnoreCase("lib-name")) {
            call.session().info().setLibraryName(nextLabel(call, option));
        } else if (option.equalsIgnoreCase("lib-ver")) {
            call.session().info().setLibraryVersion(nextLabel(call, option));
        } else {
            throw CommandException.error("Unrecognized option '" + option + "'");
        }
        call.reply().ok();
    }

    private void reply(ServerCall call) {
        ReplyMode replyMode = call.session().replyMode();
        if (call.accept("ON")) {
            replyMode.replyToAll();
        } else if (clients.of(call.session()) == null) {
            throw CommandException.error("in process, every command has its reply");
        } else if (call.accept("OFF")) {
            replyMode.replyToNone();
        } else if (call.accept("SKIP")) {
            replyMode.skipNext();
        } else {
            throw CommandException.syntax();
        }
        call.reply().ok();
    }

    private void info(ServerCall call) {
        Client self = clients.of(call.session());
        describe(call, self == null ? List.of() : List.of(self));
    }

    private static void describe(ServerCall call, List<Client> chosen) {
        int start = call.reply().size();
        StringBuilder lines = new StringBuilder(ClientListLine.USUAL_BYTES);
        for (Client client : chosen) {
            ClientListLine.append(client, lines);
            if (lines.length() > PIECE_BYTES) {
                call.reply().text(lines.toString());
                lines.setLength(0);
            }
        }
        call.reply().text(lines.toString());
        call.reply().wrapInVerbatim(start);
    }

    private void kill(ServerCall call) {
        boolean byAddress = call.remaining() == 1;
        List<Client> chosen =
                select(
                        byAddress
                                ? ClientFilter.address(call.nextText())
                                : ClientFilter.parse(call, databases, users, true));
        chosen.forEach(client -> close(call, client));
        if (!byAddress) {
            call.reply().integer(chosen.size());
        } else if (chosen.isEmpty()) {
            throw CommandException.error("No such client");
        } else {
            call.reply().ok();
        }
    }

    /** Closes a client. The caller's own connection is closed only after its reply is sent. */
    static void close(ServerCall call, Client client) {
        if (client.session().id() == call.session().id()) {
            call.session().closing().afterReply();
        } else {
            client.link().kill();
        }
    }

    private void unblock(ServerCall call) {
        Bytes id = call.nextBytes();
        WaitOutcome ending = WaitOutcome.TIMED_OUT;
        // As in Valkey, a reason with more words after it is ignored.
        if (call.remaining() == 1 && !call.accept("TIMEOUT")) {
            if (!call.accept("ERROR")) {
                throw CommandException.error("CLIENT UNBLOCK reason should be TIMEOUT or ERROR");
            }
            ending = WaitOutcome.UNBLOCKED;
        }
        long client = Arguments.parseLong(id);
        call.reply().flag(!pause.hasSleeper(client) && blockedClients.end(client, ending));
    }

    private List<Client> select(Predicate<Client> filter) {
        return clients.all().stream().filter(filter).toList();
    }
}
