package dev.olivine.server.dispatch.api;

/** Ends a command with an error reply. Throw it before changing anything. */
public final class CommandException extends RuntimeException {
    public static final String REPLY_TOO_LARGE = "OOM not enough memory for this reply";

    private final String reply;

    /** Takes the whole reply, code first. */
    public CommandException(String reply) {
        super(reply, null, false, false);
        this.reply = reply;
    }

    public static CommandException error(String message) {
        return new CommandException("ERR " + message);
    }

    public static CommandException syntax() {
        return error("syntax error");
    }

    public static CommandException wrongArity(String command) {
        return error("wrong number of arguments for '" + command + "' command");
    }

    public static CommandException outOfMemory() {
        return new CommandException("OOM command not allowed when used memory > 'maxmemory'.");
    }

    public String reply() {
        return reply;
    }
}
