package dev.olivine.search.vector;

import static dev.olivine.search.vector.VectorType.float64;

/**
 * Makes and compares codes: small copies of vectors. A search waits mostly for memory, so it is
 * about as much faster as they are smaller. A fine code has a byte for each element and a coarse
 * one half a byte, and either is compared with a fine one. An element is about {@code offset +
 * scale * level}, with an offset and a scale for each vector, so nothing is trained and no code
 * changes.
 *
 * <p>A code also records its error, which is its Euclidean distance from its vector. That gives a
 * bound below which a true distance cannot be, and shows when two codes are too coarse to say
 * anything, as for vectors that differ little in comparison with the range of their elements.
 */
final class ScalarQuantizer {
    private static final DistanceKernels KERNELS = DistanceKernels.BEST;

    /** Shorter vectors are compared about as fast as their codes would be. */
    private static final int MIN_DIMENSION = 64;

    /** The levels of a code are padded with zeros to a multiple of this many ints, for SIMD. */
    private static final int BLOCK_LENGTH = 16;

    /** An estimate is used if the vectors are this many times their errors apart. */
    private static final int MIN_DISTANCE_IN_ERRORS = 4;

    /** The share of a vector's norm that is added to its error, for the rounding of float sums. */
    private static final double ROUNDING = 1e-4;

    // The fields that follow a code's levels, by their distances from its end.
    private static final int SQUARED_NORM = 6;
    private static final int SCALE = 4;
    private static final int OFFSET = 3;
    private static final int LEVEL_SUM = 2;
    private static final int ERROR = 1;
    private static final int FIELDS_LENGTH = 6;

    private final VectorType type;
    private final VectorMetric metric;
    private final int dimension;

    /** How many ints of levels a coarse code has. A fine one has twice that. */
    private final int half;

    ScalarQuantizer(VectorSpec spec) {
        type = spec.type();
        metric = spec.metric();
        dimension = spec.dimension();
        half = Math.ceilDiv(dimension, 8 * BLOCK_LENGTH) * BLOCK_LENGTH;
    }

    static boolean suits(VectorSpec spec) {
        return spec.dimension() >= MIN_DIMENSION && spec.type().elementBytes() > 1;
    }

    int fineLength() {
        return 2 * half + FIELDS_LENGTH;
    }

    int coarseLength() {
        return half + FIELDS_LENGTH;
    }

    int[] encodeFine(int[] vector, double squaredNorm) {
        return encode(vector, squaredNorm, -128, 127);
    }

    void encodeCoarse(int[] vector, double squaredNorm, int[] page, int start) {
        int[] code = encode(vector, squaredNorm, 0, 15);
        for (int i = 0; i < half; i++) {
            page[start + i] = code[i] | (code[half + i] << 4);
        }
        System.arraycopy(code, 2 * half, page, start + half, FIELDS_LENGTH);
    }

    /** Returns about the distance between two codes' vectors, or NaN if the codes cannot tell. */
    float estimateCoarse(int[] page, int start, int[] fine) {
        return estimate(
                KERNELS.dotNibbles(page, start, fine, half), page, start + coarseLength(), fine);
    }

    float estimateFine(int[] code, int[] fine) {
        return estimate(KERNELS.dotInt8(code, fine, 2 * half), code, code.length, fine);
    }

    /** Returns a number that is not above the exact distance, or NaN if the codes cannot tell. */
    float lowerBoundCoarse(int[] page, int start, int[] fine) {
        return lowerBound(
                KERNELS.dotNibbles(page, start, fine, half), page, start + coarseLength(), fine);
    }

    float lowerBoundFine(int[] code, int[] fine) {
        return lowerBound(KERNELS.dotInt8(code, fine, 2 * half), code, code.length, fine);
    }

