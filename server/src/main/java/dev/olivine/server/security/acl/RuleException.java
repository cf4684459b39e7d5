package dev.olivine.server.security.acl;

/** A user's name or rules cannot be taken. No message holds a password. */
public final class RuleException extends Exception {
    private final String reason;
    private final String rule;

    RuleException(String reason) {
        this(reason, "", reason);
    }

    private RuleException(String message, String rule, String reason) {
        super(message, null, false, false);
        this.rule = rule;
        this.reason = reason;
    }

    static RuleException syntax() {
        return new RuleException("Syntax error");
    }

    static RuleException unmatched(String start) {
        return new RuleException(
                "Unmatched parenthesis in acl selector starting at '" + redact(start) + "'.",
                "",
                "Unmatched parenthesis in acl selector");
    }

    /** The same, with the rule that caused it. */
    RuleException in(String cause) {
        String shown = redact(cause);
        return new RuleException(
                "Error in ACL SETUSER modifier '" + shown + "': " + reason, shown, reason);
    }

    /** For the log. What does not look like a rule may be the second word of a password. */
    String forFile() {
        if (rule.isEmpty()) {
            return reason;
        } else if (rule.matches("[-+~%&(><#!][ -~]*")) {
            return "rule '" + rule + "': " + reason;
        }
        return "a word is not a rule (rules have spaces between them, and no quotes): " + reason;
    }

    private static String redact(String rule) {
        return rule.substring(0, Math.min(rule.length(), 128))
                .replaceFirst("(?s)((?:^|[( ])[><#!]).*", "$1(redacted)");
    }
}
