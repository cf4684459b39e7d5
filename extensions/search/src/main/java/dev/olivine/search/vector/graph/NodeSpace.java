package dev.olivine.search.vector.graph;

/** The distances between a graph's nodes. They may be estimates, and negative, but never NaN. */
public interface NodeSpace {
    /**
     * Returns the distance between two nodes. A series of calls varies {@code a} more than {@code
     * b}.
     */
    float between(int a, int b);
}
