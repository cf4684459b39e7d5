package dev.olivine.server.commands.connection;

import static dev.olivine.server.dispatch.api.Command.control;
import static dev.olivine.server.dispatch.api.CommandFlag.NOSCRIPT;
import static dev.olivine.server.dispatch.api.CommandTip.ALL_SUCCEED;
import static dev.olivine.server.dispatch.api.CommandTip.TO_ALL_NODES;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.olivine.persistence.disk.DataException;
import dev.olivine.protocol.Request;
import dev.olivine.server.dispatch.api.AclCategory;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.CommandBuilder;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.CommandTable;
import dev.olivine.server.dispatch.api.HelpCommand;
import dev.olivine.server.dispatch.api.SecretArguments;
import dev.olivine.server.dispatch.api.ServerCall;
import dev.olivine.server.dispatch.runner.AccessControl;
import dev.olivine.server.dispatch.runner.CommandRuleNames;
import dev.olivine.server.events.pubsub.Subscriber;
import dev.olivine.server.events.pubsub.SubscriptionKind;
import dev.olivine.server.security.acl.Denial;
import dev.olivine.server.security.acl.RuleException;
import dev.olivine.server.security.acl.User;
import dev.olivine.server.security.acl.UserFile;
import dev.olivine.server.security.acl.Users;
import dev.olivine.server.session.ClientRegistry;
import dev.olivine.server.session.ClientSession;
import dev.olivine.storage.Bytes;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.random.RandomGenerator;

/** ACL, which manages users and their permissions. */
public final class AclCommands {
    private static final int DEFAULT_PASSWORD_BITS = 256;
    private static final int MAX_PASSWORD_BITS = 4096;
    private static final int DEFAULT_LOG_ENTRIES = 10;
    private static final int QUOTED_BYTES = 128;

    private final AccessControl accessControl;
    private final Users users;
    private final UserFile file;
    private final CommandTable table;
    private final ClientRegistry clients;
    private final RandomGenerator random;

    public AclCommands(
            AccessControl accessControl,
            UserFile file,
            CommandTable table,
            ClientRegistry clients,
            RandomGenerator random) {
        this.accessControl = accessControl;
        this.users = accessControl.users();
        this.file = file;
        this.table = table;
        this.clients = clients;
        this.random = random;
    }

    public CommandFamily family() {
        return new CommandFamily(
                "server",
                control("acl").summary("Manages users and their rights.").container(),
                change("acl|setuser username [rule...]")
                        .minArity(3)
                        .summary("Makes or changes a user, by all of the rules or none.")
                        .differs("An error never quotes a password. A name cannot be empty.")
                        .hides(SecretArguments.from(2))
                        .runsWithServer(this::setUser),
                change("acl|deluser username...")
                        .minArity(3)
                        .summary("Deletes users, and closes their connections.")
                        .hides(SecretArguments.from(2))
                        .runsWithServer(this::deleteUsers),
                admin("acl|getuser username")
                        .arity(3)
                        .summary("Describes a user.")
                        .hides(SecretArguments.from(2))
                        .runsWithServer(
                                call ->
                                        AclReplies.user(
                                                call.reply(), users.named(call.nextText()))),
                admin("acl|list")
                        .arity(2)
                        .summary("Returns every user as a line of an ACL file.")
                        .runsWithServer(call -> AclReplies.texts(call.reply(), users.lines())),
                admin("acl|users")
                        .arity(2)
                        .summary("Returns the names of the users.")
                        .runsWithServer(call -> AclReplies.texts(call.reply(), users.names())),
                unprivileged("acl|whoami")
                        .arity(2)
                        .summary("Returns the name of the connection's user.")
                        .runsWithServer(
                                call -> call.reply().bulk(call.session().login().userName())),
                unprivileged("acl|cat [category]")
                        .minArity(2)
                        .summary("Returns the categories, or the commands in one.")
                        .runsWithServer(this::categories),
                unprivileged("acl|genpass [bits]")
                        .minArity(2)
                        .summary("Returns a random password.")
                        .runsWithServer(this::generatePassword),
                admin("acl|dryrun username command [argument...]")
                        .minArity(4)
                        .summary("Says whether a user could run a command.")
                        .hides(SecretArguments.from(2))
                        .runsWithServer(this::dryRun),
                admin("acl|log [count | RESET]")
                        .minArity(2)
                        .summary("Returns the latest denials, or forgets them.")
                        .runsWithServer(this::log),
                admin("acl|load")
                        .arity(2)
                        .summary("Replaces every user with those of the `aclfile`, or none.")
                        .differs("A default user that the file leaves out keeps `requirepass`.")
                        .runsWithServer(this::load),
                change("acl|save")
                        .arity(2)
                        .summary("Writes every user to the `aclfile`.")
                        .runsWithServer(this::save),
                HelpCommand.of(table, "acl"));
    }

    private static CommandBuilder unprivileged(String usage) {
        return control(usage).evenWhileLoading().flags(NOSCRIPT);
    }

    private static CommandBuilder admin(String usage) {
        return unprivileged(usage).admin();
    }

    private static CommandBuilder change(String usage) {
        return admin(usage).tips(TO_ALL_NODES, ALL_SUCCEED);
    }

