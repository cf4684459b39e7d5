package dev.olivine.server.commands.hyperloglog;

import static dev.olivine.server.commands.hyperloglog.HyperLogLogHeader.HEADER_BYTES;
import static dev.olivine.server.commands.hyperloglog.HyperLogLogHeader.REGISTERS;

import dev.olivine.storage.Bytes;

import java.util.Arrays;
import java.util.StringJoiner;

/**
 * The sparse HyperLogLog encoding. An instance is a mutable copy of one such string.
 *
 * <p>The string is a sequence of runs of equal registers. Each length (l) and rank (r) is stored
 * minus one:
 *
 * <pre>
 * 00llllll            up to 64 zeros
 * 01llllll llllllll   up to 16,384 zeros
 * 1rrrrrll            up to 4 registers with a rank of up to 32
 * </pre>
 *
 * <p>The same registers can be encoded in many ways. To produce the same bytes as Valkey and Redis,
 * an edit splits one run and then merges neighbors only where they would: within a short window
 * that starts at the preceding run.
 */
final class SparseRegisters {
    static final int ENCODING = 1;
    static final int MAX_RANK = 32;
    static final Bytes EMPTY = Bytes.of("HYLL\1" + "\0".repeat(11) + "\177\377");

    private static final int RANKED = 0x80;
    private static final int WIDE = 0x40;
    private static final int MAX_RANKED_RUN = 4;
    private static final int MAX_NARROW_RUN = 64;
    private static final int JOIN_STEPS = 5;

    /** The most that one run can split into: a two-byte run on each side of one register. */
    private static final int MAX_SPLIT_BYTES = 5;

    private final byte[] split = new byte[MAX_SPLIT_BYTES];
    private byte[] bytes;
    private int length;

    // The next seek resumes from this run, which the last edit did not move. PFMERGE visits the
    // registers in ascending order, and would otherwise take quadratic time.
    private int markAt = HEADER_BYTES;
    private int markRegister;
    private int lastRegister;

    // The run that the last seek found, and the one before it.
    private int runAt;
    private int runRegister;
    private int previousAt;

    /** Copies a string that has passed {@link #isWhole}. */
    SparseRegisters(Bytes value) {
        length = value.length();
        bytes = new byte[length + MAX_SPLIT_BYTES];
        System.arraycopy(value.array(), value.offset(), bytes, 0, length);
    }

    /** Returns whether a string's runs cover exactly all the registers. */
    static boolean isWhole(Bytes value) {
        byte[] array = value.array();
        int end = value.offset() + value.length();
        int covered = 0;
        int at = value.offset() + HEADER_BYTES;
        while (at < end && covered < REGISTERS) {
            int eight = spanOfWord(array, at, end);
            int width = eight > 0 ? Long.BYTES : width(array[at]);
            if (at + width > end) {
                return false;
            }
            covered += eight > 0 ? eight : span(array, at);
            at += width;
        }
        return at == end && covered == REGISTERS;
    }

