package dev.olivine.search.vector.graph;

import java.util.Arrays;

/**
 * Chooses a layer's links as nodes come and go.
 *
 * <p>A node keeps neighbours in different directions: a candidate is passed over if a neighbour
 * that it already has is nearer to the candidate, since a walk gets there through that one.
 *
 * <p>A removal leaves no tombstone. Each node that led to the removed one takes over those of its
 * links that open a new direction, and each node that it led to gets a link from the nearest of the
 * others. A node that is left with no link to it could never be found, so one is made for it.
 */
final class LayerLinker {
    /** How many of a removed node's links each of its sources takes over. */
    private static final int INHERITED_LINKS = 2;

    /** How many nodes' neighbours are asked for room, for a node to which nothing leads. */
    private static final int MAX_RECONNECT_STEPS = 32;

    private final NodeSpace space;

    LayerLinker(NodeSpace space) {
        this.space = space;
    }

    /** Links a new node with at most {@code m} of some candidates, which are packed and sorted. */
    void connect(GraphLayer layer, int node, long[] candidates, int m) {
        int count = moveDiverseToFront(candidates, m);
        for (int i = 0; i < count; i++) {
            layer.link(node, NodeHeap.node(candidates[i]));
        }
        for (int i = 0; i < count; i++) {
            offerLink(layer, NodeHeap.node(candidates[i]), node);
        }
        ensureReachable(layer, node);
    }

    /** Removes a node, whose distances are not asked for, and repairs the layer around it. */
    void disconnect(GraphLayer layer, int node) {
        int[] sources = layer.copyOfSources(node);
        int[] targets = layer.copyOfTargets(node);
        layer.remove(node);
        for (int source : sources) {
            inherit(layer, source, targets);
        }
        for (int target : targets) {
            for (long nearest : sortByDistance(target, targets)) {
                if (NodeHeap.node(nearest) != target) {
                    offerLink(layer, NodeHeap.node(nearest), target);
                    break;
                }
            }
            ensureReachable(layer, target);
        }
    }

    private void inherit(GraphLayer layer, int source, int[] targets) {
        int wanted = Math.min(INHERITED_LINKS, layer.maxDegree() - layer.degree(source));
        for (long candidate : sortByDistance(source, targets)) {
            int target = NodeHeap.node(candidate);
            if (wanted > 0
                    && target != source
                    && !layer.isLinked(source, target)
                    && !isReachedThrough(layer.copyOfTargets(source), candidate)) {
                layer.link(source, target);
                wanted--;
            }
        }
    }

    private boolean isReachedThrough(int[] neighbours, long candidate) {
        for (int neighbour : neighbours) {
            if (space.between(neighbour, NodeHeap.node(candidate)) < NodeHeap.distance(candidate)) {
                return true;
            }
        }
        return false;
    }

    /** Adds a link if there is room, or else chooses anew among that and the node's others. */
    private void offerLink(GraphLayer layer, int from, int to) {
        if (layer.isLinked(from, to)) {
            return;
        }
        if (layer.degree(from) < layer.maxDegree()) {
            layer.link(from, to);
            return;
        }
        int[] targets = Arrays.copyOf(layer.copyOfTargets(from), layer.maxDegree() + 1);
        targets[layer.maxDegree()] = to;
        long[] candidates = sortByDistance(from, targets);
        int kept = moveDiverseToFront(candidates, layer.maxDegree());
        boolean isDeclined = false;
        for (int i = kept; i < candidates.length; i++) {
            if (NodeHeap.node(candidates[i]) == to) {
                isDeclined = true;
            } else {
                layer.unlink(from, NodeHeap.node(candidates[i]));
            }
        }
        if (!isDeclined) {
            layer.link(from, to);
        }
        for (int i = kept; i < candidates.length; i++) {
            if (NodeHeap.node(candidates[i]) != to) {
                ensureReachable(layer, NodeHeap.node(candidates[i]));
            }
        }
    }

    /**
     * Gives a node to which nothing leads a link from the first with room on a walk away from it.
     */
    private void ensureReachable(GraphLayer layer, int node) {
        int at = node;
        for (int step = 0;
                step < MAX_RECONNECT_STEPS && !layer.hasSource(node) && layer.degree(at) > 0;
                step++) {
            int[] neighbours = layer.copyOfTargets(at);
            for (int neighbour : neighbours) {
                if (neighbour != node && layer.degree(neighbour) < layer.maxDegree()) {
                    layer.link(neighbour, node);
                    return;
                }
            }
            at = neighbours[(node + step) % neighbours.length];
        }
    }

    /** Moves the candidates to keep to the front of a sorted array, and returns their number. */
    private int moveDiverseToFront(long[] candidates, int limit) {
        int kept = 0;
        for (int i = 0; i < candidates.length && kept < limit; i++) {
            long candidate = candidates[i];
            if (isDiverse(candidate, candidates, kept)) {
                candidates[i] = candidates[kept];
                candidates[kept++] = candidate;
            }
        }
        return kept;
    }

    private boolean isDiverse(long candidate, long[] kept, int keptCount) {
        float distance = NodeHeap.distance(candidate);
        for (int i = 0; i < keptCount; i++) {
            int other = NodeHeap.node(kept[i]);
            float apart = space.between(NodeHeap.node(candidate), other);
            // Copies of one vector would otherwise link only to each other, and trap every walk.
            boolean isCopy =
                    distance == NodeHeap.distance(kept[i]) && apart == space.between(other, other);
            if (apart < distance || isCopy) {
                return false;
            }
        }
        return true;
    }

    private long[] sortByDistance(int from, int[] nodes) {
        long[] sorted = new long[nodes.length];
        for (int i = 0; i < nodes.length; i++) {
            sorted[i] = NodeHeap.pack(space.between(nodes[i], from), nodes[i]);
        }
        Arrays.sort(sorted);
        return sorted;
    }
}
