package dev.olivine.protocol;

/** Input that cannot be taken as a request. Nothing after it on the same stream can be read. */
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

    /** The error reply that tells the sender why. */
    public String reply() {
        return reply;
    }
}
