package dev.olivine.search.vector;

/** The documents that a query found, each once: nearest first, and by id among equals. */
public final class VectorMatches {
    private final int[] ids;
    private final double[] distances;
    private final int size;

    VectorMatches(int[] ids, double[] distances, int size) {
        this.ids = ids;
        this.distances = distances;
        this.size = size;
    }

    /** Returns how many documents were found. */
    public int size() {
        return size;
    }

    /** Returns the id of the document at a rank, counted from 0. */
    public int id(int rank) {
        return ids[rank];
    }

    /** Returns a document's distance. As in Redis, it has a float's precision but for FLOAT64. */
    public double distance(int rank) {
        return distances[rank];
    }
}
