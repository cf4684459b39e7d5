package dev.olivine.search.vector;

/**
 * The loops in which a search spends its time. Elements of every type are packed into ints, lowest
 * first, since the JIT vectorises plain loops over ints and not those that widen bytes.
 */
interface DistanceKernels {
    /** The fastest that this JVM can run. */
    DistanceKernels BEST = VectorApi.isFast() ? VectorApi.loadKernels() : new PlainKernels();

    /** Returns the inner product of two vectors of FLOAT32. */
    float dotFloat32(int[] a, int[] b);

    /** Returns the square of the distance between two vectors of FLOAT32. */
    float squaredDistanceFloat32(int[] a, int[] b);

    /** Returns the inner product of the signed bytes in the first {@code length} ints. */
    int dotInt8(int[] a, int[] b, int length);

    /** Returns the inner product of two vectors of unsigned bytes. */
    int dotUint8(int[] a, int[] b);

    /**
     * Returns the inner product of unsigned halves of bytes with signed bytes. The low halves go
     * with the first {@code length} ints of {@code bytes}, and the high ones with the next.
     *
     * @param length how many ints of {@code nibbles} to read from {@code start}: a multiple of 16
     */
    int dotNibbles(int[] nibbles, int start, int[] bytes, int length);
}
