package dev.olivine.storage.keyspace;

import dev.olivine.storage.AccessTracking;
import dev.olivine.storage.table.EntryLayout;
import dev.olivine.storage.value.Entry;

/** Gives a key the history of use that it had on another server, if that kind is being tracked. */
public final class AccessHistory {
    private AccessHistory() {}

    public static void setIdle(LockedKeyspace locked, Entry entry, long seconds) {
        if (!locked.tracksFrequency()) {
            EntryLayout.setUse(entry.packed, AccessTracking.idle(seconds, locked.now()));
        }
    }

    public static void setFrequency(LockedKeyspace locked, Entry entry, int count) {
        if (locked.tracksFrequency()) {
            EntryLayout.setUse(entry.packed, AccessTracking.counted(count, locked.now()));
        }
    }
}
