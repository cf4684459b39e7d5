package dev.olivine.search.vector.graph;

/** What a walk of the graph looks for. */
public interface GraphQuery {
    /** Returns the distance from the query to a node. */
    float distanceTo(int node);

    /**
     * Announces the nodes whose distances are about to be asked for, so that their cache misses can
     * overlap.
     *
     * @return false to abandon the walk
     */
    default boolean prepare(int[] nodes, int count) {
        return true;
    }

    /** Returns whether a node may be in the result. The walk also passes through the others. */
    default boolean admits(int node) {
        return true;
    }
}
