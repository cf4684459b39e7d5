package dev.olivine.server.measure;

/** Where a server is in its life. */
public enum Phase {
    LOADING,
    READY,
    STOPPING
}
