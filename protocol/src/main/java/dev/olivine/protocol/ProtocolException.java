package dev.olivine.protocol;

/** Thrown when input cannot be read as a request. The rest of the stream is then unreadable. */
public final class ProtocolException extends Exception {
    private final String reply;

    private ProtocolException(String reply) {
        super(reply);
        this.reply = reply;
    }

    static ProtocolException malformed(String cause) {
        return new ProtocolException("ERR Protocol error: " + cause);
    }

    static ProtocolException outOfMemory() {
        return new ProtocolException("OOM not enough memory to receive this request");
    }

    /** Returns the error reply to send before closing the connection. */
    public String reply() {
        return reply;
    }
}
