package dev.olivine.search.vector;

import static dev.olivine.storage.table.ArraySizes.heapBytesOfCopy;

import dev.olivine.search.vector.graph.NodeSpace;
import dev.olivine.search.vector.graph.RecordPages;

import org.jspecify.annotations.Nullable;

import java.util.Arrays;

/**
 * An index's vectors by slot, and the distances to them. A vector of many floats is kept three
 * times: as a coarse code, as a fine code and as it was given. A comparison reads the smallest form
 * that can answer it.
 */
final class VectorStore implements NodeSpace {
    private static final int[] ABSENT = {};
    private static final int CACHE_LINE_INTS = 16;

    private final VectorSpec spec;
    private final ExactDistance exact;
    private final @Nullable ScalarQuantizer quantizer;
    private final long bytesPerVector;
    private final RecordPages coarseCodes;
    private int[][] elements = {};
    private int[][] fineCodes = {};

    private double[] squaredNorms = {};
    private int size;

    VectorStore(VectorSpec spec) {
        this.spec = spec;
        exact = new ExactDistance(spec);
        quantizer = ScalarQuantizer.suits(spec) ? new ScalarQuantizer(spec) : null;
        long codeBytes = quantizer == null ? 0 : heapBytesOfCopy(4L * quantizer.fineLength());
        coarseCodes = new RecordPages(quantizer == null ? 1 : quantizer.coarseLength());
        bytesPerVector = heapBytesOfCopy(spec.vectorBytes()) + codeBytes;
    }

    /** Returns whether estimates differ from exact distances. */
    boolean isQuantized() {
        return quantizer != null;
    }

    /** Checks a vector, and prepares it to be compared with the stored ones. */
    VectorProbe probe(byte[] vector) {
        if (vector.length != spec.vectorBytes()) {
            spec.check(vector);
        }
        int[] words = VectorType.pack(vector);
        double squaredNorm = exact.squaredNorm(words);
        // A finite norm shows that every element is finite.
        if (!Double.isFinite(squaredNorm)) {
            spec.check(vector);
        }
        return new VectorProbe(
                words,
                squaredNorm,
                quantizer == null ? ABSENT : quantizer.encodeFine(words, squaredNorm));
    }

    /** Keeps a probe's vector in a free slot. */
    void put(int slot, VectorProbe probe) {
        if (slot >= elements.length) {
            elements = Arrays.copyOf(elements, slot + slot / 2 + 8);
            fineCodes = Arrays.copyOf(fineCodes, elements.length);
            squaredNorms = Arrays.copyOf(squaredNorms, elements.length);
        }
        elements[slot] = probe.vector;
        fineCodes[slot] = probe.code;
        squaredNorms[slot] = probe.squaredNorm;
        if (quantizer != null) {
            coarseCodes.reserve(slot);
            quantizer.encodeCoarse(
                    probe.vector,
                    probe.squaredNorm,
                    coarseCodes.page(slot),
                    coarseCodes.offset(slot));
        }
        size++;
    }

    void remove(int slot) {
        elements[slot] = ABSENT;
        fineCodes[slot] = ABSENT;

        size--;
    }

    @Override
    public float between(int a, int b) {
        float estimate = estimate(a, fineCodes[b]);
        return Float.isNaN(estimate)
                ? (float) exact.between(elements[a], squaredNorms[a], elements[b], squaredNorms[b])
                : estimate;
    }

    long memoryBytes() {
        return size * bytesPerVector
                + coarseCodes.memoryBytes()
                + 2 * heapBytesOfCopy(4L * elements.length)
                + heapBytesOfCopy(8L * elements.length);
    }

    /** Returns NaN if no code can tell. */
    private float estimate(int slot, int[] fineCode) {
        if (quantizer == null) {
            return Float.NaN;
        }
        float estimate =
                quantizer.estimateCoarse(
                        coarseCodes.page(slot), coarseCodes.offset(slot), fineCode);
        return Float.isNaN(estimate) ? quantizer.estimateFine(fineCodes[slot], fineCode) : estimate;
    }

    /** A vector that one thread compares with the stored ones. */
    final class VectorProbe {
        private final int[] vector;
        private final double squaredNorm;
        private final int[] code;

        /** Keeps the JIT from dropping the reads of {@link #prefetch}. */
        @SuppressWarnings("unused")
        private int prefetched;

        private VectorProbe(int[] vector, double squaredNorm, int[] code) {
            this.vector = vector;
            this.squaredNorm = squaredNorm;
            this.code = code;
        }

        double distanceTo(int slot) {
            return exact.between(vector, squaredNorm, elements[slot], squaredNorms[slot]);
        }

        float estimateTo(int slot) {
            float estimate = estimate(slot, code);
            return Float.isNaN(estimate) ? (float) distanceTo(slot) : estimate;
        }

        /** Returns whether the codes alone show that the distance is above a bound. */
        boolean isSurelyBeyond(int slot, double bound) {
            return quantizer != null
                    && bound < Double.POSITIVE_INFINITY
                    && (quantizer.lowerBoundCoarse(
                                            coarseCodes.page(slot), coarseCodes.offset(slot), code)
                                    > bound
                            || quantizer.lowerBoundFine(fineCodes[slot], code) > bound);
        }

        /** Reads from the smallest form of some vectors, so that their cache misses overlap. */
        void prefetch(int[] slots, int count) {
            if (quantizer == null) {
                prefetchElements(slots, count);
                return;
            }
            for (int i = 0; i < count; i++) {
                touch(
                        coarseCodes.page(slots[i]),
                        coarseCodes.offset(slots[i]),
                        quantizer.coarseLength());
            }
        }

        /**
         * Reads from the start of some vectors. The processor fetches the rest as they are read.
         */
        void prefetchElements(int[] slots, int count) {
            for (int i = 0; i < count; i++) {
                touch(elements[slots[i]], 0, Math.min(vector.length, 4 * CACHE_LINE_INTS));
            }
        }

        private void touch(int[] array, int start, int length) {
            int sum = array[start + length - 1];
            for (int at = start; at < start + length; at += CACHE_LINE_INTS) {
                sum += array[at];
            }
            prefetched += sum;
        }
    }
}
