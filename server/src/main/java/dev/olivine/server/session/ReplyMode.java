package dev.olivine.server.session;

/** Which replies a client has asked, by CLIENT REPLY, not to be sent. */
public final class ReplyMode {
    private boolean off;

    /** Counts the request that is running. */
    private int toSkip;

    private boolean exempt;

    public void replyToAll() {
        off = false;
        toSkip = 0;
    }

    public void replyToNone() {
        off = true;
    }

    /** Silences the request that is running, and the next. */
    public void skipNext() {
        toSkip = 2;
    }

    /** The request that is running writes pushes, which are sent regardless. */
    public void exempt() {
        exempt = off || toSkip > 0;
    }

    /** Ends a request, and says whether its reply is to be dropped. */
    public boolean dropsReply() {
        if (!off && toSkip == 0) {
            return false;
        }
        boolean swallows = !exempt;
        exempt = false;
        toSkip = Math.max(toSkip - 1, 0);
        return swallows;
    }
}
