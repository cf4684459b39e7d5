package dev.olivine.server.events.tracking;

/**
 * How one client is tracked.
 *
 * @param redirect the client that gets its invalidations, or 0 for itself
 * @param noLoop whether it is spared news of its own writes
 */
public record TrackingOptions(Mode mode, long redirect, boolean noLoop) {
    /** Which keys the client hears of. */
    public enum Mode {
        /** Those that it has read. */
        READS,

        /** Those that it read just after CLIENT CACHING YES. */
        OPTIN,

        /** Those that it read, unless just after CLIENT CACHING NO. */
        OPTOUT,

        /** All that have one of its prefixes. */
        BCAST
    }
}
