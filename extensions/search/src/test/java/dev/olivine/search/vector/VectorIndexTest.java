package dev.olivine.search.vector;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import org.junit.jupiter.api.Test;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CancellationException;
import java.util.stream.IntStream;

class VectorIndexTest {

    private final Random random = new Random(1);

    @Test
    void everyTypeAndMetricAgreesWithItsFormula() {
        for (VectorType type : VectorType.values()) {
            for (VectorMetric metric : VectorMetric.values()) {
                for (int dimension : new int[] {3, 70, 257}) {
                    compareWithFormula(
                            VectorSpec.of(VectorAlgorithm.FLAT, type, dimension, metric));
                }
            }
        }
    }

    @Test
    void scanMissesNothingWhateverTheMagnitudeOrOffset() {
        for (VectorMetric metric : VectorMetric.values()) {
            for (double[] scaleAndOffset :
                    new double[][] {{1e-25, 0}, {1, 0}, {1e15, 0}, {1, 1e4}, {0, 0}}) {
                VectorIndex index =
                        VectorIndex.create(
                                VectorSpec.of(
                                        VectorAlgorithm.FLAT, VectorType.FLOAT32, 64, metric));
                double[][] points = new double[301][64];
                for (double[] point : points) {
                    Arrays.setAll(
                            point,
                            i ->
                                    random.nextGaussian() * scaleAndOffset[0]
                                            + i % 3 * scaleAndOffset[1]);
                }
                for (int id = 0; id < 300; id++) {
                    index.add(id, floats(points[id]));
                }
                // While fewer than k are known, nothing is passed over by its code.
                VectorMatches all = index.nearest(floats(points[300]), 300, 1, null, () -> {});
                assertThat(ids(index.nearest(floats(points[300]), 5, 1, null, () -> {})))
                        .isEqualTo(ids(all).subList(0, 5));
            }
        }
    }

    @Test
    void halfPrecisionElementsHaveTheStandardBits() {
        assertThat(VectorType.FLOAT16.encode(new double[] {1, -2.5}))
                .containsExactly(0x00, 0x3c, 0x00, 0xc1);
        assertThat(VectorType.BFLOAT16.encode(new double[] {1, 1.00390625, 1.01171875}))
                .containsExactly(0x80, 0x3f, 0x80, 0x3f, 0x82, 0x3f);
    }

    @Test
    void documentIsReturnedOnceAtItsNearestVector() {
        VectorIndex index = plane(VectorAlgorithm.FLAT, VectorMetric.L2);
        index.add(7, floats(5, 0));
        index.add(7, floats(1, 0));
        index.add(7, floats(2, 0));
        index.add(Integer.MAX_VALUE, floats(3, 0));
        VectorMatches matches = index.nearest(floats(0, 0), 5, 1, null, () -> {});
        assertThat(ids(matches)).containsExactly(7, Integer.MAX_VALUE);
        assertThat(matches.distance(0)).isEqualTo(1);
        assertThat(index.remove(7)).isTrue();
        assertThat(index.remove(7)).isFalse();
        assertThat(index.vectorCount()).isEqualTo(1);
    }

    @Test
    void randomChangesLeaveExactlyTheirDocuments() {
        for (VectorAlgorithm algorithm : VectorAlgorithm.values()) {
            VectorIndex index =
                    VectorIndex.create(
                            new VectorSpec(
                                    algorithm,
                                    VectorType.FLOAT32,
                                    2,
                                    VectorMetric.L2,
                                    2,
                                    4,
                                    10,
                                    0.01));
            BitSet present = new BitSet();
            for (int step = 0; step < 20_000; step++) {
                int id = random.nextInt(step < 10_000 ? 4 : 300);
                if (random.nextBoolean()) {
                    index.add(id, floats(random.nextInt(9), random.nextInt(9)));
                    present.set(id);
                } else {
                    assertThat(index.remove(id)).isEqualTo(present.get(id));
                    present.clear(id);
                }
            }
            assertThat(ids(index.nearest(floats(0, 0), 300, 1, null, () -> {})))
                    .containsExactlyInAnyOrderElementsOf(present.stream().boxed().toList());
        }
    }

    @Test
    void filterMayNameDocumentsWithoutVectors() {
        VectorIndex index = plane(VectorAlgorithm.HNSW, VectorMetric.L2);
        IdFilter filter = IdFilter.ofSorted(new int[] {2, 3, 9, 1}, 3);
        assertThat(index.nearest(floats(0, 0), 5, 1, filter, () -> {}).size()).isZero();
        IntStream.range(0, 4).forEach(id -> index.add(id, floats(id, 0)));
        assertThat(ids(index.nearest(floats(0, 0), 5, 1, filter, () -> {}))).containsExactly(2, 3);
        assertThat(index.nearest(floats(0, 0), 0, 1, null, () -> {}).size()).isZero();
    }

