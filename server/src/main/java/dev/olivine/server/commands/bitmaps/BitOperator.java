package dev.olivine.server.commands.bitmaps;

import dev.olivine.storage.Bytes;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;

/**
 * BITOP's ways to combine strings.
 *
 * <p>They are combined a block at a time, which stays in the CPU's cache. The block is a {@code
 * long[]}: the JIT compiler uses vector instructions only if it can tell that the array that a loop
 * writes is not one that it reads at another offset.
 */
enum BitOperator {
    AND,
    OR,
    XOR,
    NOT,
    DIFF,
    DIFF1,
    ANDOR,
    ONE;

    /** It divides a chunk's size, so that a block of a source is a view and not a copy. */
    private static final int BLOCK_BYTES = 8 * 1024;

    private static final VarHandle WORDS =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    boolean isOnlyInRedis() {
        return compareTo(NOT) > 0;
    }

    /** Returns whether the operator combines the first source with the union of the others. */
    boolean comparesFirstWithRest() {
        return this == DIFF || this == DIFF1 || this == ANDOR;
    }

    /**
     * Returns the result, to whose length shorter sources are padded with zeros.
     *
     * @param result where to put it: an array with room for its last word, whatever it holds
     */
    Bytes combine(List<Bitmap> sources, int length, byte[] result) {
        long[] block = new long[Math.ceilDiv(Math.min(length, BLOCK_BYTES), Long.BYTES)];
        for (long from = 0; from < length; from += BLOCK_BYTES) {
            Arrays.fill(block, this == AND ? -1 : 0);
            combine(sources, from, block);
            store(block, result, (int) from, length);
        }
        return new Bytes(result, 0, length);
    }

    private void combine(List<Bitmap> sources, long from, long[] block) {
        long to = from + BLOCK_BYTES;
        if (this == ONE) {
            long[] seen = new long[block.length];
            for (Bitmap source : sources) {
                keepBitsSetOnce(block, seen, source.range(from, to));
            }
        } else {
            BitOperator amongRest = comparesFirstWithRest() ? OR : this;
            for (int i = 1; i < sources.size(); i++) {
                amongRest.merge(block, sources.get(i).range(from, to));
            }
            merge(block, sources.getFirst().range(from, to));
        }
    }

    private long apply(long result, long source) {
        return switch (this) {
            case AND, ANDOR -> result & source;
            case OR -> result | source;
            case XOR, ONE -> result ^ source;
            case NOT -> ~source;
            case DIFF -> ~result & source;
            case DIFF1 -> result & ~source;
        };
    }

    private void merge(long[] block, Bytes source) {
        // Any function of two bits is a sum of these terms, so one loop with no branch serves all.
        long always = apply(0, 0);
        long ifResult = apply(-1, 0) ^ always;
        long ifSource = apply(0, -1) ^ always;
        long ifBoth = apply(-1, -1) ^ ifResult ^ ifSource ^ always;
        byte[] array = source.array();
        int offset = source.offset();
        int words = source.length() / Long.BYTES;
        for (int i = 0; i < words; i++) {
            long word = (long) WORDS.get(array, offset + i * Long.BYTES);
            block[i] = (block[i] & ((word & ifBoth) ^ ifResult)) ^ (word & ifSource) ^ always;
        }
        if (words < block.length) {
            block[words] = apply(block[words], word(source, words));
        }
        for (int i = words + 1; i < block.length; i++) {
            block[i] = (block[i] & ifResult) ^ always;
        }
    }

    private static void keepBitsSetOnce(long[] block, long[] seen, Bytes source) {
        for (int i = 0; i * Long.BYTES < source.length(); i++) {
            long word = word(source, i);
            block[i] = (block[i] & ~word) | (word & ~seen[i]);
            seen[i] |= word;
        }
    }

    private static void store(long[] block, byte[] result, int at, int length) {
        int words = Math.min(block.length, Math.ceilDiv(length - at, Long.BYTES));
        for (int i = 0; i < words; i++) {
            WORDS.set(result, at + i * Long.BYTES, block[i]);
        }
    }

    /** Returns a word that may reach past the end of the source. */
    private static long word(Bytes source, int index) {
        return Long.reverseBytes(BitReader.word(source, (long) index * Long.BYTES));
    }
}
