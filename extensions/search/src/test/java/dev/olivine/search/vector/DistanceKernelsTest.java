package dev.olivine.search.vector;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

import java.util.Random;

class DistanceKernelsTest {
    private final DistanceKernels plain = new PlainKernels();
    private final DistanceKernels simd = VectorApi.loadKernels();
    private final Random random = new Random(1);

    @Test
    void vectorApiIsLoadedThroughTheExportThatTheDaemonHas() {
        assertThat(simd).isInstanceOf(SimdKernels.class);
    }

    @Test
    void floatKernelsAgreeAtEveryLength() {
        for (int length = 1; length < 70; length++) {
            int[] a =
                    VectorType.pack(
                            VectorType.FLOAT32.encode(
                                    random.ints(length, -99, 99).asDoubleStream().toArray()));
            int[] b =
                    VectorType.pack(
                            VectorType.FLOAT32.encode(
                                    random.ints(length, -99, 99).asDoubleStream().toArray()));
            assertThat(simd.dotFloat32(a, b)).isEqualTo(plain.dotFloat32(a, b));
            assertThat(simd.squaredDistanceFloat32(a, b))
                    .isEqualTo(plain.squaredDistanceFloat32(a, b));
        }
    }

    @Test
    void byteKernelsAgreeAtEveryLengthAndAtTheExtremes() {
        for (int length = 1; length < 200; length++) {
            int[] a = bytes(length);
            int[] b = bytes(length);
            assertThat(simd.dotInt8(a, b, a.length)).isEqualTo(plain.dotInt8(a, b, a.length));
            assertThat(simd.dotUint8(a, b)).isEqualTo(plain.dotUint8(a, b));
            int[] nibbles = bytes(4 * 37);
            int[] levels = bytes(4 * 64);
            assertThat(simd.dotNibbles(nibbles, 5, levels, 32))
                    .isEqualTo(plain.dotNibbles(nibbles, 5, levels, 32));
        }
    }

    private int[] bytes(int length) {
        byte[] extremes = {-128, -1, 127};
        byte[] bytes = new byte[length];
        for (int i = 0; i < length; i++) {
            bytes[i] = random.nextBoolean() ? extremes[random.nextInt(3)] : (byte) random.nextInt();
        }
        return VectorType.pack(bytes);
    }
}
