package dev.olivine.server.security.acl;

/** Thrown when a user's name or rules are invalid. The message never contains a password. */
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

    /** Returns a copy whose message names the rule that caused the error. */
    RuleException withRule(String cause) {
        String shown = redact(cause);
        return new RuleException(
                "Error in ACL SETUSER modifier '" + shown + "': " + reason, shown, reason);
    }

    /**
     * Returns the message for an error in a file. A word that does not look like a rule is left
     * out, because it may be the second word of a password.
     */
    String fileMessage() {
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
