package dev.olivine.server.access;

/** The names that a rule may use, in lower case. */
public interface Vocabulary {
    /** Takes "get", "config|get" or "@read". */
    boolean knows(String name);

    boolean hasSubcommands(String command);
}
