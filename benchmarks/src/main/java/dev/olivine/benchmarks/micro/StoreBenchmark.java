package dev.olivine.benchmarks.micro;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.ValueSupplier;
import dev.olivine.storage.keyspace.Database;
import dev.olivine.storage.keyspace.Keyspace;
import dev.olivine.storage.keyspace.LockedKeyspace;

import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

import java.time.InstantSource;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;

/**
 * What the benchmarks share: their settings, and a keyspace that is used as a command uses it. An
 * operation includes hashing its key and locking its shard, and leaves as much data as it found.
 */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Fork(1)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 3, time = 1)
public abstract class StoreBenchmark {
    private static final int NAME_BYTES = 16;

    final SplittableRandom random = new SplittableRandom(1);

    private final Keyspace keyspace =
            new Keyspace(1, false, InstantSource.system(), new SplittableRandom(2));
    private final LockedKeyspace locked =
            new LockedKeyspace(keyspace, (_, _) -> {}, ValueSupplier.NONE);
    final Database database = locked.database(0);

    private final byte[] letters = new byte[1024];

    StoreBenchmark() {}

    /** Returns a name of 16 bytes. It is computed, since a table of names would miss the cache. */
    static Bytes name(int number) {
        byte[] name = new byte[NAME_BYTES];
        for (int i = 0; i < NAME_BYTES; i++) {
            name[NAME_BYTES - 1 - i] = (byte) ('a' + (((long) number >>> (4 * i)) & 15));
        }
        return Bytes.of(name);
    }

    /** Returns a value whose length is at least the first number, and less than the second. */
    final Bytes value(int shortest, int tooLong) {
        return new Bytes(letters, 0, random.nextInt(shortest, tooLong));
    }

    /** Locks the shard of the key with this number, and returns the key. */
    final Key lock(int number) {
        Key key = keyspace.key(name(number));
        locked.lock(1L << key.shard());
        return key;
    }

    final void unlock() {
        locked.unlock();
    }
}
