package dev.olivine.protocol;

/** Thrown when input cannot be read as a request. The rest of the stream is then unreadable. */
public final class ProtocolException extends Exception {
    private final String reply;
    private final boolean outOfMemory;

    private ProtocolException(String reply, boolean outOfMemory) {
        super(reply);
        this.reply = reply;
        this.outOfMemory = outOfMemory;
    }

    static ProtocolException malformed(String cause) {
        return new ProtocolException("ERR Protocol error: " + cause, false);
    }

    static ProtocolException outOfMemory() {
        return new ProtocolException("OOM not enough memory to receive this request", true);
    }

    /** Returns whether the request may be sound, but there was no memory to hold it. */
    public boolean isOutOfMemory() {
        return outOfMemory;
    }

    /** Returns the error reply to send before closing the connection. */
    public String reply() {
        return reply;
    }
}
