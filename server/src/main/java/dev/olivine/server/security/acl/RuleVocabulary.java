package dev.olivine.server.security.acl;

/** The names that a rule may use, in lower case. */
public interface RuleVocabulary {
    /** Whether a command, subcommand or category exists, such as "get", "config|get" or "@read". */
    boolean knows(String name);

    boolean hasSubcommands(String command);
}
