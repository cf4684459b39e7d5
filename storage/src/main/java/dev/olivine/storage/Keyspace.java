package dev.olivine.storage;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;

import java.time.InstantSource;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.random.RandomGenerator;

/** All the databases of one server. Reach their keys through a {@link Unit}. */
public final class Keyspace {
    /** As many as a {@code long} has bits, so that a set of shards is one word. */
    public static final int SHARDS = Long.SIZE;

    public static final long ALL_SHARDS = -1L;

    /** The most that a key and its value can take together. */
    public static final int MAX_ENTRY_BYTES = Packed.MAX_BYTES;

    private static final int EMPTY_SHARD_BYTES = 192;

    final Shard[] shards = new Shard[SHARDS];
    final InstantSource clock;

    /** Used only with every shard locked. */
    final RandomGenerator random;

    final AtomicLong usedBytes;
    final AtomicLong retainedBytes = new AtomicLong();

    /** Done unless a snapshot is open. Replaced only with every shard locked. */
    volatile CompletableFuture<Boolean> snapshotClosed = CompletableFuture.completedFuture(true);

    private final int databases;
    private final Hasher64 hasher;

    /**
     * Makes an empty keyspace.
     *
     * @param seeds seeds the hash, so clients must not be able to guess it
     */
    public Keyspace(int databases, InstantSource clock, RandomGenerator seeds) {
        this.databases = databases;
        this.clock = clock;
        // Polymur has a proven bound on collisions for any keys chosen without knowing the seed.
        this.hasher = Hashing.polymurHash2_0(seeds.nextLong(), seeds.nextLong());
        this.random = new SplittableRandom(seeds.nextLong());
        this.usedBytes = new AtomicLong(SHARDS * (EMPTY_SHARD_BYTES + 4L * databases));
        Arrays.setAll(shards, _ -> new Shard(databases));
    }

    public int databases() {
        return databases;
    }

    public long hash(byte[] array, int offset, int length) {
        return hasher.hashBytesToLong(array, offset, length);
    }

    public Key key(Bytes bytes) {
        long hash = hash(bytes.array(), bytes.offset(), bytes.length());
        return new Key(bytes.array(), bytes.offset(), bytes.length(), hash);
    }

    /** An estimate of the heap that keys, values and tables take. */
    public long usedBytes() {
        return usedBytes.get();
    }

    /** An estimate of the heap taken by old values that an open snapshot has yet to read. */
    public long retainedBytes() {
        return retainedBytes.get();
    }

    /** Waits until any open snapshot has let go of all that it retains. Lock no shard first. */
    public void awaitSnapshot() {
        snapshotClosed.join();
    }
}
