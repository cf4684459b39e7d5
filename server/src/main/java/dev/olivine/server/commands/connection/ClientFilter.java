package dev.olivine.server.commands.connection;

import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.ServerCall;
import dev.olivine.server.security.acl.Users;
import dev.olivine.server.session.ClientFlag;
import dev.olivine.server.session.ClientRegistry.Client;
import dev.olivine.server.session.ClientSession;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Parses the filters of CLIENT LIST and CLIENT KILL. If a filter is repeated, the last one wins.
 */
final class ClientFilter {
    static final String USAGE =
            "[ID id...] [TYPE type] [ADDR ip:port] [LADDR ip:port] [IP ip] [USER username] [NAME"
                    + " name] [LIB-NAME name] [LIB-VER version] [DB db] [FLAGS flags] [CAPA capa]"
                    + " [MAXAGE seconds] [IDLE seconds] [SKIPME <YES | NO>]";

    private static final Set<String> NOT_NEGATABLE = Set.of("maxage", "idle", "skipme");
    private static final String KNOWN_FLAGS = "OSMPxbtRBdcuAUreTIiEN";

    private final ServerCall call;
    private final int databases;
    private final Users users;
    private final Map<String, Set<Long>> ids = new HashMap<>();

    private ClientFilter(ServerCall call, int databases, Users users) {
        this.users = users;
        this.call = call;
        this.databases = databases;
    }

    /** Reads the remaining arguments, and returns a predicate that applies all of their filters. */
    static Predicate<Client> parse(
            ServerCall call, int databases, Users users, boolean skipSelfByDefault) {
        ClientFilter parser = new ClientFilter(call, databases, users);
        Map<String, Predicate<Client>> filters = new HashMap<>();
        filters.put("skipme", parser.skippingSelf(skipSelfByDefault));
        while (call.hasNext()) {
            String word = call.nextText().toLowerCase(Locale.ROOT);
            String name = word.replaceFirst("^not-", "");
            boolean negated = !name.equals(word);
            if (!call.hasNext() || (negated && NOT_NEGATABLE.contains(name))) {
                throw CommandException.syntax();
            }
            Predicate<Client> filter = name.equals("id") ? parser.ids(word) : parser.filter(name);
            filters.put(word, negated ? filter.negate() : filter);
        }
        return client -> filters.values().stream().allMatch(filter -> filter.test(client));
    }

    static Predicate<Client> address(String address) {
        return client -> ClientListLine.address(client.link().remoteAddress()).equals(address);
    }

    private Predicate<Client> filter(String name) {
        return switch (name) {
            case "type" -> type(call.nextText());
            case "user" -> user(call.nextText());
            case "addr" -> address(call.nextText());
            case "laddr" -> having(client -> ClientListLine.address(client.link().localAddress()));
            case "ip" -> having(client -> ClientListLine.ip(client.link().remoteAddress()));
            case "name" -> having(client -> client.session().info().name());
            case "lib-name" -> having(client -> client.session().info().libraryName());
            case "lib-ver" -> having(client -> client.session().info().libraryVersion());
            case "flags" -> flags(call.nextText());
            case "capa" -> capabilities(call.nextText());
            case "db" -> database();
            case "maxage" -> atLeast(name, client -> client.link().usage().age());
            case "idle" -> atLeast(name, client -> client.link().usage().idle());
            case "skipme" -> skippingSelf(yesOrNo());
            default -> throw CommandException.syntax();
        };
    }

    private Predicate<Client> ids(String word) {
        Set<Long> wanted = ids.computeIfAbsent(word, _ -> new HashSet<>());
        while (call.hasNext() && call.request().text(call.position(), 19).matches("-?\\d{1,18}")) {
            long id = call.nextLong();
            if (id < 1) {
                throw CommandException.error("client-id should be greater than 0");
            }
            wanted.add(id);
        }
        return client -> wanted.contains(client.session().id());
    }

    private static Predicate<Client> type(String type) {
        String wanted =
                switch (type.toLowerCase(Locale.ROOT)) {
                    case "master", "primary" -> "primary";
                    case "slave", "replica" -> "replica";
                    case "pubsub" -> "pubsub";
                    case "normal" -> "normal";
                    default -> throw CommandException.error("Unknown client type '" + type + "'");
                };
        return client -> typeOf(client.session()).equals(wanted);
    }

    private static String typeOf(ClientSession session) {
        if (session.flags().contains(ClientFlag.PRIMARY)) {
            return "primary";
        } else if (session.flags().contains(ClientFlag.REPLICA)) {
            return "replica";
        }
        return session.subscriptions().isSubscribed() ? "pubsub" : "normal";
    }

    private Predicate<Client> user(String user) {
        if (users.named(user) == null) {
            throw CommandException.error("No such user '" + user + "'");
        }
        return client -> client.session().login().userName().equals(user);
    }

    private Predicate<Client> having(Function<Client, String> field) {
        String wanted = call.nextText();
        return client -> field.apply(client).equals(wanted);
    }

    private static Predicate<Client> flags(String wanted) {
        if (!containsAll(KNOWN_FLAGS, wanted)) {
            throw CommandException.error("Unknown flags found in the provided filter: " + wanted);
        }
        return client -> containsAll(ClientListLine.flags(client), wanted);
    }

    private static Predicate<Client> capabilities(String wanted) {
        if (!containsAll("r", wanted)) {
            throw CommandException.error("Unknown capa found in the provided filter: " + wanted);
        }
        return client -> containsAll(ClientListLine.capabilities(client), wanted);
    }

    private static boolean containsAll(String flags, String wanted) {
        return wanted.chars().allMatch(flag -> flags.indexOf(flag) >= 0);
    }

    private Predicate<Client> database() {
        long index = call.nextLong("DB is not an integer or out of range");
        if (index < 0 || index >= databases) {
            throw CommandException.error("DB number should be between 0 and " + (databases - 1));
        }
        return client -> client.session().shownDatabase() == index;
    }

    private Predicate<Client> atLeast(String name, Function<Client, Long> seconds) {
        long least = call.nextLong(name + " is not an integer or out of range");
        if (least <= 0) {
            throw CommandException.error(name + " should be greater than 0");
        }
        return client -> seconds.apply(client) >= least;
    }

    private boolean yesOrNo() {
        boolean yes = call.accept("YES");
        if (!yes && !call.accept("NO")) {
            throw CommandException.syntax();
        }
        return yes;
    }

    private Predicate<Client> skippingSelf(boolean skip) {
        return client -> !skip || client.session().id() != call.session().id();
    }
}
