package dev.olivine.server.config.value;

/** When the append-only log is forced to disk. */
public enum AppendFsync {
    /** Before a write is acknowledged. */
    ALWAYS,
    /** Once a second. */
    EVERYSEC,
    /** When the operating system chooses. */
    NO
}
