package dev.olivine.server.telemetry;

import java.util.Locale;

/** A kind of work whose time can delay clients. */
public enum LatencyEvent {
    COMMAND("SLOWLOG GET names these commands. Prefer SCAN and small ranges to whole reads."),
    FAST_COMMAND(
            "These do little work, so look for huge values, a collector's pause at the same time,"
                    + " or a machine that is short of CPU or swaps."),
    AOF_WRITE("Replies wait for this write. Look for a slow or busy disk."),
    AOF_FSYNC(
            "The disk is slow to sync. Replies wait for that only with appendfsync always, or in"
                    + " WAITAOF."),
    EXPIRE_CYCLE(
            "Many keys expired together. A cycle holds one shard at a time, for one sample. Spread"
                    + " the deadlines to spread the work."),
    EVICTION_CYCLE("The data is at maxmemory, and much was evicted or moved to disk at once."),
    GC_PAUSE("The JVM's collector stopped every thread. Check that the machine does not swap.");

    private final String advice;

    LatencyEvent(String advice) {
        this.advice = advice;
    }

    /** Returns the event's name in the LATENCY commands. */
    public String label() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** Returns the advice that LATENCY DOCTOR gives for this event. */
    public String advice() {
        return advice;
    }
}
