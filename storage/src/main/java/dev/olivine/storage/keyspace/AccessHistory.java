package dev.olivine.storage.keyspace;

import dev.olivine.storage.AccessTracking;
import dev.olivine.storage.value.Entry;

/** Reads and sets when, or how often, keys were used. */
public final class AccessHistory {
    private final LockedKeyspace locked;

    AccessHistory(LockedKeyspace locked) {
        this.locked = locked;
    }

    /** Returns whether keys record how often they are used, instead of when they last were. */
    public boolean tracksFrequency() {
        return locked.keyspace.accessTracking.tracksFrequency();
    }

    /** Returns the seconds since a key was used. It means nothing while frequency is tracked. */
    public long idleSeconds(Entry entry) {
        long now = locked.now();
        return (now - locked.keyspace.accessTracking.usedAtMillis(entry.packed().use(), now))
                / 1000;
    }

    /** Returns the logarithmic count of a key's uses, if frequency is tracked. */
    public int frequency(Entry entry) {
        return locked.keyspace.accessTracking.frequency(entry.packed().use(), locked.now());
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
}
