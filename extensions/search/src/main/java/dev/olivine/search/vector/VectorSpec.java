package dev.olivine.search.vector;

/**
 * The parameters of a VECTOR field. The last four matter only to {@link VectorAlgorithm#HNSW}. One
 * that is out of range is refused with an {@link InvalidVectorException}.
 *
 * @param m how many neighbours a node has in each upper layer; it has twice that in the lowest
 * @param efConstruction among how many candidates a new node's neighbours are chosen
 * @param efRuntime how many candidates a query keeps, unless it says otherwise
 * @param epsilon by what share a range query looks beyond its radius, unless it says otherwise
 */
public record VectorSpec(
        VectorAlgorithm algorithm,
        VectorType type,
        int dimension,
        VectorMetric metric,
        int m,
        int efConstruction,
        int efRuntime,
        double epsilon) {
    public static final int DEFAULT_M = 16;
    public static final int DEFAULT_EF_CONSTRUCTION = 200;
    public static final int DEFAULT_EF_RUNTIME = 10;
    public static final double DEFAULT_EPSILON = 0.01;

    /** The inner product of two vectors of bytes that are this long still fits an int. */
    public static final int MAX_DIMENSION = 32_768;

    public static final int MAX_M = 512;
    public static final int MAX_EF_CONSTRUCTION = 4096;
    public static final int MAX_EF_RUNTIME = 1_000_000;

    public VectorSpec {
        checkRange("DIM", dimension, 1, MAX_DIMENSION);
        checkRange("M", m, 2, MAX_M);
        checkRange("EF_CONSTRUCTION", efConstruction, 1, MAX_EF_CONSTRUCTION);
        checkRange("EF_RUNTIME", efRuntime, 1, MAX_EF_RUNTIME);
        if (!(epsilon > 0) || Double.isInfinite(epsilon)) {
            throw new InvalidVectorException("EPSILON must be a positive number");
        }
    }

    /** Returns a specification with Redis's defaults for the graph. */
    public static VectorSpec of(
            VectorAlgorithm algorithm, VectorType type, int dimension, VectorMetric metric) {
        return new VectorSpec(
                algorithm,
                type,
                dimension,
                metric,
                DEFAULT_M,
                DEFAULT_EF_CONSTRUCTION,
                DEFAULT_EF_RUNTIME,
                DEFAULT_EPSILON);
    }

    /** Returns the length of one vector. */
    public int vectorBytes() {
        return dimension * type.elementBytes();
    }

    /**
     * Checks a vector as an index would.
     *
     * @throws InvalidVectorException if its length is wrong, or an element is infinite or NaN
     */
    public void check(byte[] vector) {
        if (vector.length != vectorBytes()) {
            throw new InvalidVectorException(
                    "vector blob size ("
                            + vector.length
                            + ") does not match index's expected size ("
                            + vectorBytes()
                            + ").");
        }
        int[] words = VectorType.pack(vector);
        for (int i = 0; i < dimension; i++) {
            if (!Double.isFinite(type.element(words, i))) {
                throw new InvalidVectorException(
                        "vector has an element that is not a finite number.");
            }
        }
    }

    private static void checkRange(String name, int value, int min, int max) {
        if (value < min || value > max) {
            throw new InvalidVectorException(name + " must be between " + min + " and " + max);
        }
    }
}
