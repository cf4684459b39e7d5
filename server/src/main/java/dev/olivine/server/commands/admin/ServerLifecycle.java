package dev.olivine.server.commands.admin;

import java.io.IOException;

/** Lets the SHUTDOWN command stop the server. */
public interface ServerLifecycle {
    /** Whether a shutdown saves a snapshot. */
    enum Saving {
        /** Saves if {@code appendonly} is off and there is a {@code save} schedule. */
        AS_CONFIGURED,
        SAVE,
        NOSAVE
    }

    /**
     * Makes the data durable, and then lets the server stop.
     *
     * @param now whether to close clients without waiting for them to read their replies
     * @param force whether to stop even if the data cannot be made durable
     * @throws IOException if the data cannot be made durable, in which case the server keeps
     *     running
     */
    void shutDown(Saving saving, boolean now, boolean force) throws IOException;

    /** Returns whether a shutdown has passed the point where it could fail. It is thread-safe. */
    boolean isStopping();
}
