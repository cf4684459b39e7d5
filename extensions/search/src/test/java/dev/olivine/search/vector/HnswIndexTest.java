package dev.olivine.search.vector;

import static dev.olivine.search.vector.VectorIndexTest.ids;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * Compares the graph with a scan, on points that lie in few of their dimensions as real ones do.
 */
class HnswIndexTest {
    private static final int COUNT = 3000;
    private static final int DIMENSION = 64;
    private static final int TRUE_DIMENSION = 8;

    private final Random random = new Random(1);
    private final double[] projection = random.doubles(DIMENSION * TRUE_DIMENSION, -1, 1).toArray();
    private final double[] origin = new double[DIMENSION];
    private VectorIndex graph;
    private VectorIndex scan;

    @Test
    void recallHoldsForEveryMetric() {
        for (VectorMetric metric : VectorMetric.values()) {
            fill(metric, COUNT);
            assertThat(recall(null)).as("%s", metric).isGreaterThan(0.95);
        }
    }

    @Test
    void recallAndMemoryHoldAsHalfTheVectorsAreReplacedAgainAndAgain() {
        fill(VectorMetric.L2, COUNT);
        long bytes = graph.memoryBytes();
        for (int round = 0; round < 3; round++) {
            int[] replaced = IntStream.range(0, COUNT).filter(id -> random.nextBoolean()).toArray();
            Arrays.stream(replaced).forEach(this::remove);
            assertThat(recall(null)).isGreaterThan(0.95);
            assertThat(graph.memoryBytes()).isLessThan(bytes * 7 / 10);
            Arrays.stream(replaced).forEach(id -> add(id, point(0)));
            assertThat(recall(null)).isGreaterThan(0.95);
            assertThat(graph.memoryBytes()).isCloseTo(bytes, withinPercentage(3));
        }
    }

    @Test
    void recallHoldsUnderFiltersOfEveryWidthAndFarFromTheQuery() {
        fill(VectorMetric.L2, COUNT);
        for (int percent : new int[] {90, 50, 25, 5, 1}) {
            assertThat(recall(filter(id -> id % 100 < percent)))
                    .as("%d%%", percent)
                    .isGreaterThan(0.95);
        }
        IntStream.range(COUNT, COUNT + 1500).forEach(id -> add(id, point(8)));
        assertThat(recall(filter(id -> id >= COUNT))).isGreaterThan(0.95);
    }

    @Test
    void recallHoldsWhereCodesCannotTellVectorsApart() {
        Arrays.setAll(origin, i -> random.nextDouble(1e4));
        fill(VectorMetric.L2, 1500);
        assertThat(recall(null)).isGreaterThan(0.95);
    }

    @Test
    void copiesOfOneVectorTrapNoWalkAndAreFound() {
        fill(VectorMetric.L2, 0);
        byte[] copy = point(0);
        IntStream.range(0, COUNT)
                .forEach(id -> add(id, id < 200 || id % 10 == 0 ? copy : point(0)));
        assertThat(recall(null)).isGreaterThan(0.95);
        assertThat(graph.nearest(copy, 50, 10, null, () -> {}).distance(49)).isZero();
    }

    @Test
    void documentsOfManyVectorsStillFillTheResult() {
        fill(VectorMetric.L2, 0);
        for (int id = 0; id < COUNT / 4; id++) {
            double[] elements = elements(0);
            for (int i = 0; i < (id % 20 == 0 ? 60 : 1); i++) {
                elements[i] += 0.5;
                add(id, VectorType.FLOAT32.encode(elements));
            }
        }
        // Clusters that are larger than EF_CONSTRUCTION have few links out of them.
        assertThat(recall(null)).isGreaterThan(0.9);
    }

    @Test
    void rangeQueryFindsNearlyAllWithinItsRadiusAndNothingElse() {
        for (VectorMetric metric : VectorMetric.values()) {
            fill(metric, 2000);
            int found = 0;
            for (int i = 0; i < 20; i++) {
                byte[] query = point(0);
                VectorMatches expected = scan.nearest(query, 100, 1, null, () -> {});
                VectorMatches matches = graph.within(query, expected.distance(99), 0.01, () -> {});
                assertThat(ids(matches)).isSubsetOf(ids(expected));
                found += matches.size();
            }
            // An inner product is no true distance, and short vectors are hard to reach by it.
            assertThat(found)
                    .as("%s", metric)
                    .isGreaterThan(metric == VectorMetric.IP ? 1900 : 1980);
        }
    }

