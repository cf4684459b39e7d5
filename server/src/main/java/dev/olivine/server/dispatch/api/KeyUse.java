package dev.olivine.server.dispatch.api;

import java.util.List;

/** What a command does with a key, as one of the sets of flags that Redis's key specs use. */
public enum KeyUse {
    /** A shard channel, which a cluster routes as it would a key. */
    NOT_A_KEY("not_key"),

    /** Looks at the key, but returns none of its data. */
    INSPECT("RO"),
    READ("RO", "access"),
    UPDATE("RW", "update"),

    /** Removes part of the value. */
    REMOVE("RW", "delete"),
    UPDATE_AND_REMOVE("RW", "update", "delete"),
    INSERT("RW", "insert"),
    READ_AND_UPDATE("RW", "access", "update"),
    READ_AND_INSERT("RW", "access", "insert"),

    /** Reads the value, and may change when part of it expires, or how it is kept. */
    READ_AND_RETIME("RW", "access"),
    READ_AND_DELETE("RW", "access", "delete"),
    /** The same, for keys that a client cannot always find from the spec alone. */
    READ_AND_DELETE_IF_FOUND("RW", "access", "delete", "incomplete"),
    OVERWRITE("OW", "update"),

    /** Writes the key only if it is absent. */
    CREATE("OW", "insert"),
    DELETE("RM", "delete"),

    /** Overwrites the key, and with some options reads it first. */
    OVERWRITE_OR_SWAP("RW", "access", "update", "variable_flags"),

    /** Deletes the key, and with some options compares it first. */
    DELETE_OR_COMPARE("RW", "delete", "variable_flags");

    @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
    private final List<String> flags;

    KeyUse(String... flags) {
        this.flags = List.of(flags);
    }

    public List<String> flags() {
        return flags;
    }
}
