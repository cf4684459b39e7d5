package dev.olivine.storage.table;

import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

/** Where a keyspace keeps its long strings. It is chosen once, by {@code values-on-disk}. */
public enum ValuePlacement {
    MEMORY(Long.MAX_VALUE),

    /** Long strings have a copy on disk, and leave memory when they are not used. */
    DISK(EntryLayout.MIN_DISK_BACKED_BYTES);

    private final long minDiskBackedBytes;

    ValuePlacement(long minDiskBackedBytes) {
        this.minDiskBackedBytes = minDiskBackedBytes;
    }

    /** Returns whether a string gets the entry that lets it leave memory. */
    public boolean backsOnDisk(Bytes value) {
        return value.length() >= minDiskBackedBytes;
    }

    /**
     * Returns whether very long strings are cut into chunks. One that goes to disk must be whole.
     */
    public boolean keepsChunks() {
        return this == MEMORY;
    }

    /** Returns the clock hand for a new table, or null if no value ever leaves memory. */
    public @Nullable ClockHand newClockHand() {
        return this == DISK ? new ClockHand() : null;
    }
}
