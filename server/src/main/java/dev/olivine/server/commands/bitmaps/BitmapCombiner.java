package dev.olivine.server.commands.bitmaps;

import dev.olivine.storage.Bytes;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;

/**
 * Combines strings bit by bit, a block at a time, so that the block stays in the CPU's cache.
 *
 * <p>The block is a {@code long[]}: the JIT compiler uses vector instructions only if it can tell
 * that the array that a loop writes is not one that it reads at another offset.
 */
final class BitmapCombiner {
    /** It divides a chunk's size, so that a block of a source is a view and not a copy. */
    private static final int BLOCK_BYTES = 8 * 1024;

    private static final VarHandle WORDS =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private byte[] result = {};
    private long[] block = {};

    /** How much of the block is in use. */
    private int words;

    /** Returns a result that is good until the next call. Shorter sources are padded with zeros. */
    Bytes combine(BitOperator operator, List<Bitmap> sources, int length) {
        // Round up to whole words, so that the last one needs no special case.
        int padded = Math.ceilDiv(length, Long.BYTES) * Long.BYTES;
        if (result.length < padded) {
            result = new byte[padded];
            block = new long[Math.min(padded, BLOCK_BYTES) / Long.BYTES];
        }
        for (int from = 0; from < padded; from += words * Long.BYTES) {
            words = Math.min(padded - from, BLOCK_BYTES) / Long.BYTES;
            Arrays.fill(block, 0, words, operator == BitOperator.AND ? -1 : 0);
            combineBlock(operator, sources, from, from + words * Long.BYTES);
            store(from);
        }
        return new Bytes(result, 0, length);
    }

    private void combineBlock(BitOperator operator, List<Bitmap> sources, int from, int to) {
        if (operator == BitOperator.ONE) {
            long[] seen = new long[words];
            for (Bitmap source : sources) {
                keepBitsSetOnce(seen, source.range(from, to));
            }
        } else {
            BitOperator amongRest = operator.comparesFirstWithRest() ? BitOperator.OR : operator;
            for (int i = 1; i < sources.size(); i++) {
                merge(amongRest, sources.get(i).range(from, to));
            }
            merge(operator, sources.getFirst().range(from, to));
        }
    }

    private void merge(BitOperator operator, Bytes source) {
        // Any function of two bits is a sum of these terms, so one loop with no branch serves all.
        long always = operator.apply(0, 0);
        long ifResult = operator.apply(-1, 0) ^ always;
        long ifSource = operator.apply(0, -1) ^ always;
        long ifBoth = operator.apply(-1, -1) ^ ifResult ^ ifSource ^ always;
        byte[] array = source.array();
        int offset = source.offset();
        int whole = source.length() / Long.BYTES;
        for (int i = 0; i < whole; i++) {
            long word = (long) WORDS.get(array, offset + i * Long.BYTES);
            block[i] = (block[i] & ((word & ifBoth) ^ ifResult)) ^ (word & ifSource) ^ always;
        }
        if (whole < words) {
            block[whole] = operator.apply(block[whole], word(source, whole));
        }
        for (int i = whole + 1; i < words; i++) {
            block[i] = (block[i] & ifResult) ^ always;
        }
    }

    private void keepBitsSetOnce(long[] seen, Bytes source) {
        for (int i = 0; i * Long.BYTES < source.length(); i++) {
            long word = word(source, i);
            block[i] = (block[i] & ~word) | (word & ~seen[i]);
            seen[i] |= word;
        }
    }

    private void store(int at) {
        for (int i = 0; i < words; i++) {
            WORDS.set(result, at + i * Long.BYTES, block[i]);
        }
    }

    /** Returns a word that may reach past the end of the source. */
    private static long word(Bytes source, int index) {
        return Long.reverseBytes(BitReader.word(source, (long) index * Long.BYTES));
    }
}
