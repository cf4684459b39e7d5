package dev.olivine.storage.table;

import org.jspecify.annotations.Nullable;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A numbered row of arrays that a fork shares until one of the two writes to them.
 *
 * <p>Each version marks the arrays that it may be sharing, and copies one before its first write.
 * All versions share a count of those that are still read, so that nothing is copied once the
 * others are {@linkplain #release released}. The count is atomic because forks live in other shards
 * and on the snapshot's thread. A fork that is dropped without a release costs needless copies, no
 * more.
 */
public abstract class CopyOnWriteArrays {
    /** Stands for a number that has no array. */
    protected static final byte[] VACANT = {};

    private static final byte[][] NO_ARRAYS = {};
    private static final boolean[] NONE_SHARED = {};

    private byte[][] arrays = NO_ARRAYS;
    private boolean[] shared = NONE_SHARED;
    private @Nullable AtomicInteger versions;
    private long arrayBytes;
    private long discardedBytes;

    protected CopyOnWriteArrays() {}

    /** Makes a fork. */
    protected CopyOnWriteArrays(CopyOnWriteArrays original) {
        versions = original.versions == null ? new AtomicInteger(1) : original.versions;
        versions.incrementAndGet();
        original.versions = versions;
        original.shared = new boolean[original.arrays.length];
        Arrays.fill(original.shared, true);
        shared = original.shared.clone();
        arrays = original.arrays.clone();
        arrayBytes = original.arrayBytes;
    }

    /** Returns the heap that an array takes. */
    public static long heapBytes(byte[] array) {
        return ArraySizes.heapBytes(array.length);
    }

    /** Says that this version will not be read again, so that the others need not copy for it. */
    public final void release() {
        if (versions != null) {
            versions.decrementAndGet();
            versions = null;
        }
    }

    /** Returns the total size of the shared arrays that this version has stopped using. */
    public final long discardedBytes() {
        return discardedBytes;
    }

    /** Returns the heap that the arrays and their row take. */
    protected final long arrayBytes() {
        return arrayBytes + (long) Integer.BYTES * arrays.length;
    }

    /** Returns the row as it is, which a caller that holds no lock may index safely. */
    protected final byte[][] arrays() {
        return arrays;
    }

    /** Returns whether any other version is still read. */
    protected final boolean hasForks() {
        return versions != null && versions.get() > 1;
    }

    protected final boolean isShared(int number) {
        if (number >= shared.length || !shared[number]) {
            return false;
        } else if (versions != null && versions.get() == 1) {
            shared = NONE_SHARED;
            return false;
        }
        return true;
    }

    /** Returns an array that no other version shares. */
    protected final byte[] writableArray(int number) {
        if (isShared(number)) {
            setArray(number, arrays[number].clone());
        }
        return arrays[number];
    }

    /** Stores an array that nobody shares, or {@link #VACANT}. The row grows as needed. */
    protected final void setArray(int number, byte[] array) {
        if (number >= arrays.length) {
            byte[][] longer = Arrays.copyOf(arrays, number + number / 2 + 1);
            Arrays.fill(longer, arrays.length, longer.length, VACANT);
            arrays = longer;
        }
        if (isShared(number)) {
            shared[number] = false;
            discardedBytes += sizeOf(arrays[number]);
        }
        arrayBytes += sizeOf(array) - sizeOf(arrays[number]);
        arrays[number] = array;
    }

    private static long sizeOf(byte[] array) {
        return array.length == 0 ? 0 : heapBytes(array);
    }
}