    @Test
    void queryComparesFarFewerVectorsThanAScan() {
        fill(VectorMetric.L2, COUNT);
        int[] walked = {0};
        int[] scanned = {0};
        graph.nearest(point(0), 10, 10, null, () -> walked[0]++);
        scan.nearest(point(0), 10, 10, null, () -> scanned[0]++);
        assertThat(walked[0]).isLessThan(scanned[0] / 10);
    }

    @Test
    void readersBetweenAWritersChangesSeeWhatALoneReaderOfATwinSees() throws Exception {
        fill(VectorMetric.L2, 0);
        VectorIndex twin = VectorIndex.create(graph.spec());
        List<byte[]> points = IntStream.range(0, 1200).mapToObj(i -> point(0)).toList();
        List<List<Integer>> expected = new ArrayList<>();
        byte[] query = point(0);
        for (int i = 0; i < points.size(); i++) {
            replace(twin, i % 800, points.get(i));
            expected.add(ids(twin.nearest(query, 10, 1, null, () -> {})));
        }
        ReadWriteLock lock = new ReentrantReadWriteLock(true);
        int[] last = {0};
        replace(graph, 0, points.getFirst());
        Callable<Boolean> reader =
                () -> {
                    while (true) {
                        lock.readLock().lock();
                        try {
                            assertThat(ids(graph.nearest(query, 10, 1, null, Thread::yield)))
                                    .isEqualTo(expected.get(last[0]));
                            if (last[0] == points.size() - 1) {
                                return true;
                            }
                        } finally {
                            lock.readLock().unlock();
                        }
                    }
                };
        try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            List<Future<Boolean>> readers =
                    IntStream.range(0, 4).mapToObj(i -> threads.submit(reader)).toList();
            for (int i = 1; i < points.size(); i++) {
                lock.writeLock().lock();
                try {
                    last[0] = i;
                    replace(graph, i % 800, points.get(i));
                } finally {
                    lock.writeLock().unlock();
                }
            }
            for (Future<Boolean> each : readers) {
                assertThat(each.get()).isTrue();
            }
        }
    }

    private static void replace(VectorIndex index, int id, byte[] vector) {
        index.remove(id);
        index.add(id, vector);
    }

    private void fill(VectorMetric metric, int count) {
        graph =
                VectorIndex.create(
                        new VectorSpec(
                                VectorAlgorithm.HNSW,
                                VectorType.FLOAT32,
                                DIMENSION,
                                metric,
                                10,
                                40,
                                10,
                                0.01));
        scan =
                VectorIndex.create(
                        VectorSpec.of(VectorAlgorithm.FLAT, VectorType.FLOAT32, DIMENSION, metric));
        IntStream.range(0, count).forEach(id -> add(id, point(0)));
    }

    private void add(int id, byte[] vector) {
        graph.add(id, vector);
        scan.add(id, vector);
    }

    private void remove(int id) {
        graph.remove(id);
        scan.remove(id);
    }

    private double recall(@Nullable IdFilter filter) {
        int hits = 0;
        for (int i = 0; i < 50; i++) {
            byte[] query = point(0);
            double farthest = scan.nearest(query, 10, 1, filter, () -> {}).distance(9);
            VectorMatches matches = graph.nearest(query, 10, 24, filter, () -> {});
            assertThat(ids(matches))
                    .hasSize(10)
                    .doesNotHaveDuplicates()
                    .allMatch(id -> scan.contains(id) && (filter == null || filter.contains(id)));
            for (int rank = 0; rank < 10; rank++) {
                hits += matches.distance(rank) <= farthest ? 1 : 0;
            }
        }
        return hits / 500.0;
    }

    private IdFilter filter(IntPredicate admits) {
        BitSet ids = new BitSet();
        IntStream.range(0, scan.vectorCount()).filter(admits).forEach(ids::set);
        return IdFilter.of(ids);
    }

    private byte[] point(double shift) {
        return VectorType.FLOAT32.encode(elements(shift));
    }

    private double[] elements(double shift) {
        double[] elements = origin.clone();
        for (int axis = 0; axis < TRUE_DIMENSION; axis++) {
            double along = random.nextGaussian() + (axis == 0 ? shift : 0);
            for (int i = 0; i < DIMENSION; i++) {
                elements[i] += along * projection[axis * DIMENSION + i];
            }
        }
        return elements;
    }
}
