package dev.olivine.search.vector;

/** How an index finds the nearest vectors. The names are those of FT.CREATE. */
public enum VectorAlgorithm {
    /** Compares the query with every vector. */
    FLAT,
    /** Walks a graph, which is far faster and may miss some. */
    HNSW
}
