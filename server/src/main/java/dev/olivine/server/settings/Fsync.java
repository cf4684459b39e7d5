package dev.olivine.server.settings;

/** When the append-only log is forced to disk. */
public enum Fsync {
    /** Before a write is acknowledged. */
    ALWAYS,
    /** Once a second. */
    EVERYSEC,
    /** When the operating system chooses. */
    NO
}
