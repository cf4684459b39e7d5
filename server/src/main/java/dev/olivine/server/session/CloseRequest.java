package dev.olivine.server.session;

import org.jspecify.annotations.Nullable;

/** Whether a client's connection is to be closed, and what comes first. */
public final class CloseRequest {
    private boolean requested;
    private boolean waitsForServer;
    private @Nullable StreamedReply lastReply;

    CloseRequest() {}

    public boolean isRequested() {
        return requested;
    }

    /** Runs no more of the client's requests, and closes once its replies are sent. */
    public void afterReply() {
        requested = true;
    }

    /** Like {@link #afterReply}, but sends one more reply, which is too large for memory. */
    public void after(StreamedReply last) {
        requested = true;
        lastReply = last;
    }

    /**
     * Like {@link #afterReply}, but the socket stays open until the server has stopped. A script
     * that waits for it to close can then start the next server at once.
     */
    public void withServer() {
        requested = true;
        waitsForServer = true;
    }

    public @Nullable StreamedReply lastReply() {
        return lastReply;
    }

    public boolean waitsForServer() {
        return waitsForServer;
    }
}
