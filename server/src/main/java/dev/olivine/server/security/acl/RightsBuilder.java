package dev.olivine.server.security.acl;

import dev.olivine.storage.Bytes;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/**
 * Applies ACL rules to a mutable copy of one user's rights, and builds the resulting {@link
 * UserRights}.
 */
final class RightsBuilder {
    private static final int MAX_SELECTORS = 1024;

    private final RuleVocabulary vocabulary;
    private final boolean allChannels;
    private final Set<String> passwords = new LinkedHashSet<>();
    private final List<Selector> selectors = new ArrayList<>();
    private boolean enabled;
    private boolean needsNoPassword;
    private boolean sanitizes;

    /**
     * Starts from existing rights. {@code allChannels} says whether a new selector may use every
     * channel.
     */
    RightsBuilder(UserRights from, RuleVocabulary vocabulary, boolean allChannels) {
        this.vocabulary = vocabulary;
        this.allChannels = allChannels;
        startFrom(from);
    }

    UserRights apply(List<String> words) throws RuleException {
        for (String rule : joinSelectors(words)) {
            try {
                applyRule(rule);
            } catch (RuleException e) {
                throw e.withRule(rule);
            }
        }
        return new UserRights(
                enabled,
                needsNoPassword,
                sanitizes,
                List.copyOf(passwords),
                List.copyOf(selectors));
    }

    private void startFrom(UserRights rights) {
        enabled = rights.enabled();
        needsNoPassword = rights.needsNoPassword();
        sanitizes = rights.sanitizes();
        passwords.clear();
        passwords.addAll(rights.passwords());
        selectors.clear();
        selectors.addAll(rights.selectors());
        selectors.set(0, new Selector(selectors.getFirst()));
    }

    /** Joins the words from an opening parenthesis to its closing one into a single rule. */
    private static List<String> joinSelectors(List<String> words) throws RuleException {
        List<String> rules = new ArrayList<>();
        for (Iterator<String> rest = words.iterator(); rest.hasNext(); ) {
            String first = rest.next();
            StringBuilder rule = new StringBuilder(first);
            while (first.startsWith("(") && rule.charAt(rule.length() - 1) != ')') {
                if (!rest.hasNext()) {
                    throw RuleException.unmatched(first);
                }
                rule.append(' ').append(rest.next());
            }
            rules.add(rule.toString());
        }
        return rules;
    }

    private void applyRule(String rule) throws RuleException {
        String word = rule.toLowerCase(Locale.ROOT);
        switch (word) {
            case "" -> {}
            case "on", "off" -> enabled = word.equals("on");
            case "sanitize-payload" -> sanitizes = true;
            case "skip-sanitize-payload" -> sanitizes = false;
            case "nopass", "resetpass" -> {
                needsNoPassword = word.equals("nopass");
                passwords.clear();
            }
            case "clearselectors" -> selectors.subList(1, selectors.size()).clear();
            case "reset" -> startFrom(UserRights.none(allChannels));
            default -> {
                switch (rule.charAt(0)) {
                    case '>', '#' -> {
                        passwords.add(hashIn(rule));
                        needsNoPassword = false;
                    }
                    case '<', '!' -> removePassword(hashIn(rule));
                    case '(' -> addSelector(rule.substring(1, rule.length() - 1));
                    default -> selectors.getFirst().apply(rule, vocabulary);
                }
            }
        }
    }

    private static String hashIn(String rule) throws RuleException {
        String text = rule.substring(1);
        if (rule.startsWith(">") || rule.startsWith("<")) {
            return UserRights.hash(Bytes.of(text));
        } else if (!text.matches("[0-9a-f]{64}")) {
            throw new RuleException(
                    "The password hash must be exactly 64 characters and contain only lowercase"
                            + " hexadecimal characters");
        }
        return text;
    }

    private void removePassword(String hash) throws RuleException {
        if (!passwords.remove(hash)) {
            throw new RuleException(
                    "The password you are trying to remove from the user does not exist");
        }
    }

    private void addSelector(String rules) throws RuleException {
        if (selectors.size() > MAX_SELECTORS) {
            throw new RuleException("A user can have at most " + MAX_SELECTORS + " selectors");
        }
        Selector selector = new Selector(allChannels);
        for (String rule : Users.words(rules)) {
            // Once saved and loaded again, this parenthesis would end the selector early.
            if (rule.endsWith(")")) {
                throw RuleException.syntax();
            }
            selector.apply(rule, vocabulary);
        }
        selectors.add(selector);
    }
}
