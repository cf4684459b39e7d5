package dev.olivine.server.dispatch.api;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Reads a usage line into the tree of arguments that COMMAND DOCS gives.
 *
 * <p>Upper case is a keyword, lower case a value; {@code [a | b]} is optional, {@code <a | b>} is
 * required, and {@code ...} repeats what is before it.
 */
public final class UsageParser {
    private static final Pattern TOKEN = Pattern.compile("\\.{3}|[\\w:-]+|\\S");
    private static final Set<String> KEYS =
            Set.of("key", "key1", "key2", "newkey", "source", "destination");
    private static final Set<String> INTEGERS =
            Set.of(
                    "count",
                    "cursor",
                    "db",
                    "decrement",
                    "end",
                    "id",
                    "increment",
                    "index",
                    "index1",
                    "index2",
                    "length",
                    "milliseconds",
                    "numkeys",
                    "offset",
                    "protover",
                    "seconds",
                    "start");

    /**
     * One argument, with Redis's name for its type.
     *
     * @param keyword the word that comes before it, or empty
     */
    public record Argument(
            String name,
            String type,
            String keyword,
            boolean optional,
            boolean multiple,
            List<Argument> parts) {
        private Argument(String name, String type, String keyword, List<Argument> parts) {
            this(name, type, keyword, false, false, parts);
        }

        private Argument with(boolean optional, boolean multiple) {
            return new Argument(name, type, keyword, optional, multiple, parts);
        }
    }

    private final Deque<String> tokens;

    private UsageParser(String usage) {
        tokens =
                TOKEN.matcher(usage)
                        .results()
                        .map(MatchResult::group)
                        .collect(Collectors.toCollection(ArrayDeque::new));
    }

    public static List<Argument> parse(String usage) {
        return new UsageParser(usage).sequence();
    }

    private List<Argument> sequence() {
        List<Argument> arguments = new ArrayList<>();
        while (!tokens.isEmpty() && !"|]>".contains(tokens.getFirst())) {
            Argument argument = item(tokens.removeFirst());
            arguments.add(argument.with(argument.optional(), accept("...") || argument.multiple()));
        }
        return arguments;
    }

    private Argument item(String token) {
        if (token.equals("[") || token.equals("<")) {
            List<Argument> choices = new ArrayList<>();
            do {
                choices.add(group("block", sequence()));
            } while (accept("|"));
            tokens.removeFirst();
            Argument group = group("oneof", choices);
            return group.with(token.equals("["), group.multiple());
        } else if (isValue(token)) {
            return new Argument(token, typeOf(token), "", List.of());
        } else if (!tokens.isEmpty() && isValue(tokens.getFirst())) {
            String name = tokens.removeFirst();
            return new Argument(name, typeOf(name), token, List.of());
        }
        return new Argument(token.toLowerCase(Locale.ROOT), "pure-token", token, List.of());
    }

    private static Argument group(String type, List<Argument> parts) {
        String name = parts.stream().map(Argument::name).collect(Collectors.joining("-"));
        return parts.size() == 1 ? parts.getFirst() : new Argument(name, type, "", parts);
    }

    private boolean accept(String token) {
        return token.equals(tokens.peekFirst()) && tokens.remove(token);
    }

    private static boolean isValue(String token) {
        return Character.isLowerCase(token.charAt(0));
    }

    private static String typeOf(String name) {
        if (KEYS.contains(name)) {
            return "key";
        } else if (INTEGERS.contains(name)) {
            return "integer";
        } else if (name.startsWith("unix-")) {
            return "unix-time";
        }
        return name.equals("pattern") ? "pattern" : "string";
    }
}
