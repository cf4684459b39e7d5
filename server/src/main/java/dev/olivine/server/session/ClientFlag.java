package dev.olivine.server.session;

/**
 * Something that a client is, or has switched on for itself, in the order of CLIENT LIST's flags.
 */
public enum ClientFlag {
    REPLICA("S"),
    PRIMARY("M"),
    READONLY("r"),
    NO_EVICT("e"),
    NO_TOUCH("T"),

    /** CLIENT LIST shows it as a capability, and not as a flag. */
    FOLLOWS_REDIRECTS("");

    private final String letter;

    ClientFlag(String letter) {
        this.letter = letter;
    }

    public String letter() {
        return letter;
    }
}
