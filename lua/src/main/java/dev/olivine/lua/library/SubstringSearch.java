package dev.olivine.lua.library;

import dev.olivine.lua.value.Meter;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Finds bytes in a string.
 *
 * <p>It tests eight offsets at a time for the first and the last of the wanted bytes, and compares
 * the rest only where both are right. In repetitive text that would be quadratic, so once it has
 * compared too much in vain, it goes on with a rolling hash.
 */
final class SubstringSearch {
    static final int NOT_FOUND = -1;

    private static final VarHandle WORDS =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long EACH_BYTE = 0x0101010101010101L;
    private static final long HIGH_BITS = EACH_BYTE << 7;

    /** How many bytes may be compared in vain, for each byte of the text and of what is wanted. */
    private static final int MAX_WASTE = 16;

    private static final long HASH_MULTIPLIER = 0x9E3779B97F4A7C15L;

    private SubstringSearch() {}

    /** Returns the first offset, from a given one on, at which the text has the wanted bytes. */
    static int find(byte[] text, int from, byte[] wanted, Meter meter) {
        int limit = text.length - wanted.length + 1;
        if (wanted.length == 0) {
            return from;
        }
        long wasted = 0;
        for (int at = from; at < limit; ) {
            int end = Blocks.end(at, limit);
            int candidate = nextCandidate(text, at, end, wanted);
            meter.spend(1 + (candidate - at) / Blocks.SCANNED_BYTES_PER_STEP);
            if (candidate == end) {
                at = end;
            } else if (isAt(text, candidate, wanted, meter)) {
                return candidate;
            } else {
                at = candidate + 1;
                wasted += wanted.length;
                if (wasted > (long) MAX_WASTE * (at - from + wanted.length)) {
                    return findByHash(text, candidate, wanted, meter);
                }
            }
        }
        return NOT_FOUND;
    }

    /** Returns the first offset where the first and last bytes are right, or else the end. */
    private static int nextCandidate(byte[] text, int from, int end, byte[] wanted) {
        int span = wanted.length - 1;
        long firsts = (wanted[0] & 0xFF) * EACH_BYTE;
        long lasts = (wanted[span] & 0xFF) * EACH_BYTE;
        int at = from;
        for (; at <= end - Long.BYTES; at += Long.BYTES) {
            long wrong = (word(text, at) ^ firsts) | (word(text, at + span) ^ lasts);
            long zeros = (wrong - EACH_BYTE) & ~wrong & HIGH_BITS;
            if (zeros != 0) {
                return at + Long.numberOfTrailingZeros(zeros) / Byte.SIZE;
            }
        }
        while (at < end && (text[at] != wanted[0] || text[at + span] != wanted[span])) {
            at++;
        }
        return at;
    }

    private static int findByHash(byte[] text, int from, byte[] wanted, Meter meter) {
        long goal = 0;
        long window = 0;
        long weightOfLeaving = 1;
        for (int i = 0; i < wanted.length; ) {
            for (int end = Blocks.take(i, wanted.length, meter); i < end; i++) {
                goal = goal * HASH_MULTIPLIER + wanted[i];
                window = window * HASH_MULTIPLIER + text[from + i];
                weightOfLeaving *= HASH_MULTIPLIER;
            }
        }
        int last = text.length - wanted.length;
        for (int at = from; at < last; ) {
            for (int end = Blocks.take(at, last, meter); at < end; at++) {
                if (window == goal && isAt(text, at, wanted, meter)) {
                    return at;
                }
                long change = text[at + wanted.length] - weightOfLeaving * text[at];
                window = window * HASH_MULTIPLIER + change;
            }
        }
        return isAt(text, last, wanted, meter) ? last : NOT_FOUND;
    }

    private static boolean isAt(byte[] text, int at, byte[] wanted, Meter meter) {
        if (wanted.length <= Long.BYTES) {
            // So few bytes are compared before the JDK's vector loop has started.
            int same = 0;
            while (same < wanted.length && text[at + same] == wanted[same]) {
                same++;
            }
            return same == wanted.length;
        }
        meter.spend(wanted.length / Blocks.COPIED_BYTES_PER_STEP);
        return Arrays.equals(text, at, at + wanted.length, wanted, 0, wanted.length);
    }

    private static long word(byte[] text, int at) {
        return (long) WORDS.get(text, at);
    }
}