    private void setUser(ServerCall call) {
        if (call.request().size() > Users.MAX_BYTES) {
            throw CommandException.error(Users.TOO_LARGE);
        }
        String name = call.nextText();
        try {
            users.set(name, rest(call), new CommandRuleNames(table));
        } catch (RuleException e) {
            throw CommandException.error(String.valueOf(e.getMessage()));
        }
        closeClientsWithoutRights(call);
        call.reply().ok();
    }

    private void deleteUsers(ServerCall call) {
        List<String> names = rest(call);
        if (names.contains(Users.DEFAULT)) {
            throw CommandException.error("The 'default' user cannot be removed");
        }
        call.reply().integer(names.stream().filter(users::remove).count());
        closeClientsWithoutRights(call);
    }

    private void categories(ServerCall call) {
        expectAtMostOne(call);
        if (!call.hasNext()) {
            AclReplies.texts(
                    call.reply(),
                    Arrays.stream(AclCategory.values()).map(AclReplies::label).toList());
            return;
        }
        String name = call.nextText();
        AclCategory category =
                Arrays.stream(AclCategory.values())
                        .filter(candidate -> candidate.name().equalsIgnoreCase(name))
                        .findAny()
                        .orElseThrow(
                                () -> CommandException.error("Unknown category '" + name + "'"));
        AclReplies.texts(
                call.reply(),
                table.all().stream()
                        .map(CommandTable.Node::command)
                        .filter(command -> command.categories().contains(category))
                        .map(Command::name)
                        .toList());
    }

    private void generatePassword(ServerCall call) {
        expectAtMostOne(call);
        long bits = call.hasNext() ? call.nextLong() : DEFAULT_PASSWORD_BITS;
        if (bits <= 0 || bits > MAX_PASSWORD_BITS) {
            throw CommandException.error(
                    "ACL GENPASS argument must be the number of bits for the output password, a"
                            + " positive number up to "
                            + MAX_PASSWORD_BITS);
        }
        byte[] bytes = new byte[Math.ceilDiv((int) bits, Byte.SIZE)];
        random.nextBytes(bytes);
        call.reply()
                .bulk(HexFormat.of().formatHex(bytes).substring(0, Math.ceilDiv((int) bits, 4)));
    }

    private void dryRun(ServerCall call) {
        String name = call.nextText();
        User user = users.named(name);
        Request request = call.request().from(call.position());
        Command command = table.find(request);
        if (user == null) {
            throw CommandException.error("User '" + name + "' not found");
        } else if (command == null) {
            throw CommandException.error(
                    "Command '" + request.text(0, QUOTED_BYTES) + "' not found");
        } else if (!command.accepts(request.count())) {
            throw CommandException.wrongArity(command.name());
        }
        Denial denial =
                accessControl.findDenial(user, command, request, call.session().shownDatabase());
        if (denial == null) {
            call.reply().ok();
        } else {
            call.reply().bulk(denial.detailedMessage(name));
        }
    }

    private void log(ServerCall call) {
        expectAtMostOne(call);
        if (call.accept("RESET")) {
            accessControl.log().clear();
            call.reply().ok();
        } else {
            long count = call.hasNext() ? Math.max(call.nextLong(), 0) : DEFAULT_LOG_ENTRIES;
            AclReplies.denials(call.reply(), accessControl.log().latest(count), call.now());
        }
    }

    private void load(ServerCall call) {
        requireFile();
        try {
            file.load();
        } catch (IOException e) {
            throw failure(e, "No user was changed");
        }
        closeClientsWithoutRights(call);
        call.reply().ok();
    }

    private void save(ServerCall call) {
        requireFile();
        try {
            file.save();
        } catch (IOException e) {
            throw failure(e, "The users may not be saved");
        }
        call.reply().ok();
    }

    private void requireFile() {
        if (!file.hasAclfile()) {
            throw CommandException.error(
                    "This instance is not configured to use an ACL file. Set aclfile, or keep the"
                            + " users in the settings file with CONFIG REWRITE.");
        }
    }

    /**
     * Closes clients whose user is gone or may no longer use a subscribed channel. Other changes
     * are enforced at the next request, but a subscriber may never send one.
     */
    private void closeClientsWithoutRights(ServerCall call) {
        for (ClientRegistry.Client client : clients.all()) {
            if (hasLostRights(client.session())) {
                ClientCommands.close(call, client);
            }
        }
    }

    private static boolean hasLostRights(ClientSession session) {
        User user = session.login().user();
        Subscriber subscriber = session.subscriptions().subscriber();
        if (user == null || user.isUnrestricted()) {
            return false;
        } else if (subscriber != null) {
            for (SubscriptionKind kind : SubscriptionKind.values()) {
                if (!subscriber.names(kind).stream()
                        .allMatch(name -> session.login().mayHear(kind, name))) {
                    return true;
                }
            }
        }
        return user.isRemoved();
    }

    private static List<String> rest(ServerCall call) {
        List<String> words = new ArrayList<>();
        while (call.hasNext()) {
            words.add(call.nextText());
        }
        return words;
    }

    private static void expectAtMostOne(ServerCall call) {
        if (call.remaining() > 1) {
            throw CommandException.error(
                    "unknown subcommand or wrong number of arguments for '%s'. Try ACL HELP."
                            .formatted(call.request().text(1, QUOTED_BYTES)));
        }
    }

    private static CommandException failure(IOException cause, String outcome) {
        String message = DataException.describe(cause) + ". " + outcome;
        return CommandException.error(Bytes.of(message.getBytes(UTF_8)).toString());
    }
}
