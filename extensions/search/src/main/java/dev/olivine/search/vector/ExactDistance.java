package dev.olivine.search.vector;

/** Computes a metric from the elements of two vectors as they were given. */
final class ExactDistance {
    private static final DistanceKernels KERNELS = DistanceKernels.BEST;

    /** A sum of floats that is smaller than this may have lost terms that underflowed. */
    private static final float MIN_RELIABLE_SUM = 1e-30f;

    private final VectorType type;
    private final VectorMetric metric;
    private final int dimension;

    ExactDistance(VectorSpec spec) {
        type = spec.type();
        metric = spec.metric();
        dimension = spec.dimension();
    }

    double squaredNorm(int[] vector) {
        return dot(vector, vector);
    }

    /**
     * Returns the distance, which is infinite if it overflows, given both vectors' squared norms.
     */
    double between(int[] a, double normA, int[] b, double normB) {
        double distance =
                switch (metric) {
                    case L2 ->
                            type.elementBytes() == 1
                                    ? normA + normB - 2 * dot(a, b)
                                    : squaredDistance(a, b);
                    case IP -> 1 - dot(a, b);
                    case COSINE ->
                            normA == 0 || normB == 0 ? 1 : 1 - cosine(dot(a, b), normA, normB);
                };
        if (Double.isNaN(distance)) {
            return Double.POSITIVE_INFINITY;
        }
        return type == VectorType.FLOAT64 ? distance : (float) distance;
    }

    /**
     * One root of the product makes a vector's cosine with itself exactly 1, if that is in range.
     */
    private static double cosine(double dot, double normA, double normB) {
        double product = normA * normB;
        boolean isInRange = product >= Double.MIN_NORMAL && product <= Double.MAX_VALUE;
        return Math.clamp(
                dot / (isInRange ? Math.sqrt(product) : Math.sqrt(normA) * Math.sqrt(normB)),
                -1,
                1);
    }

    private double dot(int[] a, int[] b) {
        if (type == VectorType.INT8) {
            return KERNELS.dotInt8(a, b, a.length);
        } else if (type == VectorType.UINT8) {
            return KERNELS.dotUint8(a, b);
        } else if (type == VectorType.FLOAT32) {
            float sum = KERNELS.dotFloat32(a, b);
            if (isReliable(sum)) {
                return sum;
            }
        }
        double sum = 0;
        for (int i = 0; i < dimension; i++) {
            sum += type.element(a, i) * type.element(b, i);
        }
        return sum;
    }

    private double squaredDistance(int[] a, int[] b) {
        if (type == VectorType.FLOAT32) {
            return KERNELS.squaredDistanceFloat32(a, b);
        }
        double sum = 0;
        for (int i = 0; i < dimension; i++) {
            double difference = type.element(a, i) - type.element(b, i);
            sum += difference * difference;
        }
        return sum;
    }

    private static boolean isReliable(float sum) {
        return Float.isFinite(sum) && Math.abs(sum) >= MIN_RELIABLE_SUM;
    }
}
