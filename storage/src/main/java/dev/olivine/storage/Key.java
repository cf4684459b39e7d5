package dev.olivine.storage;

/** A key's bytes with their hash, which is seeded for one {@code Keyspace}. */
public final class Key extends Bytes {
    /** The number of shards: one for each bit of a {@code long}, so a set of shards is one word. */
    public static final int SHARDS = Long.SIZE;

    /** How many of a hash's top bits make up the key's {@link #position}. */
    public static final int POSITION_BITS = 27;

    /** The position after the last. */
    public static final int END_POSITION = 1 << POSITION_BITS;

    /** The {@link #slotHint} of a key that has not been found yet. */
    public static final int NO_HINT = -1;

    private final long hash;
    private int slotHint = NO_HINT;

    /** Takes the {@code Keyspace.hash} of the range. */
    public Key(byte[] array, int offset, int length, long hash) {
        super(array, offset, length);
        this.hash = hash;
    }

    /** Returns the bit set that holds only this hash's shard. Combine such sets with {@code |}. */
    public static long shardSet(long hash) {
        return 1L << shard(hash);
    }

    public long shardSet() {
        return shardSet(hash);
    }

    public int shard() {
        return shard(hash);
    }

    public static int shard(long hash) {
        return (int) hash & (SHARDS - 1);
    }

    /** Returns the key's place in its table. It uses other bits of the hash than the shard does. */
    public int position() {
        return position(hash);
    }

    public static int position(long hash) {
        return (int) (hash >>> (Long.SIZE - POSITION_BITS));
    }

    public long hash() {
        return hash;
    }

    /**
     * Returns the slot in which a table last had this key. A write looks its key up several times,
     * and a probe's length cannot be predicted. It is only a guess, which a table must check.
     */
    public int slotHint() {
        return slotHint;
    }

    public void setSlotHint(int slot) {
        slotHint = slot;
    }

    public Key copy() {
        return new Key(toArray(), 0, length(), hash);
    }
}
