package dev.olivine.storage.table;

import dev.olivine.storage.Bytes;

/** How the entries of a {@link CountedBTree} compare. */
public interface EntryComparator {
    /** By the unsigned bytes of their keys. */
    EntryComparator BY_KEY =
            new EntryComparator() {
                @Override
                public Probe probeFor(byte[] packed) {
                    return keyProbe(EntryLayout.key(packed));
                }

                // A bound outlives the entry that it came from, so must not hold its value.
                @Override
                public byte[] boundFor(byte[] packed) {
                    return EntryLayout.blank(
                            EntryLayout.key(packed), 0, 0, EntryLayout.NO_DEADLINE);
                }
            };

    /** A place in the order, against which entries are compared. */
    interface Probe {
        /** Below zero if the entry comes before the place, and zero if it is at it. */
        int compare(byte[] packed);
    }

    static Probe keyProbe(Bytes key) {
        return packed -> EntryLayout.compareKey(packed, key);
    }

    Probe probeFor(byte[] packed);

    /** Returns an array that compares as this entry does, for a branch to keep as a bound. */
    byte[] boundFor(byte[] packed);
}