    @Test
    void cosineIsZeroToItselfAndOneToZeros() {
        VectorIndex index = plane(VectorAlgorithm.FLAT, VectorMetric.COSINE);
        index.add(1, floats(0, 0));
        index.add(2, floats(3e30, 7e30));
        VectorMatches matches = index.nearest(floats(3e30, 7e30), 2, 1, null, () -> {});
        assertThat(new double[] {matches.distance(0), matches.distance(1)}).containsExactly(0, 1);
    }

    @Test
    void badVectorsAndParametersAreRefused() {
        VectorIndex index = plane(VectorAlgorithm.HNSW, VectorMetric.L2);
        assertThatThrownBy(() -> index.add(1, floats(1))).hasMessageContaining("size (4)");
        assertThatThrownBy(() -> index.add(1, floats(1, Double.NaN)))
                .hasMessageContaining("finite");
        assertThatThrownBy(() -> index.within(floats(1e300, 0), 1, 1, () -> {}))
                .hasMessageContaining("finite");
        assertThat(index.contains(1)).isFalse();
        assertThatThrownBy(() -> VectorType.UINT8.encode(new double[] {-1}))
                .hasMessageContaining("UINT8");
        assertThatThrownBy(
                        () ->
                                VectorSpec.of(
                                        VectorAlgorithm.FLAT,
                                        VectorType.INT8,
                                        32_769,
                                        VectorMetric.IP))
                .hasMessage("DIM must be between 1 and 32768");
    }

    @Test
    void checkpointEndsAQuery() {
        for (VectorAlgorithm algorithm : VectorAlgorithm.values()) {
            VectorIndex index = plane(algorithm, VectorMetric.L2);
            IntStream.range(0, 1000).forEach(id -> index.add(id, floats(id, 0)));
            int[] calls = {0};
            Runnable cancel =
                    () -> {
                        if (++calls[0] > 1) {
                            throw new CancellationException();
                        }
                    };
            assertThatThrownBy(() -> index.within(floats(0, 0), 1e9, 1, cancel))
                    .isInstanceOf(CancellationException.class);
        }
    }

    private void compareWithFormula(VectorSpec spec) {
        VectorIndex index = VectorIndex.create(spec);
        double[] query = exactElements(spec);
        double[] expected = new double[60];
        for (int id = 0; id < expected.length; id++) {
            double[] elements = exactElements(spec);
            index.add(id, spec.type().encode(elements));
            expected[id] = formula(spec.metric(), query, elements);
        }
        double[] sorted = Arrays.stream(expected).sorted().toArray();
        VectorMatches matches = index.nearest(spec.type().encode(query), 10, 1, null, () -> {});
        for (int rank = 0; rank < 10; rank++) {
            assertThat(matches.distance(rank))
                    .as("%s", spec)
                    .isCloseTo(sorted[rank], within(1e-6 * (1 + Math.abs(sorted[rank]))))
                    .isCloseTo(
                            expected[matches.id(rank)],
                            within(1e-6 * (1 + Math.abs(sorted[rank]))));
        }
        assertThat(ids(index.within(spec.type().encode(query), matches.distance(9), 1, () -> {})))
                .as("%s", spec)
                .isEqualTo(ids(matches));
    }

    /** Returns whole numbers that the type holds exactly. */
    private double[] exactElements(VectorSpec spec) {
        int min = spec.type() == VectorType.UINT8 ? 0 : -128;
        return random.ints(spec.dimension(), min, min + 256).asDoubleStream().toArray();
    }

    private static double formula(VectorMetric metric, double[] a, double[] b) {
        return switch (metric) {
            case L2 -> dot(a, a) + dot(b, b) - 2 * dot(a, b);
            case IP -> 1 - dot(a, b);
            case COSINE -> 1 - dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b));
        };
    }

    private static double dot(double[] a, double[] b) {
        return IntStream.range(0, a.length).mapToDouble(i -> a[i] * b[i]).sum();
    }

    private static VectorIndex plane(VectorAlgorithm algorithm, VectorMetric metric) {
        return VectorIndex.create(VectorSpec.of(algorithm, VectorType.FLOAT32, 2, metric));
    }

    private static byte[] floats(double... elements) {
        ByteBuffer vector = ByteBuffer.allocate(4 * elements.length).order(ByteOrder.LITTLE_ENDIAN);
        Arrays.stream(elements).forEach(element -> vector.putFloat((float) element));
        return vector.array();
    }

    static List<Integer> ids(VectorMatches matches) {
        return IntStream.range(0, matches.size()).mapToObj(matches::id).toList();
    }
}
