package dev.olivine.storage;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;

import java.util.random.RandomGenerator;

/** The seeded hash of one keyspace, for its keys and for the members of its collections. */
public final class KeyHasher {
    private final Hasher64 hasher;

    /** Takes seeds, which clients must not be able to guess. */
    public KeyHasher(RandomGenerator seeds) {
        // Polymur has a proven bound on collisions for any keys chosen without knowing the seed.
        hasher = Hashing.polymurHash2_0(seeds.nextLong(), seeds.nextLong());
    }

    public long hash(byte[] array, int offset, int length) {
        return hasher.hashBytesToLong(array, offset, length);
    }

    /** Returns a key that views the same bytes. */
    public Key key(Bytes bytes) {
        long hash = hash(bytes.array(), bytes.offset(), bytes.length());
        return new Key(bytes.array(), bytes.offset(), bytes.length(), hash);
    }
}
