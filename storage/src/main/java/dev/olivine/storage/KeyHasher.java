package dev.olivine.storage;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.random.RandomGenerator;

/**
 * The seeded hash of one keyspace, for its keys and for the members of its collections.
 *
 * <p>Both of its methods have a proven bound on collisions, for any keys that are chosen without
 * knowing the seeds. Short keys go through pair-multiply-shift (Thorup, "High Speed Hashing for
 * Integers and Strings"), under which two of them collide once in 2^32, and which takes a third of
 * the time that Polymur does. Longer keys go through Polymur.
 */
public final class KeyHasher {
    private static final int MAX_SHORT_BYTES = 4 * Long.BYTES;
    private static final long LOW_HALF = 0xFFFF_FFFFL;

    private static final VarHandle INTS =
            MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle LONGS =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private final Hasher64 polymur;

    /** Two for each word of a short key, and then one for its length. */
    private final long[] seeds = new long[2 * MAX_SHORT_BYTES / Long.BYTES + 1];

    /** Takes seeds, which clients must not be able to guess. */
    public KeyHasher(RandomGenerator random) {
        polymur = Hashing.polymurHash2_0(random.nextLong(), random.nextLong());
        Arrays.setAll(seeds, _ -> random.nextLong());
    }

    public long hash(byte[] array, int offset, int length) {
        if (length > MAX_SHORT_BYTES) {
            return polymur.hashBytesToLong(array, offset, length);
        }
        // The words may overlap. With the length, they still tell any two keys apart.
        long sum = length * seeds[8];
        if (length < Long.BYTES) {
            return mix(sum + product(shortWord(array, offset, length), 0));
        }
        int last = offset + length - Long.BYTES;
        sum += product(word(array, offset), 0) + product(word(array, last), 2);
        if (length > 2 * Long.BYTES) {
            sum += product(word(array, offset + Long.BYTES), 4);
            sum += product(word(array, last - Long.BYTES), 6);
        }
        return mix(sum);
    }

    /** Returns a key that views the same bytes. */
    public Key key(Bytes bytes) {
        long hash = hash(bytes.array(), bytes.offset(), bytes.length());
        return new Key(bytes.array(), bytes.offset(), bytes.length(), hash);
    }

    private long product(long word, int seed) {
        return (seeds[seed] + (word >>> Integer.SIZE)) * (seeds[seed + 1] + (word & LOW_HALF));
    }

    private static long word(byte[] array, int at) {
        return (long) LONGS.get(array, at);
    }

    /** Returns a word that holds every byte of a key of under eight. */
    private static long shortWord(byte[] array, int offset, int length) {
        if (length >= Integer.BYTES) {
            long first = (int) INTS.get(array, offset);
            int last = (int) INTS.get(array, offset + length - Integer.BYTES);
            return first << Integer.SIZE | (last & LOW_HALF);
        }
        long word = 0;
        for (int i = 0; i < length; i++) {
            word = word << Byte.SIZE | (array[offset + i] & 0xFF);
        }
        return word;
    }

    /** Spreads each bit over all the others, as SplitMix64 does. It adds no collision. */
    public static long mix(long sum) {
        long bits = (sum ^ sum >>> 30) * 0xBF58476D1CE4E5B9L;
        bits = (bits ^ bits >>> 27) * 0x94D049BB133111EBL;
        return bits ^ bits >>> 31;
    }
}
