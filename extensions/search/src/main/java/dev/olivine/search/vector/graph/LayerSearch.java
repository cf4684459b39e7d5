package dev.olivine.search.vector.graph;

/** A best-first walk of one layer. */
final class LayerSearch {
    private static final long[] ABANDONED = {};

    private LayerSearch() {}

    /**
     * Returns the {@code ef} nearest nodes that the query admits, and any more that are within the
     * radius: packed as by {@link NodeHeap}, nearest first. An abandoned walk returns none.
     */
    static long[] run(GraphLayer layer, GraphQuery query, int start, int ef, float radius) {
        VisitedNodes visited = new VisitedNodes(Math.min(ef, 256) * 8 + 32);
        NodeHeap frontier = NodeHeap.nearestFirst();
        NodeHeap found = NodeHeap.farthestFirst();
        // The last element takes what prefetches read, so that the JIT does not drop them.
        int[] batch = new int[layer.maxDegree() + 1];
        float[] distances = new float[batch.length];
        float farthest = Float.POSITIVE_INFINITY;
        visited.add(start);
        batch[0] = start;
        int count = 1;
        while (query.prepare(batch, count)) {
            // The branches below are hard to predict, and would keep these from overlapping.
            for (int i = 0; i < count; i++) {
                distances[i] = query.distanceTo(batch[i]);
            }
            for (int i = 0; i < count; i++) {
                float distance = distances[i];
                if (distance < farthest || distance <= radius || found.size() < ef) {
                    long packed = NodeHeap.pack(distance, batch[i]);
                    batch[batch.length - 1] += layer.prefetch(batch[i]);
                    frontier.push(packed);
                    if (query.admits(batch[i])) {
                        farthest = keep(found, packed, ef, radius);
                    }
                }
            }
            if (frontier.size() == 0
                    || NodeHeap.distance(frontier.peek()) > Math.max(farthest, radius)) {
                return found.toSortedArray();
            }
            count = unvisited(layer, NodeHeap.node(frontier.pop()), visited, batch);
        }
        return ABANDONED;
    }

    /** Moves to the nearest neighbour until none is nearer, whether or not the query admits it. */
    static int greedy(GraphLayer layer, GraphQuery query, int start) {
        VisitedNodes visited = new VisitedNodes(32);
        int[] batch = new int[layer.maxDegree()];
        visited.add(start);
        float distance = query.distanceTo(start);
        int nearest = start;
        int from;
        do {
            from = nearest;
            int count = unvisited(layer, from, visited, batch);
            if (!query.prepare(batch, count)) {
                break;
            }
            for (int i = 0; i < count; i++) {
                float next = query.distanceTo(batch[i]);
                if (next < distance) {
                    distance = next;
                    nearest = batch[i];
                }
            }
        } while (nearest != from);
        return nearest;
    }

    /** Adds a node to those found, and returns the distance that the next one must beat. */
    private static float keep(NodeHeap found, long packed, int ef, float radius) {
        found.push(packed);
        if (found.size() > ef && NodeHeap.distance(found.peek()) > radius) {
            found.pop();
        }
        return found.size() < ef ? Float.POSITIVE_INFINITY : NodeHeap.distance(found.peek());
    }

    private static int unvisited(GraphLayer layer, int node, VisitedNodes visited, int[] batch) {
        int count = 0;
        for (int i = 0, degree = layer.readTargets(node, batch); i < degree; i++) {
            if (visited.add(batch[i])) {
                batch[count++] = batch[i];
            }
        }
        return count;
    }
}
