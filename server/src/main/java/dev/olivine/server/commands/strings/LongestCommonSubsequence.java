package dev.olivine.server.commands.strings;

import dev.olivine.storage.Bytes;

import java.util.ArrayList;
import java.util.List;

/**
 * Computes a longest common subsequence of two strings, and breaks ties as Redis does.
 *
 * <p>Only two rows of the usual dynamic-programming table are kept. For backtracking, each cell
 * records one bit: whether the cell above it held a greater length than the cell to its left.
 */
final class LongestCommonSubsequence {
    /** A stretch of the subsequence that is contiguous in both strings. */
    record Run(int aStart, int bStart, int length) {}

    private final Bytes a;
    private final Bytes b;
    private final long[] upward;
    private final int length;

    LongestCommonSubsequence(Bytes a, Bytes b) {
        this.a = a;
        this.b = b;
        this.upward = new long[(int) Math.ceilDiv((long) a.length() * b.length(), Long.SIZE)];
        int[] above = new int[b.length() + 1];
        int[] row = new int[b.length() + 1];
        for (int i = 0; i < a.length(); i++) {
            fillRow(i, above, row);
            int[] filled = row;
            row = above;
            above = filled;
        }
        this.length = above[b.length()];
    }

    /** Returns the bytes of memory needed to compare strings of these lengths. */
    static long requiredBytes(long aLength, long bLength) {
        return aLength * bLength / Byte.SIZE + 2 * Integer.BYTES * bLength;
    }

    int length() {
        return length;
    }

    /** Returns the runs that make up the subsequence, last first. */
    List<Run> runs() {
        List<Run> runs = new ArrayList<>();
        int i = a.length() - 1;
        int j = b.length() - 1;
        while (i >= 0 && j >= 0) {
            int run = 0;
            for (; i >= 0 && j >= 0 && a.at(i) == b.at(j); i--, j--) {
                run++;
            }
            if (run > 0) {
                runs.add(new Run(i + 1, j + 1, run));
            } else if ((upward[(int) (cell(i, j) / Long.SIZE)] & (1L << cell(i, j))) != 0) {
                i--;
            } else {
                j--;
            }
        }
        return runs;
    }

    private void fillRow(int i, int[] above, int[] row) {
        int letter = a.at(i);
        for (int j = 0; j < b.length(); j++) {
            long up = above[j + 1] > row[j] ? 1 : 0;
            upward[(int) (cell(i, j) / Long.SIZE)] |= up << cell(i, j);
            row[j + 1] = letter == b.at(j) ? above[j] + 1 : Math.max(above[j + 1], row[j]);
        }
    }

    private long cell(int i, int j) {
        return (long) i * b.length() + j;
    }
}
