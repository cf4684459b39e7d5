package dev.olivine.storage;

/** How the entries of a {@link Tree} compare. */
interface Ordering {
    /** By the unsigned bytes of their keys. */
    Ordering BY_KEY =
            new Ordering() {
                @Override
                public Probe probeFor(byte[] packed) {
                    return keyProbe(Packed.key(packed));
                }

                // A bound outlives the entry that it came from, so must not hold its value.
                @Override
                public byte[] boundFor(byte[] packed) {
                    return Packed.blank(Packed.key(packed), 0, 0, Entry.NO_DEADLINE);
                }
            };

    /** A place in the order. */
    interface Probe {
        /** Below zero if the entry comes before the place, and zero if it is at it. */
        int compare(byte[] packed);
    }

    static Probe keyProbe(Bytes key) {
        return packed -> Packed.compareKey(packed, key);
    }

    Probe probeFor(byte[] packed);

    /** An entry that compares as this one does. */
    byte[] boundFor(byte[] packed);
}
