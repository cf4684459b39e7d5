package dev.olivine.server.commands.hyperloglog;

import static dev.olivine.server.commands.hyperloglog.HyperLogLogHeader.WORDS;
import static dev.olivine.server.commands.hyperloglog.SparseRuns.WIDE;

/**
 * Adds up the lengths of {@link SparseRuns} a word at a time, without walking from run to run.
 *
 * <p>The difficulty is that the second byte of a wide run can look like any run. But no server
 * writes two wide runs in a row, and no edit brings two together. In such a string, a byte that
 * looks wide starts a wide run exactly if the byte before it does not look wide. So each byte's
 * share of the sum follows from the two bytes before it.
 *
 * <p>The JIT compiler turns these loops into vector instructions only while their bodies are small.
 * That is why there are three of them and not one.
 */
final class RunLengths {
    /** Multiplying a byte by this repeats it in all eight bytes of a long. */
    private static final long EACH_BYTE = 0x0101_0101_0101_0101L;

    private static final long EACH_SHORT = 0x0001_0001_0001_0001L;
    private static final long TOP_BITS = EACH_BYTE << 7;
    private static final long EVEN_BYTES = 0xFF * EACH_SHORT;

    private RunLengths() {}

    /**
     * Returns whether {@link #sum} is right for the runs in {@code array[from, to)}: no wide run
     * follows another, and the end of the header before them does not look like one.
     */
    static boolean canMeasure(byte[] array, int from, int to) {
        long clashes = wideAfterWide(array, to - Long.BYTES);
        for (int at = from; at < to - Long.BYTES; at += Long.BYTES) {
            clashes |= wideAfterWide(array, at);
        }
        return (clashes & TOP_BITS) == 0
                && Math.max(array[from - 1], Math.max(array[from - 2], array[from - 3])) < WIDE;
    }

    /** Returns the registers in some words. Of a wide run, each byte counts for its own part. */
    static long sum(byte[] array, int from, int words) {
        int to = from + words * Long.BYTES;
        long sum = (long) words * Long.BYTES;
        for (int at = from; at < to; at += Long.BYTES) {
            sum += lengthBits(array, at);
        }
        for (int at = from; at < to; at += Long.BYTES) {
            sum += extraOfWideRuns(array, at);
        }
        return sum;
    }

    /** Like {@link #sum}, whose loops would be compiled for few turns if they often took one. */
    static long ofWord(byte[] array, int at) {
        return Long.BYTES + lengthBits(array, at) + extraOfWideRuns(array, at);
    }

    static boolean isSecondByte(byte[] array, int at) {
        return array[at - 1] >= WIDE && array[at - 2] < WIDE;
    }

    /** Returns the part of a wide run's length that is in its first byte. */
    static int ofFirstByte(byte run) {
        return (run - WIDE) << Byte.SIZE;
    }

    /** Sums a word's bytes, without the bits that hold a rank. */
    private static long lengthBits(byte[] array, int at) {
        long word = (long) WORDS.get(array, at);
        long ranked = word & TOP_BITS & ~startsWide(array, at - 1);
        long lengths = word & ~((ranked << 1) - (ranked >>> 5));
        return (((lengths & EVEN_BYTES) + (lengths >>> 8 & EVEN_BYTES)) * EACH_SHORT) >>> 48;
    }

    /** Sums what the first bytes of wide runs in a word stand for, beyond their value plus one. */
    private static long extraOfWideRuns(byte[] array, int at) {
        long firsts = startsWide(array, at) & TOP_BITS;
        long upperBits = (long) WORDS.get(array, at) & ((firsts >>> 1) - (firsts >>> 7));
        return 0xFF * ((upperBits * EACH_BYTE) >>> 56) - (WIDE + 1L) * Long.bitCount(firsts);
    }

    // These three answer for eight bytes at once, in the top bit of each. The other bits are noise.

    private static long wideAfterWide(byte[] array, int at) {
        return looksWide(array, at) & startsWide(array, at - 2);
    }

    private static long startsWide(byte[] array, int at) {
        return looksWide(array, at) & ~looksWide(array, at - 1);
    }

    private static long looksWide(byte[] array, int at) {
        long word = (long) WORDS.get(array, at);
        return (word << 1) & ~word;
    }
}
