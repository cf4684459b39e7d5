package dev.olivine.server.session;

/** Something that a client has switched on for itself, in the order of CLIENT LIST's flags. */
public enum ClientFlag {
    READONLY("r"),
    NO_EVICT("e"),
    NO_TOUCH("T");

    private final String letter;

    ClientFlag(String letter) {
        this.letter = letter;
    }

    public String letter() {
        return letter;
    }
}
