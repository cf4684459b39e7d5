package dev.olivine.server.commands.hyperloglog;

import static dev.olivine.server.commands.hyperloglog.DenseRegisters.BITS;
import static dev.olivine.server.commands.hyperloglog.HyperLogLogHeader.HEADER_BYTES;
import static dev.olivine.server.commands.hyperloglog.HyperLogLogHeader.WORDS;

import dev.olivine.storage.Bytes;

import java.util.ArrayList;
import java.util.List;

/**
 * Takes the highest rank of each register over some HyperLogLogs.
 *
 * <p>Dense registers are compared as they are packed, ten to a word. Some lie across two words, so
 * there are two passes, and the second reads words that start half a word later. A pass gathers its
 * result in a {@code long[]}: the JIT compiler uses vector instructions only if it can tell that
 * the array that a loop writes is not one that it reads at another offset.
 */
final class RegisterUnion {
    private static final int WORD_COUNT = (DenseRegisters.LENGTH - HEADER_BYTES) / Long.BYTES;
    private static final int HALF_WORD = Long.BYTES / 2;
    private static final long[] FIRST_TOP_BITS = topBits(0);
    private static final long[] SECOND_TOP_BITS = topBits(HALF_WORD);

    private RegisterUnion() {}

    /**
     * Returns the union of checked strings as a new dense one, with the header of the first. An
     * impossible rank is reported as corruption.
     */
    static Bytes of(List<Bytes> values) {
        Bytes union = Bytes.of(new byte[DenseRegisters.LENGTH]);
        values.getFirst().slice(0, HEADER_BYTES).copyTo(union.array(), 0);
        union.array()[HyperLogLogHeader.ENCODING_AT] = DenseRegisters.ENCODING;
        List<Bytes> dense = new ArrayList<>(values);
        dense.removeIf(value -> !HyperLogLogHeader.isDense(value));
        if (!dense.isEmpty()) {
            long[] ranks = new long[WORD_COUNT];
            pass(dense, HEADER_BYTES, FIRST_TOP_BITS, ranks, union.array());
            pass(dense, HEADER_BYTES + HALF_WORD, SECOND_TOP_BITS, ranks, union.array());
        }
        for (Bytes value : values) {
            if (!HyperLogLogHeader.isDense(value)) {
                SparseRuns.raise(union, value);
            }
        }
        return union;
    }

    static boolean hasDense(List<Bytes> values) {
        for (Bytes value : values) {
            if (HyperLogLogHeader.isDense(value)) {
                return true;
            }
        }
        return false;
    }

    private static void pass(
            List<Bytes> dense, int start, long[] tops, long[] ranks, byte[] union) {
        load(ranks, dense.getFirst().array(), dense.getFirst().offset() + start, tops);
        for (Bytes value : dense.subList(1, dense.size())) {
            raise(ranks, value.array(), value.offset() + start, tops);
        }
        if (hasImpossibleRank(ranks, tops)) {
            throw HyperLogLogHeader.damaged();
        }
        for (int i = 0; i < tops.length; i++) {
            int at = start + i * Long.BYTES;
            WORDS.set(union, at, (long) WORDS.get(union, at) | ranks[i]);
        }
    }

    private static void load(long[] ranks, byte[] source, int start, long[] tops) {
        for (int i = 0; i < tops.length; i++) {
            ranks[i] = (long) WORDS.get(source, start + i * Long.BYTES) & wholeRegisters(tops[i]);
        }
    }

    private static long wholeRegisters(long topBits) {
        return (topBits << 1) - (topBits >>> (BITS - 1));
    }

    private static void raise(long[] ranks, byte[] source, int start, long[] tops) {
        for (int i = 0; i < tops.length; i++) {
            long old = ranks[i];
            long other = (long) WORDS.get(source, start + i * Long.BYTES);
            long top = tops[i];
            long differing = old ^ other;
            // The subtraction compares the lower five bits, and each top bit stops its borrow.
            long byLowerBits = (other | top) - (old & ~top);
            long rising = ((differing & other) | (~differing & byLowerBits)) & top;
            ranks[i] = old ^ (differing & wholeRegisters(rising));
        }
    }

    /** Returns whether a rank is above 51, which is 110011 in binary. */
    private static boolean hasImpossibleRank(long[] ranks, long[] tops) {
        long impossible = 0;
        for (int i = 0; i < tops.length; i++) {
            long word = ranks[i];
            impossible += Long.bitCount(word & (word << 1) & (word << 2 | word << 3) & tops[i]);
        }
        return impossible != 0;
    }

    /** Returns the top bit of each register that lies in one word, if words start at an offset. */
    private static long[] topBits(int offset) {
        long[] tops = new long[WORD_COUNT - Math.ceilDiv(offset, Long.BYTES)];
        for (int register = 0; register < HyperLogLogHeader.REGISTERS; register++) {
            int lowest = register * BITS - offset * Byte.SIZE;
            int word = lowest / Long.SIZE;
            if (lowest >= 0 && word < tops.length && lowest % Long.SIZE + BITS <= Long.SIZE) {
                tops[word] |= 1L << (lowest % Long.SIZE + BITS - 1);
            }
        }
        return tops;
    }
}
