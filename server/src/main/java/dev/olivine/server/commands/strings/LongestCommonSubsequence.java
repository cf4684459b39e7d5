package dev.olivine.server.commands.strings;

import dev.olivine.storage.Bytes;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Computes a longest common subsequence of two strings, and breaks ties as Redis does.
 *
 * <p>Along a row of the usual dynamic-programming table, each cell is equal to the one on its left
 * or one more. So a row is kept as bits, set where it stays level, and one addition computes 64
 * cells of the next row (the method of Crochemore and others). The same bits guide the way back:
 * where two letters differ, it goes left if the row is level, and otherwise up.
 */
final class LongestCommonSubsequence {
    /** A stretch of the subsequence that is contiguous in both strings. */
    record Run(int aStart, int bStart, int length) {}

    private static final int LETTERS = 256;
    private static final VarHandle WORDS =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private final Bytes a;
    private final Bytes b;
    private final int rowBytes;

    /** Every row's bits. A row's last word may spill into the next row, which is written later. */
    private final byte[] levels;

    private final int length;

    LongestCommonSubsequence(Bytes a, Bytes b) {
        this.a = a;
        this.b = b;
        this.rowBytes = Math.ceilDiv(b.length(), Byte.SIZE);
        this.levels = new byte[a.length() * rowBytes + Long.BYTES];
        long[] row = new long[Math.ceilDiv(b.length(), Long.SIZE)];
        Arrays.fill(row, -1);
        long[][] places = placesOfLetters(row.length);
        for (int i = 0; i < a.length(); i++) {
            advance(row, places[a.at(i)], i * rowBytes);
        }
        int rises = 0;
        for (long word : row) {
            rises += Long.bitCount(~word);
        }
        this.length = rises;
    }

    /** Returns the bytes of memory needed to compare strings of these lengths. */
    static long requiredBytes(long aLength, long bLength) {
        return (aLength + Math.min(aLength, LETTERS) + 1) * Math.ceilDiv(bLength, Byte.SIZE);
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
            } else if ((levels[i * rowBytes + j / Byte.SIZE] & (1 << j % Byte.SIZE)) == 0) {
                i--;
            } else {
                j--;
            }
        }
        return runs;
    }

    /** Returns, for each letter of the first string, the bits at which the second has it. */
    private long[][] placesOfLetters(int words) {
        long[][] places = new long[LETTERS][];
        for (int i = 0; i < a.length(); i++) {
            if (places[a.at(i)] == null) {
                places[a.at(i)] = new long[words];
            }
        }
        for (int j = 0; j < b.length(); j++) {
            long[] bits = places[b.at(j)];
            if (bits != null) {
                bits[j / Long.SIZE] |= 1L << j;
            }
        }
        return places;
    }

    /** Turns a row into the next, whose letter the second string has at {@code matches}. */
    private void advance(long[] row, long[] matches, int keepAt) {
        long carry = 0;
        for (int word = 0; word < row.length; word++) {
            long level = row[word];
            long matched = level & matches[word];
            long sum = level + matched + carry;
            carry = (matched | (level & ~sum)) >>> (Long.SIZE - 1);
            row[word] = sum | (level & ~matched);
            WORDS.set(levels, keepAt + word * Long.BYTES, row[word]);
        }
    }
}
