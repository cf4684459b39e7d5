package dev.olivine.server.commands.hyperloglog;

import static dev.olivine.server.commands.hyperloglog.HyperLogLogHeader.HEADER_BYTES;
import static dev.olivine.server.commands.hyperloglog.HyperLogLogHeader.REGISTERS;
import static dev.olivine.server.commands.hyperloglog.SparseRuns.MAX_NARROW_RUN;
import static dev.olivine.server.commands.hyperloglog.SparseRuns.MAX_RANKED_RUN;
import static dev.olivine.server.commands.hyperloglog.SparseRuns.RANKED;
import static dev.olivine.server.commands.hyperloglog.SparseRuns.WIDE;
import static dev.olivine.server.commands.hyperloglog.SparseRuns.rank;
import static dev.olivine.server.commands.hyperloglog.SparseRuns.span;
import static dev.olivine.server.commands.hyperloglog.SparseRuns.width;

import dev.olivine.storage.Bytes;

import java.util.Arrays;

/**
 * Edits a string of {@link SparseRuns}. It reads the string where it is until the first edit, which
 * makes a copy.
 *
 * <p>The same registers can be encoded in many ways. To produce the same bytes as Valkey and Redis,
 * an edit splits one run and then merges neighbors only where they would: within a short window
 * that starts at the preceding run.
 */
final class SparseRegisters {
    private static final int JOIN_STEPS = 5;

    /** The most that one run can split into: a two-byte run on each side of one register. */
    private static final int MAX_SPLIT_BYTES = 5;

    private final byte[] split = new byte[MAX_SPLIT_BYTES];
    private final boolean measurable;
    private byte[] bytes;
    private int start;
    private int end;
    private boolean isCopy;

    // The next seek resumes from this run, which the last edit did not move. PFMERGE visits the
    // registers in ascending order, and would otherwise take quadratic time.
    private int markAt;
    private int markRegister;
    private int lastRegister;

    // The run that the last seek found, and the one before it.
    private int runAt;
    private int runRegister;
    private int previousAt;

    /** Throws if the string is damaged. */
    SparseRegisters(Bytes value) {
        measurable = SparseRuns.requireWhole(value);
        bytes = value.array();
        start = value.offset();
        end = start + value.length();
        markAt = start + HEADER_BYTES;
    }

    /** Returns the edited string, which the caller may change. */
    Bytes value() {
        copyOnce();
        return new Bytes(bytes, 0, end);
    }

    /** Finds a register, and returns its rank. */
    int seek(int register) {
        if (register < lastRegister) {
            markAt = start + HEADER_BYTES;
            markRegister = 0;
        }
        lastRegister = register;
        runAt = markAt;
        runRegister = markRegister;
        if (measurable) {
            approach(register);
        }
        previousAt = markAt;
        int previousRegister = markRegister;
        for (int span; runRegister + (span = span(bytes, runAt)) <= register; ) {
            markAt = previousAt;
            markRegister = previousRegister;
            previousAt = runAt;
            previousRegister = runRegister;
            runRegister += span;
            runAt += width(bytes[runAt]);
        }
        return rank(bytes[runAt]);
    }

    /**
     * Sets the register of the last {@link #seek} to a rank of at most {@link SparseRuns#MAX_RANK}.
     *
     * @return the string's length before runs were merged if it grew, and otherwise 0
     */
    int set(int rank) {
        copyOnce();
        int oldRank = rank(bytes[runAt]);
        int leading = lastRegister - runRegister;
        int size = appendRun(0, oldRank, leading);
        size = appendRun(size, rank, 1);
        size = appendRun(size, oldRank, span(bytes, runAt) - leading - 1);
        int growth = size - width(bytes[runAt]);
        shift(runAt + width(bytes[runAt]), growth);
        System.arraycopy(split, 0, bytes, runAt, size);
        int grownTo = growth > 0 ? end : 0;
        joinFrom(previousAt);
        return grownTo;
    }

    /**
     * Moves on to a run shortly before the one that holds a register. Hashes spread registers
     * evenly, so the word that holds it is near the same share of the way to the end.
     */
    private void approach(int register) {
        int words = (end - runAt) / Long.BYTES;
        int word = words * (register - runRegister) / (REGISTERS - runRegister);
        if (word == 0) {
            return;
        }
        long first = runRegister + RunLengths.sum(bytes, runAt, word);
        for (; word < words && first <= register; word++) {
            first += RunLengths.ofWord(bytes, runAt + word * Long.BYTES);
        }
        for (; first > register; word--) {
            first -= RunLengths.ofWord(bytes, runAt + (word - 1) * Long.BYTES);
        }
        if (word > 0) {
            runAt += word * Long.BYTES;
            if (RunLengths.isSecondByte(bytes, runAt)) {
                first -= RunLengths.ofFirstByte(bytes[--runAt]);
            }
            runAt -= RunLengths.isSecondByte(bytes, runAt - 1) ? 2 : 1;
            runRegister = (int) first - span(bytes, runAt);
        }
    }

    private void copyOnce() {
        if (!isCopy) {
            byte[] copy = new byte[end - start + MAX_SPLIT_BYTES];
            System.arraycopy(bytes, start, copy, 0, end - start);
            bytes = copy;
            end -= start;
            markAt -= start;
            runAt -= start;
            previousAt -= start;
            start = 0;
            isCopy = true;
        }
    }

    private void joinFrom(int first) {
        int at = first;
        for (int step = 0; step < JOIN_STEPS && at + 1 < end; step++) {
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
        if (end + distance > bytes.length) {
            bytes = Arrays.copyOf(bytes, 2 * end);
        }
        System.arraycopy(bytes, from, bytes, from + distance, end - from);
        end += distance;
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
}
