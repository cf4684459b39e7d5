package dev.olivine.server.security.acl;

import java.util.List;

/** A request in the form that ACL rules are checked against. */
public interface AccessRequest {
    /**
     * The longest first argument that a rule such as {@code +select|0} can name. No more than this
     * of an argument is ever compared.
     */
    int MAX_ARGUMENT_BYTES = 1024;

    /**
     * Returns the names by which a rule can match the command: its own, its parent's, then its
     * categories'.
     */
    List<String> names();

    /**
     * Returns the {@link #names} of each other command that grants the same ability. Most commands
     * have none.
     */
    List<List<String>> equivalentCommands();

    /** Whether every user may run the command regardless of rules, as with AUTH. */
    boolean isForEveryone();

    /**
     * Returns an argument as it was sent, where 0 is the command. Returns "" for an index past the
     * end.
     */
    String word(int index);

    /** Reports to {@code check} every database, key and channel that the request would access. */
    void reportAccesses(SelectorCheck check);
}
