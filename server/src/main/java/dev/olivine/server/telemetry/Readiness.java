package dev.olivine.server.telemetry;

/** Whether a server can serve current data, and if not, why. */
public enum Readiness {
    LOADING,
    READY,

    /** A replica whose link to its primary is down, or has not yet been up. */
    STALE,

    /** A replica that will not follow its primary again until it is told to. */
    HALTED,

    /** A node that is out of touch with the leaders of its groups, or still catching up. */
    CLUSTERDOWN,

    STOPPING;

    /** Whether the server answers the commands that need no data, such as INFO. */
    public boolean answersCommands() {
        return this != LOADING && this != STOPPING;
    }
}
