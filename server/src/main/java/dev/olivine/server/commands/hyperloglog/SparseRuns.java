package dev.olivine.server.commands.hyperloglog;

import static dev.olivine.server.commands.hyperloglog.HyperLogLogHeader.HEADER_BYTES;
import static dev.olivine.server.commands.hyperloglog.HyperLogLogHeader.REGISTERS;

import dev.olivine.storage.Bytes;

import java.util.StringJoiner;
import java.util.stream.IntStream;

/**
 * Reads the sparse HyperLogLog encoding, a sequence of runs of equal registers. Each length (l) and
 * rank (r) is stored minus one:
 *
 * <pre>
 * 00llllll            up to 64 zeros
 * 01llllll llllllll   up to 16,384 zeros: a wide run
 * 1rrrrrll            up to 4 registers with a rank of up to 32
 * </pre>
 */
final class SparseRuns {
    static final int ENCODING = 1;
    static final int MAX_RANK = 32;
    static final Bytes EMPTY = Bytes.of("HYLL\1" + "\0".repeat(11) + "\177\377");

    static final int RANKED = 0x80;
    static final int WIDE = 0x40;
    static final int MAX_RANKED_RUN = 4;
    static final int MAX_NARROW_RUN = 64;

    private static final int BYTE_VALUES = 256;

    /** The tally of a run, by its byte. The upper half stands for second bytes, and is zero. */
    private static final long[] TALLIES =
            IntStream.range(0, 2 * BYTE_VALUES).mapToLong(SparseRuns::tallyOfRun).toArray();

    private SparseRuns() {}

    /**
     * Throws unless a string's runs cover exactly all the registers.
     *
     * @return whether {@link RunLengths} can measure the string
     */
    static boolean requireWhole(Bytes value) {
        byte[] array = value.array();
        int end = value.offset() + value.length();
        int at = value.offset() + HEADER_BYTES;
        long covered = 0;
        boolean measurable = RunLengths.canMeasure(array, at, end);
        if (measurable) {
            int words = (end - at) / Long.BYTES;
            covered = RunLengths.sum(array, at, words);
            at += words * Long.BYTES;
            if (RunLengths.isSecondByte(array, at)) {
                covered -= RunLengths.ofFirstByte(array[--at]);
            }
        }
        for (; at < end && at + width(array[at]) <= end; at += width(array[at])) {
            covered += span(array, at);
        }
        if (at != end || covered != REGISTERS) {
            throw HyperLogLogHeader.damaged();
        }
        return measurable;
    }

    /** Raises each register of a dense string to at least its rank in a sparse one. */
    static void raise(Bytes dense, Bytes value) {
        byte[] array = value.array();
        int at = value.offset() + HEADER_BYTES;
        for (int first = 0; first < REGISTERS; at += width(array[at])) {
            int end = first + span(array, at);
            int rank = rank(array[at]);
            for (int register = first; rank > 0 && register < end; register++) {
                DenseRegisters.raise(dense, register, rank);
            }
            first = end;
        }
    }

    /** Returns the sum of {@link CardinalityEstimator#tally} over the registers. */
    static long tally(Bytes value) {
        byte[] array = value.array();
        int end = value.offset() + value.length();
        long tally = 0;
        int second = 0;
        // Going byte by byte, with no branch, is faster than going run by run.
        for (int at = value.offset() + HEADER_BYTES; at < end; at++) {
            int run = array[at] & 0xFF;
            tally += TALLIES[second | run];
            second = (run << 2) & ~(run << 1) & BYTE_VALUES & ~second;
        }
        return tally;
    }

    /** Returns the runs in the notation of PFDEBUG DECODE. */
    static String describe(Bytes value) {
        byte[] array = value.toArray();
        StringJoiner runs = new StringJoiner(" ");
        for (int at = HEADER_BYTES; at < array.length; at += width(array[at])) {
            int rank = rank(array[at]);
            String kind = rank > 0 ? "v:" + rank + "," : width(array[at]) == 1 ? "z:" : "Z:";
            runs.add(kind + span(array, at));
        }
        return runs.toString();
    }

    static int rank(byte run) {
        return run < 0 ? (run >> 2 & (MAX_RANK - 1)) + 1 : 0;
    }

    /** Returns how many bytes a run takes. */
    static int width(byte run) {
        return run >= WIDE ? 2 : 1;
    }

    /** Returns how many registers a run covers. */
    static int span(byte[] array, int at) {
        byte run = array[at];
        if (run >= WIDE) {
            return RunLengths.ofFirstByte(run) + (array[at + 1] & 0xFF) + 1;
        }
        return (run < 0 ? run & (MAX_RANKED_RUN - 1) : run) + 1;
    }

    private static long tallyOfRun(int run) {
        return run >= RANKED && run < BYTE_VALUES
                ? CardinalityEstimator.tally(rank((byte) run)) * (run % MAX_RANKED_RUN + 1)
                : 0;
    }
}
