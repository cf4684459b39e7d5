package dev.olivine.storage;

import dev.olivine.storage.keyspace.KeyTable;
import dev.olivine.storage.keyspace.Keyspace;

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

    public int shard() {
        return shard(hash);
    }

    public static int shard(long hash) {
        return (int) hash & (Keyspace.SHARDS - 1);
    }

    /** The key's place in its table. These bits are independent of those that pick the shard. */
    public int position() {
        return position(hash);
    }

    public static int position(long hash) {
        return (int) (hash >>> (Long.SIZE - KeyTable.POSITION_BITS));
    }

    public long hash() {
        return hash;
    }

    public Key copy() {
        return new Key(toArray(), 0, length(), hash);
    }
}
