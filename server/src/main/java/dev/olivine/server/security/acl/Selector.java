package dev.olivine.server.security.acl;

import static dev.olivine.server.security.acl.SelectorCheck.READ;
import static dev.olivine.server.security.acl.SelectorCheck.WRITE;

import static java.util.stream.Collectors.joining;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.Glob;

import org.jspecify.annotations.Nullable;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A set of commands, keys, channels and databases. A request is allowed if one selector of its user
 * allows all of it. A selector is changed only before its {@link UserRights} are made.
 */
public final class Selector {
    /**
     * The UTF-8 bytes of a no-break space. It is refused because, pasted between two rules, it
     * would silently join them into one.
     */
    static final String NO_BREAK_SPACE = "\u00C2\u00A0";

    private static final Pattern KEY_RULE = Pattern.compile("(?is)(?:%(RW?|WR?))?~(.*)");
    private static final Pattern UNSAFE = Pattern.compile("[\\s\\x00]|" + NO_BREAK_SPACE);

    private final CommandRules commands;
    private final Map<Bytes, Integer> keys = new LinkedHashMap<>();
    private final Set<Bytes> channels = new LinkedHashSet<>();
    private boolean allKeys;
    private boolean allChannels;

    /** The allowed databases, sorted, or null if all are allowed. */
    private int @Nullable [] databases;

    /** Creates a selector that allows no command and no key. */
    Selector(boolean allChannels) {
        this.commands = new CommandRules();
        this.allChannels = allChannels;
    }

    Selector(Selector other) {
        commands = other.commands.copy();
        keys.putAll(other.keys);
        channels.addAll(other.channels);
        allKeys = other.allKeys;
        allChannels = other.allChannels;
        databases = other.databases;
    }

    static Selector everything() {
        Selector selector = new Selector(true);
        selector.commands.reset(true);
        selector.allKeys = true;
        return selector;
    }

    /**
     * Whether the text contains a character that would split or end it when it is saved in a file.
     */
    static boolean hasSpaceOrNull(String text) {
        return UNSAFE.matcher(text).find();
    }

    void apply(String rule, RuleVocabulary vocabulary) throws RuleException {
        if (hasSpaceOrNull(rule)) {
            throw RuleException.syntax();
        }
        String word = rule.toLowerCase(Locale.ROOT);
        switch (word) {
            case "allkeys", "~*", "resetkeys" -> {
                keys.clear();
                allKeys = !word.equals("resetkeys");
            }
            case "allchannels", "&*", "resetchannels" -> {
                channels.clear();
                allChannels = !word.equals("resetchannels");
            }
            case "allcommands", "+@all" -> commands.reset(true);
            case "nocommands", "-@all" -> commands.reset(false);
            case "alldbs" -> databases = null;
            case "resetdbs" -> databases = new int[0];
            default -> {
                switch (rule.charAt(0)) {
                    case '+', '-' -> commands.add(rule, vocabulary);
                    case '~', '%' -> addKeys(rule);
                    case '&' -> addChannels(rule.substring(1));
                    default -> databases = parseDatabases(word);
                }
            }
        }
    }

    public String commands() {
        return commands.toString();
    }

    public String keys() {
        if (allKeys) {
            return "~*";
        }
        // Read back, a plain "~*" would drop the patterns before it and refuse those after it.
        return keys.entrySet().stream()
                .map(
                        pattern ->
                                switch (pattern.getValue()) {
                                            case READ -> "%R~";
                                            case WRITE -> "%W~";
                                            default ->
                                                    keys.size() > 1 && isStar(pattern.getKey())
                                                            ? "%RW~"
                                                            : "~";
                                        }
                                        + pattern.getKey())
                .collect(joining(" "));
    }

    public String channels() {
        return allChannels ? "&*" : channels.stream().map(c -> "&" + c).collect(joining(" "));
    }

    public String databases() {
        if (databases == null) {
            return "alldbs";
        }
        return databases.length == 0
                ? ""
                : Arrays.stream(databases)
                        .mapToObj(Integer::toString)
                        .collect(joining(",", "db=", ""));
    }

