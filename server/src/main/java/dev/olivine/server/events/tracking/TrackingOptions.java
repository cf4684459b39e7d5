package dev.olivine.server.events.tracking;

/**
 * The options of CLIENT TRACKING.
 *
 * @param redirect the id of the client that receives the invalidations, or 0 for the tracking
 *     client itself
 * @param noLoop whether the client's own writes send it no invalidations
 */
public record TrackingOptions(TrackingMode mode, long redirect, boolean noLoop) {
    /** Which keys the client receives invalidations for. */
    public enum TrackingMode {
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
