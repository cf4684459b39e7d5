package dev.olivine.search.vector.graph;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/**
 * A hierarchical navigable small world graph, after Malkov and Yashunin. Every node is in layer 0,
 * and one in {@code m} of each layer's nodes is also in the next. A search descends greedily from
 * the top, and widens to {@code ef} candidates in layer 0.
 *
 * <p>The owner numbers the nodes, should keep the numbers dense, and may reuse one as soon as it is
 * removed. The same seed and the same changes give the same graph. Searches write nothing, so any
 * number may run at once, but none during a change.
 */
public final class HnswGraph {
    private static final int MAX_LAYERS = 16;
    private static final float NO_RADIUS = Float.NEGATIVE_INFINITY;

    private final int m;
    private final int efConstruction;
    private final SplittableRandom random;
    private final LayerLinker linker;

    /** None of these is empty. */
    private final List<GraphLayer> layers = new ArrayList<>();

    /** A node of the top layer, if there is one. */
    private int entry;

    /**
     * Makes an empty graph, whose nodes have {@code 2 * m} links in layer 0 and {@code m} above.
     */
    public HnswGraph(NodeSpace space, int m, int efConstruction, long seed) {
        this.m = m;
        this.efConstruction = Math.max(efConstruction, m);
        this.random = new SplittableRandom(seed);
        this.linker = new LayerLinker(space);
    }

    /** Adds a node that the space already knows, given a query for its own vector. */
    public void add(int node, GraphQuery query) {
        int top = 0;
        while (top < Math.min(layers.size(), MAX_LAYERS - 1) && random.nextInt(m) == 0) {
            top++;
        }
        int start = descend(query, top);
        for (int level = Math.min(top, layers.size() - 1); level >= 0; level--) {
            GraphLayer layer = layers.get(level);
            long[] candidates = LayerSearch.run(layer, query, start, efConstruction, NO_RADIUS);
            start = NodeHeap.node(candidates[0]);
            layer.add(node);
            linker.connect(layer, node, candidates, m);
        }
        if (top == layers.size()) {
            layers.add(new GraphLayer(top == 0 ? 2 * m : m));
            layers.getLast().add(node);
            entry = node;
        }
    }

    /** Removes a node, which the space may have forgotten already. */
    public void remove(int node) {
        for (GraphLayer layer : layers) {
            if (layer.contains(node)) {
                linker.disconnect(layer, node);
            }
        }
        layers.removeIf(GraphLayer::isEmpty);
        if (node == entry && !layers.isEmpty()) {
            entry = layers.getLast().firstNode();
        }
    }

    /** Returns up to {@code ef} admitted nodes, nearest first, or none if the walk is abandoned. */
    public int[] nearest(GraphQuery query, int ef) {
        return within(query, ef, NO_RADIUS);
    }

    /** Returns what {@link #nearest} does, and all other nodes that it finds within a radius. */
    public int[] within(GraphQuery query, int ef, float radius) {
        if (layers.isEmpty()) {
            return new int[0];
        }
        long[] found = LayerSearch.run(layers.getFirst(), query, descend(query, 0), ef, radius);
        int[] nodes = new int[found.length];
        for (int i = 0; i < nodes.length; i++) {
            nodes[i] = NodeHeap.node(found[i]);
        }
        return nodes;
    }

    /** Returns the heap that the links take. */
    public long memoryBytes() {
        long bytes = 0;
        for (GraphLayer layer : layers) {
            bytes += layer.memoryBytes();
        }
        return bytes;
    }

    /** Returns the node from which to search a level, found greedily in the layers above it. */
    private int descend(GraphQuery query, int toLevel) {
        int nearest = entry;
        for (int level = layers.size() - 1; level > toLevel; level--) {
            nearest = LayerSearch.greedy(layers.get(level), query, nearest);
        }
        return nearest;
    }
}
