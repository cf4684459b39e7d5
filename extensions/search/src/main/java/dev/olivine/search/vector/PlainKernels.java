package dev.olivine.search.vector;

import static java.lang.Float.intBitsToFloat;

/**
 * Kernels for any JVM. The JIT vectorises a short loop that sums integers. It must add floats in
 * order, so those are spread over four sums that the processor can work on at once.
 */
final class PlainKernels implements DistanceKernels {
    @Override
    public float dotFloat32(int[] a, int[] b) {
        float sum0 = 0;
        float sum1 = 0;
        float sum2 = 0;
        float sum3 = 0;
        int at = 0;
        for (; at < a.length - 3; at += 4) {
            sum0 += product(a[at], b[at]);
            sum1 += product(a[at + 1], b[at + 1]);
            sum2 += product(a[at + 2], b[at + 2]);
            sum3 += product(a[at + 3], b[at + 3]);
        }
        return (sum0 + sum1) + (sum2 + sum3) + dotFloat32From(a, b, at);
    }

    @Override
    public float squaredDistanceFloat32(int[] a, int[] b) {
        float sum0 = 0;
        float sum1 = 0;
        float sum2 = 0;
        float sum3 = 0;
        int at = 0;
        for (; at < a.length - 3; at += 4) {
            sum0 += squaredDifference(a[at], b[at]);
            sum1 += squaredDifference(a[at + 1], b[at + 1]);
            sum2 += squaredDifference(a[at + 2], b[at + 2]);
            sum3 += squaredDifference(a[at + 3], b[at + 3]);
        }
        return (sum0 + sum1) + (sum2 + sum3) + squaredDistanceFloat32From(a, b, at);
    }

    @Override
    public int dotInt8(int[] a, int[] b, int length) {
        return dotBytes(a, b, 0, length, -1);
    }

    @Override
    public int dotUint8(int[] a, int[] b) {
        return dotBytes(a, b, 0, a.length, 0xff);
    }

    @Override
    public int dotNibbles(int[] nibbles, int start, int[] bytes, int length) {
        return dotNibbles(nibbles, start, 0, bytes, 0, length)
                + dotNibbles(nibbles, start, 4, bytes, length, length);
    }

    static float dotFloat32From(int[] a, int[] b, int from) {
        float sum = 0;
        for (int at = from; at < a.length; at++) {
            sum += product(a[at], b[at]);
        }
        return sum;
    }

    static float squaredDistanceFloat32From(int[] a, int[] b, int from) {
        float sum = 0;
        for (int at = from; at < a.length; at++) {
            sum += squaredDifference(a[at], b[at]);
        }
        return sum;
    }

    /** Multiplies bytes as signed if the mask is -1, and as unsigned if it is 0xff. */
    static int dotBytes(int[] a, int[] b, int from, int to, int mask) {
        return dotOfByte(a, b, from, to, mask, 0)
                + dotOfByte(a, b, from, to, mask, 1)
                + dotOfByte(a, b, from, to, mask, 2)
                + dotOfByte(a, b, from, to, mask, 3);
    }

    /** Takes one byte of each int, since the JIT does not vectorise a loop over more. */
    private static int dotOfByte(int[] a, int[] b, int from, int to, int mask, int index) {
        int sum = 0;
        for (int at = from; at < to; at++) {
            sum += (signed(a[at], index) & mask) * (signed(b[at], index) & mask);
        }
        return sum;
    }

    private static int dotNibbles(
            int[] nibbles, int start, int shift, int[] bytes, int bytesStart, int length) {
        int sum = 0;
        for (int i = 0; i < length; i++) {
            int x = nibbles[start + i] >> shift;
            int y = bytes[bytesStart + i];
            sum +=
                    (x & 15) * signed(y, 0)
                            + ((x >> 8) & 15) * signed(y, 1)
                            + ((x >> 16) & 15) * signed(y, 2)
                            + ((x >> 24) & 15) * signed(y, 3);
        }
        return sum;
    }

    private static int signed(int word, int index) {
        return (word << (24 - 8 * index)) >> 24;
    }

    private static float product(int a, int b) {
        return intBitsToFloat(a) * intBitsToFloat(b);
    }

    private static float squaredDifference(int a, int b) {
        float difference = intBitsToFloat(a) - intBitsToFloat(b);
        return difference * difference;
    }
}
