package dev.olivine.server.commands.hyperloglog;

import static dev.olivine.server.commands.hyperloglog.DenseRegisters.BITS;
import static dev.olivine.server.commands.hyperloglog.HyperLogLogHeader.HEADER_BYTES;
import static dev.olivine.server.commands.hyperloglog.HyperLogLogHeader.WORDS;

import dev.olivine.storage.Bytes;

import java.util.ArrayList;
import java.util.Arrays;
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

    private final byte[] union = new byte[DenseRegisters.LENGTH];
    private long[] ranks = {};

    /** Returns the {@link #merge} of some strings, in an array of its own. */
    static Bytes of(List<Bytes> values) {
        return new RegisterUnion().merge(values);
    }

    /**
     * Returns the union of checked strings as a dense one, with the header of the first. It is good
     * until the next call. An impossible rank is reported as corruption.
     */
    Bytes merge(List<Bytes> values) {
        Arrays.fill(union, (byte) 0);
        values.getFirst().slice(0, HEADER_BYTES).copyTo(union, 0);
        union[HyperLogLogHeader.ENCODING_AT] = DenseRegisters.ENCODING;
        List<Bytes> dense = new ArrayList<>(values);
        dense.removeIf(value -> !HyperLogLogHeader.isDense(value));
        if (!dense.isEmpty()) {
            ranks = ranks.length == 0 ? new long[WORD_COUNT] : ranks;
            pass(dense, HEADER_BYTES, FIRST_TOP_BITS);
            pass(dense, HEADER_BYTES + HALF_WORD, SECOND_TOP_BITS);
        }
        Bytes result = Bytes.of(union);
        for (Bytes value : values) {
            if (!HyperLogLogHeader.isDense(value)) {
                SparseRuns.raise(result, value);
            }
        }
        return result;
    }

    static boolean hasDense(List<Bytes> values) {
        for (Bytes value : values) {
            if (HyperLogLogHeader.isDense(value)) {
                return true;
            }
        }
        return false;
    }

    private void pass(List<Bytes> dense, int start, long[] tops) {
        load(ranks, dense.getFirst().array(), dense.getFirst().offset() + start, tops);
        for (int i = 1; i < dense.size(); i++) {
            raise(ranks, dense.get(i).array(), dense.get(i).offset() + start, tops);
        }
        store(ranks, union, start, tops.length);
        keepImpossible(ranks, tops);
        boolean allEqual = Arrays.equals(ranks, 0, tops.length - 1, ranks, 1, tops.length);
        if (ranks[0] != 0 || !allEqual) {
            throw HyperLogLogHeader.damaged();
        }
    }

    private static void store(long[] ranks, byte[] union, int start, int words) {
        for (int i = 0; i < words; i++) {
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

    /** Leaves a bit set only for a rank above 51, which is 110011 in binary. */
    private static void keepImpossible(long[] ranks, long[] tops) {
        for (int i = 0; i < tops.length; i++) {
            long word = ranks[i];
            ranks[i] = word & (word << 1) & (word << 2 | word << 3) & tops[i];
        }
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
