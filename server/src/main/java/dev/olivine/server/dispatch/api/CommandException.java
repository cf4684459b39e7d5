package dev.olivine.server.dispatch.api;

/** Ends a command with an error reply. Throw it before changing anything. */
public final class CommandException extends RuntimeException {
    public static final String REPLY_TOO_LARGE = "OOM not enough memory for this reply";

    private static final String GENERIC_CODE = "ERR ";

    /** Who has to act on an error, and how. */
    public enum ErrorKind {
        /** The request is at fault, or asks for too much. */
        FAILURE,
        /**
         * The client is sent elsewhere. It must see the code first, and so EXEC passes it on
         * unwrapped.
         */
        REDIRECTION,
        /** The log takes no write just now. Nothing ran, and the same request may succeed later. */
        LOG_REFUSAL
    }

    private final String reply;
    private final ErrorKind kind;

    /** Takes the whole reply, code first. */
    public CommandException(String reply) {
        this(reply, ErrorKind.FAILURE);
    }

    public CommandException(String reply, ErrorKind kind) {
        super(reply, null, false, false);
        this.reply = reply;
        this.kind = kind;
    }

    public static CommandException error(String message) {
        return new CommandException(GENERIC_CODE + message);
    }

    public static CommandException redirection(String reply) {
        return new CommandException(reply, ErrorKind.REDIRECTION);
    }

    public static CommandException syntax() {
        return error("syntax error");
    }

    public static CommandException wrongArity(String command) {
        return error("wrong number of arguments for '" + command + "' command");
    }

    public ErrorKind kind() {
        return kind;
    }

    /** Returns the reply of an EXEC that this error has kept from running. */
    public String replyToExec() {
        return kind == ErrorKind.REDIRECTION
                ? reply
                : "EXECABORT Transaction discarded because of: "
                        + reply.replaceFirst("^" + GENERIC_CODE, "");
    }

    public String reply() {
        return reply;
    }
}
