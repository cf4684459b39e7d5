package dev.olivine.search.vector;

/** The distance between two vectors, with Redis's names and values. */
public enum VectorMetric {
    /** The square of the Euclidean distance. */
    L2,
    /** One minus the inner product, which may be negative. */
    IP,
    /** One minus the cosine of the angle. A vector of zeros is at 1 from every vector. */
    COSINE
}