    /** Returns the rules that recreate this selector, whatever {@code acl-pubsub-default} is. */
    @Override
    public String toString() {
        return Stream.of(
                        keys(),
                        allChannels ? "" : "resetchannels",
                        channels(),
                        databases().isEmpty() ? "resetdbs" : databases(),
                        commands())
                .filter(part -> !part.isEmpty())
                .collect(joining(" "));
    }

    boolean allowsEverything() {
        return allKeys && allChannels && databases == null && commands.allowsAll();
    }

    boolean allowsCommand(AccessRequest request) {
        return commands.allows(request);
    }

    boolean allowsDatabase(int index) {
        return databases == null || Arrays.binarySearch(databases, index) >= 0;
    }

    boolean allowsKey(Bytes key, int permissions) {
        return hasPattern(key, permissions, false);
    }

    boolean allowsKeysUnder(Bytes prefix, int permissions) {
        return hasPattern(prefix, permissions, true);
    }

    /**
     * Whether a channel is allowed. A PSUBSCRIBE pattern must equal one of the allowed patterns
     * exactly.
     */
    boolean allowsChannel(Bytes name, boolean isPattern) {
        return allChannels
                || (isPattern
                        ? channels.contains(name)
                        : channels.stream().anyMatch(pattern -> Glob.matches(pattern, name)));
    }

    private boolean hasPattern(Bytes text, int permissions, boolean openEnded) {
        if (allKeys) {
            return true;
        }
        for (Map.Entry<Bytes, Integer> pattern : keys.entrySet()) {
            if ((pattern.getValue() & permissions) == permissions
                    && (!openEnded || isOpenEnded(pattern.getKey()))
                    && (isStar(pattern.getKey()) || Glob.matches(pattern.getKey(), text))) {
                return true;
            }
        }
        return false;
    }

    private static boolean isStar(Bytes pattern) {
        return pattern.length() == 1 && pattern.at(0) == '*';
    }

    /** Whether a pattern that matches a prefix is certain to match every key with that prefix. */
    private static boolean isOpenEnded(Bytes pattern) {
        String text = pattern.toString();
        return text.endsWith("*") && !text.endsWith("\\*") && !text.contains("[");
    }

    private void addKeys(String rule) throws RuleException {
        if (allKeys) {
            throw afterStar("keys", "patterns");
        }
        Matcher parts = KEY_RULE.matcher(rule);
        if (!parts.matches()) {
            throw RuleException.syntax();
        }
        String letters = parts.group(1) == null ? "RW" : parts.group(1).toUpperCase(Locale.ROOT);
        int permissions = (letters.contains("R") ? READ : 0) | (letters.contains("W") ? WRITE : 0);
        keys.merge(Bytes.of(parts.group(2)), permissions, (old, added) -> old | added);
    }

    private void addChannels(String pattern) throws RuleException {
        if (allChannels) {
            throw afterStar("channels", "channels");
        }
        channels.add(Bytes.of(pattern));
    }

    private static RuleException afterStar(String kind, String list) {
        return new RuleException(
                ("Adding a pattern after the * pattern (or the 'all%1$s' flag) is not valid and"
                     + " does not have any effect. Try 'reset%1$s' to start with an empty list of"
                     + " %2$s")
                        .formatted(kind, list));
    }

    private static int[] parseDatabases(String rule) throws RuleException {
        if (!rule.startsWith("db=")) {
            throw RuleException.syntax();
        }
        String[] numbers = rule.substring("db=".length()).split(",", -1);
        int[] indexes = new int[numbers.length];
        for (int i = 0; i < numbers.length; i++) {
            if (!numbers[i].matches("[+-]?\\d{1,18}")) {
                throw RuleException.syntax();
            }
            long index = Long.parseLong(numbers[i]);
            if (index < 0 || index > Integer.MAX_VALUE) {
                throw new RuleException("The provided database ID is out of range");
            }
            indexes[i] = (int) index;
        }
        return Arrays.stream(indexes).sorted().distinct().toArray();
    }
}
