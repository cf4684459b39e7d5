package dev.olivine.search.vector;

import dev.olivine.search.vector.VectorStore.VectorProbe;
import dev.olivine.search.vector.graph.GraphQuery;
import dev.olivine.search.vector.graph.HnswGraph;

import org.jspecify.annotations.Nullable;

import java.util.Arrays;

/**
 * Finds candidates in a graph by estimated distances, and ranks them by exact ones.
 *
 * <p>A filtered walk passes through every node, and goes on until it has {@code ef} that the filter
 * admits. Recall therefore holds under any filter, while the cost grows as the filter narrows. So a
 * query scans if a walk is expected to cost more, and abandons a walk that has already cost as much
 * as the scan would: a filter's documents may all be far from the query.
 */
final class HnswIndex extends FlatIndex {
    /** A fixed seed gives a replica that sees the same changes the same graph. */
    private static final long SEED = 1;

    // A walk makes about this many comparisons for each candidate that it keeps, and this many
    // more.
    private static final int COMPARISONS_PER_CANDIDATE = 6;
    private static final int COMPARISONS_PER_WALK = 200;

    /** A range query keeps at least this many candidates, so as to find its way into the radius. */
    private static final int MIN_RANGE_EF = 32;

    /** A range query looks further by this share if its distances are estimates. */
    private static final double ESTIMATE_TOLERANCE = 0.1;

    private static final int COMPARISONS_PER_CHECKPOINT = 256;

    private final HnswGraph graph;

    HnswIndex(VectorSpec spec) {
        super(spec);
        graph = new HnswGraph(store, spec.m(), spec.efConstruction(), SEED);
    }

    @Override
    public VectorMatches nearest(
            byte[] query, int k, int efRuntime, @Nullable IdFilter filter, Runnable checkpoint) {
        VectorProbe probe = store.probe(query);
        double share =
                filter == null ? 1 : Math.min(1, (double) filter.count() / slots.documentCount());
        double scanCost = share * slots.size();
        GraphWalk walk = new GraphWalk(probe, filter, (long) scanCost, checkpoint);
        // Estimates can swap the last of the k with the next few, so those are ranked too.
        long minEf = store.isQuantized() ? k + 1L + k / 16 : k;
        double vectorsPerDocument = (double) slots.size() / slots.documentCount();
        long firstEf = Math.max(1, (long) (Math.max(minEf, efRuntime) * vectorsPerDocument));
        // The candidates may still be the vectors of fewer than k documents. More are then needed.
        for (long ef = firstEf; walkCost(ef, share) < scanCost; ef *= 4) {
            int[] candidates = graph.nearest(walk, (int) ef);
            if (candidates.length < ef) {
                break;
            }
            VectorMatches matches = rank(probe, candidates, MatchCollector.nearest(k), checkpoint);
            if (matches.size() == k) {
                return matches;
            }
        }
        return scan(probe, MatchCollector.nearest(k), filter, checkpoint);
    }

    @Override
    public VectorMatches within(byte[] query, double radius, double epsilon, Runnable checkpoint) {
        VectorProbe probe = store.probe(query);
        int ef = Math.max(MIN_RANGE_EF, spec().efRuntime());
        if (walkCost(ef, 1) < slots.size()) {
            GraphWalk walk = new GraphWalk(probe, null, slots.size() / 2, checkpoint);
            double slack =
                    Math.abs(radius) * (epsilon + (store.isQuantized() ? ESTIMATE_TOLERANCE : 0));
            int[] candidates = graph.within(walk, ef, (float) (radius + slack));
            if (candidates.length >= ef) {
                return rank(probe, candidates, MatchCollector.within(radius), checkpoint);
            }
        }
        return scan(probe, MatchCollector.within(radius), null, checkpoint);
    }

    @Override
    public long memoryBytes() {
        return super.memoryBytes() + graph.memoryBytes();
    }

    @Override
    void added(int slot, VectorProbe probe) {
        graph.add(slot, new GraphWalk(probe, null, Long.MAX_VALUE, () -> {}));
    }

    @Override
    void removed(int slot) {
        graph.remove(slot);
    }

    private static double walkCost(long ef, double share) {
        return COMPARISONS_PER_WALK + COMPARISONS_PER_CANDIDATE * ef / share;
    }

    /** Ranks the documents that the candidates belong to, and overwrites the array. */
    private VectorMatches rank(
            VectorProbe probe, int[] candidates, MatchCollector matches, Runnable checkpoint) {
        for (int i = 0; i < candidates.length; i++) {
            candidates[i] = slots.idOf(candidates[i]);
        }
        int count =
                slots.size() == slots.documentCount()
                        ? candidates.length
                        : sortDistinct(candidates);
        return scanIds(probe, matches, Arrays.stream(candidates, 0, count).iterator(), checkpoint);
    }

    private static int sortDistinct(int[] ids) {
        Arrays.sort(ids);
        int count = 0;
        for (int id : ids) {
            if (count == 0 || id != ids[count - 1]) {
                ids[count++] = id;
            }
        }
        return count;
    }

    /** The walks of one query or insertion, which together may make so many comparisons. */
    private final class GraphWalk implements GraphQuery {
        private final VectorProbe probe;
        private final @Nullable IdFilter filter;
        private final long maxComparisons;
        private final Runnable checkpoint;
        private long comparisons;
        private long nextCheckpoint;

        GraphWalk(
                VectorProbe probe,
                @Nullable IdFilter filter,
                long maxComparisons,
                Runnable checkpoint) {
            this.probe = probe;
            this.filter = filter;
            this.maxComparisons = maxComparisons;
            this.checkpoint = checkpoint;
        }

        @Override
        public float distanceTo(int slot) {
            return probe.estimateTo(slot);
        }

        @Override
        public boolean prepare(int[] batch, int count) {
            comparisons += count;
            if (comparisons >= nextCheckpoint) {
                nextCheckpoint = comparisons + COMPARISONS_PER_CHECKPOINT;
                checkpoint.run();
            }
            probe.prefetch(batch, count);
            return comparisons <= maxComparisons;
        }

        @Override
        public boolean admits(int slot) {
            return filter == null || filter.contains(slots.idOf(slot));
        }
    }
}