    /** A vector that cannot be scaled gets an error that is infinite or NaN. */
    private int[] encode(int[] vector, double squaredNorm, int minLevel, int maxLevel) {
        double factor = metric == VectorMetric.COSINE ? 1 / Math.sqrt(squaredNorm) : 1;
        double min = Double.POSITIVE_INFINITY;
        double max = Double.NEGATIVE_INFINITY;
        for (int i = 0; i < dimension; i++) {
            double element = type.element(vector, i);
            min = element < min ? element : min;
            max = element > max ? element : max;
        }
        float scale = (float) (factor * (max - min) / (maxLevel - minLevel));
        float offset = (float) (factor * min - (double) scale * minLevel);
        double inverse = scale > 0 ? 1.0 / scale : 0;
        int[] code = new int[fineLength()];
        int levelSum = 0;
        double norm = 0;
        double error = 0;
        for (int i = 0; i < dimension; i++) {
            double element = factor * type.element(vector, i);
            int level =
                    Math.max(
                            minLevel,
                            Math.min(maxLevel, (int) Math.rint((element - offset) * inverse)));
            double decoded = offset + (double) scale * level;
            code[i >> 2] |= (level & 0xff) << ((i & 3) * 8);
            levelSum += level;
            norm += decoded * decoded;
            error += (element - decoded) * (element - decoded);
        }
        int end = code.length;
        code[end - SQUARED_NORM] = (int) Double.doubleToRawLongBits(norm);
        code[end - SQUARED_NORM + 1] = (int) (Double.doubleToRawLongBits(norm) >> 32);
        code[end - SCALE] = Float.floatToRawIntBits(scale);
        code[end - OFFSET] = Float.floatToRawIntBits(offset);
        code[end - LEVEL_SUM] = levelSum;
        code[end - ERROR] =
                Float.floatToRawIntBits(
                        Math.nextUp((float) (Math.sqrt(error) + ROUNDING * Math.sqrt(norm))));
        return code;
    }

    private float estimate(int levelDot, int[] a, int endA, int[] b) {
        double dot = dot(levelDot, a, endA, b);
        double errorA = floatAt(a, endA - ERROR);
        double errorB = floatAt(b, b.length - ERROR);
        double norms = float64(a, endA - SQUARED_NORM) + float64(b, b.length - SQUARED_NORM);
        // On average each error adds its own square.
        double squaredDistance = norms - 2 * dot - errorA * errorA - errorB * errorB;
        double tooNear = MIN_DISTANCE_IN_ERRORS * (errorA + errorB);
        if (!(squaredDistance > tooNear * tooNear)) {
            return Float.NaN;
        }
        return (float)
                (metric == VectorMetric.IP
                        ? 1 - dot
                        : metric == VectorMetric.L2 ? squaredDistance : squaredDistance / 2);
    }

    private float lowerBound(int levelDot, int[] a, int endA, int[] b) {
        double dot = dot(levelDot, a, endA, b);
        double errorA = floatAt(a, endA - ERROR);
        double errorB = floatAt(b, b.length - ERROR);
        double normA = float64(a, endA - SQUARED_NORM);
        double normB = float64(b, b.length - SQUARED_NORM);
        double bound;
        if (metric == VectorMetric.IP) {
            bound = 1 - dot - errorA * Math.sqrt(normB) - errorB * (Math.sqrt(normA) + errorA);
        } else {
            double least =
                    Math.max(Math.sqrt(Math.max(normA + normB - 2 * dot, 0)) - errorA - errorB, 0);
            bound = metric == VectorMetric.L2 ? least * least : least * least / 2 - ROUNDING;
        }
        return Math.nextDown((float) bound);
    }

    /** Returns the inner product of what two codes decode to, given that of their levels. */
    private double dot(int levelDot, int[] a, int endA, int[] b) {
        double scaleB = floatAt(b, b.length - SCALE);
        double offsetB = floatAt(b, b.length - OFFSET);
        return floatAt(a, endA - SCALE) * (scaleB * levelDot + offsetB * a[endA - LEVEL_SUM])
                + floatAt(a, endA - OFFSET)
                        * (scaleB * b[b.length - LEVEL_SUM] + offsetB * dimension);
    }

    private static double floatAt(int[] code, int at) {
        return Float.intBitsToFloat(code[at]);
    }
}
