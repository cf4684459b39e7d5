package dev.olivine.search.vector;

import org.jspecify.annotations.Nullable;

/**
 * Finds the documents whose vectors are nearest to a query. A document has a non-negative id and
 * any number of vectors, and its distance is that of its nearest one. A vector is given as Redis
 * gives it: its elements in little-endian order. Every distance that is returned is exact.
 *
 * <p>The index has no lock of its own, since it must change together with its documents' other
 * fields. The caller holds a read lock for queries, of which any number may run at once, and the
 * write lock for {@link #add} and {@link #remove}. A query never blocks. It runs its {@code
 * checkpoint} after at most a few hundred comparisons, and that may yield, or throw to end it.
 */
public interface VectorIndex {
    /** Returns an empty index. */
    static VectorIndex create(VectorSpec spec) {
        return switch (spec.algorithm()) {
            case FLAT -> new FlatIndex(spec);
            case HNSW -> new HnswIndex(spec);
        };
    }

    /** Returns what the index was created with. */
    VectorSpec spec();

    /**
     * Gives a document one more vector, which is copied. To replace its vectors, remove them first.
     *
     * @throws InvalidVectorException if the vector is refused; the index is then unchanged
     */
    void add(int id, byte[] vector);

    /** Removes all of a document's vectors, and returns whether it had any. */
    boolean remove(int id);

    /** Returns whether the document has a vector. */
    boolean contains(int id);

    /**
     * Returns the {@code k} nearest documents, or all if there are fewer.
     *
     * @param efRuntime how many candidates a graph keeps, usually {@link VectorSpec#efRuntime}
     * @param filter the documents that may be returned, or null for all
     * @throws InvalidVectorException if the query is refused
     */
    VectorMatches nearest(
            byte[] query, int k, int efRuntime, @Nullable IdFilter filter, Runnable checkpoint);

    /**
     * Returns the documents whose distance is at most {@code radius}.
     *
     * @param epsilon by what share a graph looks beyond it, usually {@link VectorSpec#epsilon}
     * @throws InvalidVectorException if the query is refused
     */
    VectorMatches within(byte[] query, double radius, double epsilon, Runnable checkpoint);

    /** Returns how many vectors the index holds. */
    int vectorCount();

    /** Returns the heap that the index takes. This is cheap enough to ask after every change. */
    long memoryBytes();
}
