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
        return dotBytePairs(a, b, from, to, mask, 0) + dotBytePairs(a, b, from, to, mask, 2);
    }

    /** Takes two bytes of each int, since a loop over all four is too long to be vectorised. */
    private static int dotBytePairs(int[] a, int[] b, int from, int to, int mask, int first) {
        int sum = 0;
        for (int at = from; at < to; at++) {
            sum +=
                    (signed(a[at], first) & mask) * (signed(b[at], first) & mask)
                            + (signed(a[at], first + 1) & mask) * (signed(b[at], first + 1) & mask);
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
