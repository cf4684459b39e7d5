package dev.olivine.server.security.acl;

/**
 * Why a user may not do something.
 *
 * @param object the database, command, key or channel, as ACL LOG names it
 * @param reply the error, if it is not the usual one for the reason; or else empty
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

    /** How much of a client's text is kept. */
    static final int MAX_TEXT_BYTES = 1024;

    public Denial(Reason reason, String object) {
        this(reason, object, "");
    }

    /** For the client itself, which is not told the key or channel. */
    public String brief(String user) {
        return switch (reason) {
            case DATABASE -> "No permissions to access database";
            case KEY -> "No permissions to access a key";
            case CHANNEL -> "No permissions to access a channel";
            default -> detailed(user);
        };
    }

    public String detailed(String user) {
        String action =
                switch (reason) {
                    case DATABASE -> "access database " + object;
                    case KEY -> "access the '" + object + "' key";
                    case CHANNEL -> "access the '" + object + "' channel";
                    default -> "run the '" + object + "' command";
                };
        return "User " + user + " has no permissions to " + action;
    }

    /** For a command that was allowed when it was queued. */
    public String sinceQueued() {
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
