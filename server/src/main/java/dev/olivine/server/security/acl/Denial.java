package dev.olivine.server.security.acl;

/**
 * Why a user may not do something.
 *
 * @param object the database, command, key or channel, as ACL LOG names it
 * @param reply a specific error message, or "" to use the usual one for the reason
 */
public record Denial(Reason reason, String object, String reply) {
    /** The first four are in the order in which a selector checks them. */
    public enum Reason {
        DATABASE,
        COMMAND,
        KEY,
        CHANNEL,
        AUTH,
        TLS_CERT
    }

    /** The most bytes of a user name, key or channel that a denial keeps. */
    static final int MAX_TEXT_BYTES = 1024;

    public Denial(Reason reason, String object) {
        this(reason, object, "");
    }

    /** Returns the error message for the denied client, which does not name the key or channel. */
    public String briefMessage(String user) {
        return switch (reason) {
            case DATABASE -> "No permissions to access database";
            case KEY -> "No permissions to access a key";
            case CHANNEL -> "No permissions to access a channel";
            default -> detailedMessage(user);
        };
    }

    public String detailedMessage(String user) {
        String action =
                switch (reason) {
                    case DATABASE -> "access database " + object;
                    case KEY -> "access the '" + object + "' key";
                    case CHANNEL -> "access the '" + object + "' channel";
                    default -> "run the '" + object + "' command";
                };
        return "User " + user + " has no permissions to " + action;
    }

    /**
     * Returns the error message for a command that was allowed when MULTI queued it, but is denied
     * at EXEC.
     */
    public String execMessage() {
        return "ACLs rules changed between the moment the transaction was accumulated and the EXEC"
                + " call. This command is no longer allowed for the following reason: no permission"
                + switch (reason) {
                    case COMMAND -> " to execute the command or subcommand";
                    case KEY -> " to touch the specified keys";
                    case CHANNEL -> " to access one of the channels used as arguments";
                    default -> "";
                };
    }
}
