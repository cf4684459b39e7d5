package dev.olivine.storage;

/** What a key holds. */
public enum ValueType {
    STRING("string"),
    LIST("list"),
    SET("set"),
    SORTED_SET("zset"),
    HASH("hash"),
    STREAM("stream"),

    /** Any {@link ModuleType}. {@code Entry.typeName} tells which. */
    MODULE("module");

    private final String label;

    ValueType(String label) {
        this.label = label;
    }

    /** Redis's name for it. */
    public String label() {
        return label;
    }
}
