package dev.olivine.server.commands.admin;

import java.io.IOException;

/** How a server is asked to stop. */
public interface ServerLifecycle {
    /** Whether a shutdown saves a snapshot. */
    enum Saving {
        /** If the log is off and there is a save schedule. */
        AS_CONFIGURED,
        SAVE,
        NOSAVE
    }

    /**
     * Secures the data, and then lets the server stop.
     *
     * @param now whether to close clients without waiting for them to take their replies
     * @param force whether to stop even if the data cannot be secured
     * @throws IOException if it cannot be. The server goes on.
     */
    void shutDown(Saving saving, boolean now, boolean force) throws IOException;

    /** Whether it is past the point where a shutdown can fail. Any thread may ask. */
    boolean isStopping();
}
