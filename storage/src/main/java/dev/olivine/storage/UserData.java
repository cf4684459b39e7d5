package dev.olivine.storage;

import java.util.regex.Pattern;

/**
 * A text for the log that may hold keys or arguments. It prints without them, so that no logging
 * back end sees them by accident. Only the daemon's own asks for the {@link #whole}, under {@code
 * hide-user-data-from-log no}.
 *
 * <p>An exception's message may reach the log from far away. So a message names a user's bytes only
 * by {@link #quote}, after "key", "value of" or "argument", which is where {@link #in} finds them.
 */
public record UserData(String redacted, String whole) {
    public static final String REDACTED = "(redacted)";

    private static final int MAX_QUOTED_BYTES = 128;
    private static final Pattern QUOTED = Pattern.compile("\\b(key|value of|argument) \"[^\"]*\"");

    /** Puts the first bytes in quotes, with no quote or control character among them. */
    public static String quote(Bytes bytes) {
        StringBuilder text = new StringBuilder("\"");
        for (int i = 0; i < Math.min(bytes.length(), MAX_QUOTED_BYTES); i++) {
            int b = bytes.at(i) & 0xFF;
            boolean plain = b >= ' ' && b <= '~' && b != '"' && b != '\\';
            text.append(plain ? Character.toString(b) : "\\x%02x".formatted(b));
        }
        return text.append('"').toString();
    }

    /** Wraps a message in which only the quoted keys and arguments need redacting. */
    public static UserData in(String message) {
        return new UserData(QUOTED.matcher(message).replaceAll("$1 " + REDACTED), message);
    }

    /** Wraps a text that must be redacted whole. */
    public static UserData of(String text) {
        return new UserData(REDACTED, text);
    }

    @Override
    public String toString() {
        return redacted;
    }
}
