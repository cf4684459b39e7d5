package dev.olivine.search.vector;

import static jdk.incubator.vector.VectorOperators.ADD;
import static jdk.incubator.vector.VectorOperators.ASHR;
import static jdk.incubator.vector.VectorOperators.LSHL;
import static jdk.incubator.vector.VectorOperators.LSHR;

import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.ShortVector;
import jdk.incubator.vector.VectorSpecies;

/**
 * Kernels on the JDK's Vector API, which only {@link VectorApi} may load. Bytes are widened by
 * shifts within their lanes, which every processor has at every width, and not by conversions.
 *
 * <p>The loops call no helper that takes or returns a vector: were the JIT not to inline one, every
 * step would allocate.
 */
final class SimdKernels implements DistanceKernels {
    private static final VectorSpecies<Integer> INTS = IntVector.SPECIES_PREFERRED;
    private static final int STEP = INTS.length();

    /** Returns whether the processor has registers of between 128 and 512 bits. */
    static boolean isSupported() {
        return STEP >= 4 && STEP <= 16;
    }

    @Override
    public float dotFloat32(int[] a, int[] b) {
        FloatVector sums = FloatVector.zero(FloatVector.SPECIES_PREFERRED);
        int at = 0;
        for (; at <= a.length - STEP; at += STEP) {
            FloatVector x = IntVector.fromArray(INTS, a, at).reinterpretAsFloats();
            FloatVector y = IntVector.fromArray(INTS, b, at).reinterpretAsFloats();
            sums = sums.add(x.mul(y));
        }
        return sums.reduceLanes(ADD) + PlainKernels.dotFloat32From(a, b, at);
    }

    @Override
    public float squaredDistanceFloat32(int[] a, int[] b) {
        FloatVector sums = FloatVector.zero(FloatVector.SPECIES_PREFERRED);
        int at = 0;
        for (; at <= a.length - STEP; at += STEP) {
            FloatVector x = IntVector.fromArray(INTS, a, at).reinterpretAsFloats();
            FloatVector difference = x.sub(IntVector.fromArray(INTS, b, at).reinterpretAsFloats());
            sums = sums.add(difference.mul(difference));
        }
        return sums.reduceLanes(ADD) + PlainKernels.squaredDistanceFloat32From(a, b, at);
    }

    @Override
    public int dotInt8(int[] a, int[] b, int length) {
        IntVector sums = IntVector.zero(INTS);
        int at = 0;
        for (; at <= length - STEP; at += STEP) {
            ShortVector x = IntVector.fromArray(INTS, a, at).reinterpretAsShorts();
            ShortVector y = IntVector.fromArray(INTS, b, at).reinterpretAsShorts();
            ShortVector low =
                    x.lanewise(LSHL, 8)
                            .lanewise(ASHR, 8)
                            .mul(y.lanewise(LSHL, 8).lanewise(ASHR, 8));
            ShortVector high = x.lanewise(ASHR, 8).mul(y.lanewise(ASHR, 8));
            // Two products add up to between -32512 and 32768, so minus their sum fits a short.
            IntVector pairs = low.add(high).neg().reinterpretAsInts();
            sums =
                    sums.sub(
                            pairs.lanewise(LSHL, 16)
                                    .lanewise(ASHR, 16)
                                    .add(pairs.lanewise(ASHR, 16)));
        }
        return sums.reduceLanes(ADD)
                + (at < length ? PlainKernels.dotBytes(a, b, at, length, -1) : 0);
    }

    @Override
    public int dotNibbles(int[] nibbles, int start, int[] bytes, int length) {
        IntVector sums = IntVector.zero(INTS);
        for (int at = 0; at < length; at += STEP) {
            ShortVector x = IntVector.fromArray(INTS, nibbles, start + at).reinterpretAsShorts();
            ShortVector y = IntVector.fromArray(INTS, bytes, at).reinterpretAsShorts();
            ShortVector z = IntVector.fromArray(INTS, bytes, length + at).reinterpretAsShorts();
            ShortVector low =
                    x.and((short) 15)
                            .mul(y.lanewise(LSHL, 8).lanewise(ASHR, 8))
                            .add(x.lanewise(LSHR, 8).and((short) 15).mul(y.lanewise(ASHR, 8)));
            ShortVector high =
                    x.lanewise(LSHR, 4)
                            .and((short) 15)
                            .mul(z.lanewise(LSHL, 8).lanewise(ASHR, 8))
                            .add(x.lanewise(LSHR, 12).mul(z.lanewise(ASHR, 8)));
            IntVector pairs = low.add(high).reinterpretAsInts();
            sums =
                    sums.add(
                            pairs.lanewise(LSHL, 16)
                                    .lanewise(ASHR, 16)
                                    .add(pairs.lanewise(ASHR, 16)));
        }
        return sums.reduceLanes(ADD);
    }

    @Override
    public int dotUint8(int[] a, int[] b) {
        IntVector sums = IntVector.zero(INTS);
        int at = 0;
        for (; at <= a.length - STEP; at += STEP) {
            ShortVector x = IntVector.fromArray(INTS, a, at).reinterpretAsShorts();
            ShortVector y = IntVector.fromArray(INTS, b, at).reinterpretAsShorts();
            IntVector low = x.and((short) 0xff).mul(y.and((short) 0xff)).reinterpretAsInts();
            IntVector high = x.lanewise(LSHR, 8).mul(y.lanewise(LSHR, 8)).reinterpretAsInts();
            sums =
                    sums.add(low.and(0xffff).add(low.lanewise(LSHR, 16)))
                            .add(high.and(0xffff).add(high.lanewise(LSHR, 16)));
        }
        return sums.reduceLanes(ADD) + PlainKernels.dotBytes(a, b, at, a.length, 0xff);
    }
}
