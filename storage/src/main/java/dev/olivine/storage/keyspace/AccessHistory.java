package dev.olivine.storage.keyspace;

import dev.olivine.storage.AccessTracking;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.EvictionCandidate;
import dev.olivine.storage.Key;
import dev.olivine.storage.table.PackedEntry;
import dev.olivine.storage.value.Entry;

import org.jspecify.annotations.Nullable;

/** Reads and sets when, or how often, the keys of one database were used. */
public final class AccessHistory {
    private final LockedKeyspace locked;
    private final int database;

    AccessHistory(LockedKeyspace locked, int database) {
        this.locked = locked;
        this.database = database;
    }

    /** Returns whether keys record how often they are used, instead of when they last were. */
    public boolean tracksFrequency() {
        return locked.keyspace.accessTracking.tracksFrequency();
    }

    /** Returns a key's history, or null if it is absent. This does not count as a use. */
    public @Nullable EvictionCandidate describe(Key key) {
        Entry entry = locked.database(database).keys.findLive(locked.shard(key), key);
        return entry == null ? null : describe(entry.packed());
    }

    /** Gives a key the idle time that it had on another server, unless frequency is tracked. */
    public void setIdle(Entry entry, long seconds) {
        if (!tracksFrequency()) {
            entry.packed().setUse(AccessTracking.idle(seconds, locked.now()));
        }
    }

    /** Gives a key the frequency that it had on another server, if frequency is tracked. */
    public void setFrequency(Entry entry, int count) {
        if (tracksFrequency()) {
            entry.packed().setUse(AccessTracking.counted(count, locked.now()));
        }
    }

    EvictionCandidate describe(PackedEntry packed) {
        int use = packed.use();
        AccessTracking accessTracking = locked.keyspace.accessTracking;
        return new EvictionCandidate(
                database,
                locked.keyspace.key(Bytes.of(packed.key().toArray())),
                packed.deadline(),
                accessTracking.usedAtMillis(use, locked.now()),
                accessTracking.frequency(use, locked.now()));
    }
}
