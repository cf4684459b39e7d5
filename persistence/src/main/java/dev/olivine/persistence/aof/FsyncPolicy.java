package dev.olivine.persistence.aof;

/** When the log is synced. Under each of them, a reply waits until its frame is written. */
public enum FsyncPolicy {
    /** Before any reply that depends on it. */
    ALWAYS,

    /** Once a second. */
    EVERYSEC,

    /** Only at a rewrite and at shutdown. */
    NO
}
