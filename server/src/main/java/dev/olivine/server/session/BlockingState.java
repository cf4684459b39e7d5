package dev.olivine.server.session;

import dev.olivine.server.engine.blocking.BlockedClient;

import org.jspecify.annotations.Nullable;

/** The wait of a client whose request has blocked, or is held by CLIENT PAUSE. */
public final class BlockingState {
    private volatile @Nullable BlockedClient current;
    private Runnable disconnectCheck = () -> {};

    BlockingState() {}

    /**
     * Returns the wait, from its start until the client's own thread has taken its outcome, or
     * null.
     */
    public @Nullable BlockedClient current() {
        return current;
    }

    public void set(@Nullable BlockedClient wait) {
        current = wait;
    }

    /** Returns whether there is a wait that has no outcome yet. */
    public boolean isWaiting() {
        BlockedClient wait = current;
        return wait != null && wait.isWaiting();
    }

    /**
     * Ends the wait of a client that is going, so that no element is popped for it. Any thread may
     * call it.
     */
    public void abandon() {
        BlockedClient wait = current;
        if (wait != null) {
            wait.end(BlockedClient.WaitOutcome.ABANDONED);
        }
    }

    /**
     * Sets what a writer runs before it serves this client, to {@link #abandon} a wait whose socket
     * has closed.
     */
    public void checkDisconnectWith(Runnable check) {
        disconnectCheck = check;
    }

    public Runnable disconnectCheck() {
        return disconnectCheck;
    }
}
