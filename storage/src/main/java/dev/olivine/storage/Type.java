package dev.olivine.storage;

/** What a key holds. */
public enum Type {
    STRING("string"),
    LIST("list"),
    SET("set"),
    SORTED_SET("zset"),
    HASH("hash"),
    STREAM("stream");

    private final String label;

    Type(String label) {
        this.label = label;
    }

    /** Redis's name for it. */
    public String label() {
        return label;
    }
}
