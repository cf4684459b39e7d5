package dev.olivine.storage;

/** A key's bytes with their hash, which is seeded for one {@link Keyspace}. */
public final class Key extends Bytes {
    private final long hash;

    /** Takes the {@link Keyspace#hash} of the range. */
    public Key(byte[] array, int offset, int length, long hash) {
        super(array, offset, length);
        this.hash = hash;
    }

    /** The set of shards that holds just this hash's. Combine sets with {@code |}. */
    public static long shardSet(long hash) {
        return 1L << shard(hash);
    }

    public long shardSet() {
        return shardSet(hash);
    }

    int shard() {
        return shard(hash);
    }

    static int shard(long hash) {
        return (int) hash & (Keyspace.SHARDS - 1);
    }

    /** The key's place in its table. These bits are independent of those that pick the shard. */
    int position() {
        return position(hash);
    }

    static int position(long hash) {
        return (int) (hash >>> (Long.SIZE - Table.POSITION_BITS));
    }

    public long hash() {
        return hash;
    }

    Key copy() {
        return new Key(toArray(), 0, length(), hash);
    }
}
