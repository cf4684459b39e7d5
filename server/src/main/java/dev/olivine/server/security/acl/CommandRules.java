package dev.olivine.server.security.acl;

import static java.util.stream.Collectors.joining;

import org.jspecify.annotations.Nullable;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Which commands a selector allows. A rule can match a command by its name, its parent's name or
 * one of its categories. Of the rules that match, the one added last decides.
 */
final class CommandRules {
    private static final String UNKNOWN = "Unknown command or category name in ACL";

    private record Rule(String name, boolean allows, long order) {}

    private final Map<String, Rule> rules = new HashMap<>();

    /** The rules whose names contain "|", sorted so that all those of one command form a range. */
    private final TreeMap<String, Rule> subcommandRules = new TreeMap<>();

    private boolean allowsByDefault;
    private boolean hasFirstArguments;
    private long lastOrder;

    CommandRules copy() {
        CommandRules copy = new CommandRules();
        copy.rules.putAll(rules);
        copy.subcommandRules.putAll(subcommandRules);
        copy.allowsByDefault = allowsByDefault;
        copy.hasFirstArguments = hasFirstArguments;
        copy.lastOrder = lastOrder;
        return copy;
    }

    void reset(boolean allowsAll) {
        rules.clear();
        subcommandRules.clear();
        allowsByDefault = allowsAll;
        hasFirstArguments = false;
    }

    /** Adds a rule that starts with + or -. */
    void add(String text, RuleVocabulary vocabulary) throws RuleException {
        Rule rule = new Rule(lowerCase(text.substring(1)), text.startsWith("+"), ++lastOrder);
        if (!vocabulary.knows(rule.name)) {
            checkFirstArgument(rule, vocabulary);
            hasFirstArguments = true;
        }
        // '}' follows '|', so these are the rules for its subcommands and first arguments.
        Map<String, Rule> overruled = subcommandRules.subMap(rule.name + "|", rule.name + "}");
        overruled.keySet().forEach(rules::remove);
        overruled.clear();
        rules.put(rule.name, rule);
        if (rule.name.contains("|")) {
            subcommandRules.put(rule.name, rule);
        }
    }

    boolean allowsAll() {
        return allowsByDefault && rules.values().stream().allMatch(Rule::allows);
    }

    boolean allows(AccessRequest request) {
        Rule last = lastFor(request.names());
        boolean allowed = allows(last);
        if (allowed && !areEquivalentsDenied(request)) {
            return true;
        } else if (!hasFirstArguments) {
            return false;
        }
        Rule rule = rules.get(request.names().getFirst() + "|" + lowerCase(request.word(1)));
        return rule != null && (last == null || allowed || rule.order > last.order);
    }

    private boolean allows(@Nullable Rule last) {
        return last == null ? allowsByDefault : last.allows;
    }

    /**
     * Whether the command is denied because all of its equivalent commands are, and no rule allows
     * it by name. This is computed for each request instead of being stored as a rule, so that
     * rules are printed and saved exactly as they were given.
     */
    private boolean areEquivalentsDenied(AccessRequest request) {
        if (request.equivalentCommands().isEmpty()) {
            return false;
        }
        Rule own = rules.get(request.names().getFirst());
        return (own == null || !own.allows)
                && request.equivalentCommands().stream().noneMatch(names -> allows(lastFor(names)));
    }

    private @Nullable Rule lastFor(List<String> names) {
        Rule last = null;
        for (int i = 0; i < names.size(); i++) {
            Rule rule = rules.get(names.get(i));
            if (rule != null && (last == null || rule.order > last.order)) {
                last = rule;
            }
        }
        return last;
    }

    @Override
    public String toString() {
        return rules.values().stream()
                .sorted(Comparator.comparingLong(Rule::order))
                .map(rule -> (rule.allows ? " +" : " -") + rule.name)
                .collect(joining("", allowsByDefault ? "+@all" : "-@all", ""));
    }

    private static void checkFirstArgument(Rule rule, RuleVocabulary vocabulary)
            throws RuleException {
        int bar = rule.name.lastIndexOf('|');
        String command = rule.name.substring(0, Math.max(bar, 0));
        if (!rule.allows || command.startsWith("@") || !vocabulary.knows(command)) {
            throw new RuleException(UNKNOWN);
        } else if (command.contains("|")) {
            throw new RuleException("Allowing first-arg of a subcommand is not supported");
        } else if (rule.name.endsWith("|")
                || rule.name.length() - bar > AccessRequest.MAX_ARGUMENT_BYTES) {
            throw RuleException.syntax();
        } else if (vocabulary.hasSubcommands(command)) {
            throw new RuleException(UNKNOWN);
        }
    }

    /** Lower-cases ASCII only, because each character stands for one byte of a binary string. */
    private static String lowerCase(String text) {
        char[] bytes = text.toCharArray();
        for (int i = 0; i < bytes.length; i++) {
            bytes[i] = bytes[i] < 0x80 ? Character.toLowerCase(bytes[i]) : bytes[i];
        }
        return new String(bytes);
    }
}