    /** Implements {@link HyperLogLogHeader#raise}. */
    static void raise(byte[] registers, Bytes value) {
        byte[] array = value.array();
        int at = value.offset() + HEADER_BYTES;
        for (int first = 0; first < REGISTERS; at += width(array[at])) {
            int end = first + span(array, at);
            int rank = rank(array[at]);
            for (int i = first; rank > 0 && i < end; i++) {
                registers[i] = (byte) Math.max(registers[i], rank);
            }
            first = end;
        }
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

    Bytes value() {
        return new Bytes(bytes, 0, length);
    }

    /** Finds a register, and returns its rank. */
    int seek(int register) {
        if (register < lastRegister) {
            markAt = HEADER_BYTES;
            markRegister = 0;
        }
        lastRegister = register;
        int at = markAt;
        int first = markRegister;
        int before = at;
        int beforeFirst = first;
        while (first + span(bytes, at) <= register) {
            markAt = before;
            markRegister = beforeFirst;
            int eight = spanOfWord(bytes, at, length);
            if (eight > 0 && first + eight <= register) {
                // Skip seven one-byte runs at once. The code below passes the eighth as usual.
                at += Long.BYTES - 1;
                first += eight - span(bytes, at);
            }
            before = at;
            beforeFirst = first;
            first += span(bytes, at);
            at += width(bytes[at]);
        }
        runAt = at;
        runRegister = first;
        previousAt = before;
        return rank(bytes[at]);
    }

    /**
     * Sets the register of the last {@link #seek} to a rank of at most {@link #MAX_RANK}.
     *
     * @return the string's length before runs were merged if it grew, and otherwise 0
     */
    int set(int rank) {
        int oldRank = rank(bytes[runAt]);
        int leading = lastRegister - runRegister;
        int size = appendRun(0, oldRank, leading);
        size = appendRun(size, rank, 1);
        size = appendRun(size, oldRank, span(bytes, runAt) - leading - 1);
        int growth = size - width(bytes[runAt]);
        shift(runAt + width(bytes[runAt]), growth);
        System.arraycopy(split, 0, bytes, runAt, size);
        int grownTo = growth > 0 ? length : 0;
        joinFrom(previousAt);
        return grownTo;
    }

    private void joinFrom(int start) {
        int at = start;
        for (int step = 0; step < JOIN_STEPS && at + 1 < length; step++) {
            int rank = rank(bytes[at]);
            boolean alike = rank > 0 && rank == rank(bytes[at + 1]);
            int together = alike ? span(bytes, at) + span(bytes, at + 1) : 0;
            if (alike && together <= MAX_RANKED_RUN) {
                bytes[at] = ranked(rank, together);
                shift(at + 2, -1);
            } else {
                at += width(bytes[at]);
            }
        }
    }

    /** Moves the bytes from an index to the end by a distance, which may be negative. */
    private void shift(int from, int distance) {
        if (length + distance > bytes.length) {
            bytes = Arrays.copyOf(bytes, 2 * length);
        }
        System.arraycopy(bytes, from, bytes, from + distance, length - from);
        length += distance;
    }

    /** Appends a run to {@link #split} unless the run is empty, and returns the new size. */
    private int appendRun(int size, int rank, int span) {
        if (span == 0) {
            return size;
        } else if (span > MAX_NARROW_RUN) {
            split[size] = (byte) (WIDE | (span - 1) >>> Byte.SIZE);
            split[size + 1] = (byte) (span - 1);
            return size + 2;
        }
        split[size] = rank > 0 ? ranked(rank, span) : (byte) (span - 1);
        return size + 1;
    }

    private static byte ranked(int rank, int span) {
        return (byte) (RANKED | (rank - 1) << 2 | (span - 1));
    }

    private static int rank(byte run) {
        return run < 0 ? (run >> 2 & (MAX_RANK - 1)) + 1 : 0;
    }

    private static int width(byte run) {
        return run >= WIDE ? 2 : 1;
    }

    /**
     * Returns how many registers the next eight bytes cover if all are one-byte runs, or else 0.
     */
    private static int spanOfWord(byte[] array, int at, int end) {
        if (end - at < Long.BYTES) {
            return 0;
        }
        long runs = (long) HyperLogLogHeader.WORDS.get(array, at);
        if ((~runs & (runs << 1) & HyperLogLogHeader.TOP_BITS) != 0) {
            return 0;
        }
        long ranks = ((runs & HyperLogLogHeader.TOP_BITS) >>> 7) * (0x100 - MAX_RANKED_RUN);
        // Each multiplication sums four run lengths into the top byte of its product.
        long spans = runs & ~ranks;
        int each = (int) HyperLogLogHeader.EACH_BYTE;
        return (((int) spans * each) >>> 24) + (((int) (spans >>> 32) * each) >>> 24) + Long.BYTES;
    }

    private static int span(byte[] array, int at) {
        byte run = array[at];
        if (run >= WIDE) {
            return ((run - WIDE) << Byte.SIZE | (array[at + 1] & 0xFF)) + 1;
        }
        return (run < 0 ? run & (MAX_RANKED_RUN - 1) : run) + 1;
    }
}
