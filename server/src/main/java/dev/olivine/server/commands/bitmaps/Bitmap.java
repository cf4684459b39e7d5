package dev.olivine.server.commands.bitmaps;

import static dev.olivine.storage.value.LargeString.CHUNK_BYTES;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.value.Entry;
import dev.olivine.storage.value.LargeString;

import org.jspecify.annotations.Nullable;

/**
 * A key's string, read as bits. A read costs only what it touches, even if the string is kept in
 * chunks. Like an {@link Entry}, it is good until its key changes.
 */
final class Bitmap {
    private final @Nullable LargeString chunks;
    private final Bytes whole;

    /** An absent key is the empty string. */
    Bitmap(@Nullable Entry entry) {
        chunks = entry != null && entry.body instanceof LargeString string ? string : null;
        whole = chunks == null ? Entry.valueOrEmpty(entry) : Bytes.EMPTY;
    }

    /** Returns the length in bytes. */
    int length() {
        return chunks == null ? whole.length() : chunks.size();
    }

    /** Returns the eight bytes that start at an index. Those past the end are zero. */
    long word(long index) {
        return chunks == null
                ? BitReader.word(whole, index)
                : BitReader.word(range(index, index + Long.BYTES), 0);
    }

    /** Returns the bytes from one index up to another, or as many of those as there are. */
    Bytes range(long from, long to) {
        int start = (int) Math.min(from, length());
        int end = (int) Math.min(to, length());
        return chunks == null ? whole.slice(start, end) : chunks.range(start, end);
    }

    /**
     * Counts the ones from {@code first} to {@code last} inclusive, which must be in the string.
     */
    long count(long first, long last) {
        long count = 0;
        for (long from = first; from <= last; from = endOfChunk(from) + 1) {
            long to = Math.min(last, endOfChunk(from));
            long skipped = from & -Byte.SIZE;
            count += BitReader.count(bytesOf(from, to), from - skipped, to - skipped);
        }
        return count;
    }

    /** Returns the first one or zero bit from {@code first} to {@code last} inclusive, or -1. */
    long find(boolean one, long first, long last) {
        for (long from = first; from <= last; from = endOfChunk(from) + 1) {
            long to = Math.min(last, endOfChunk(from));
            long skipped = from & -Byte.SIZE;
            long found = BitReader.find(bytesOf(from, to), one, from - skipped, to - skipped);
            if (found >= 0) {
                return skipped + found;
            }
        }
        return -1;
    }

    private Bytes bytesOf(long firstBit, long lastBit) {
        return range(firstBit / Byte.SIZE, lastBit / Byte.SIZE + 1);
    }

    /** Returns the last bit of the chunk that holds a bit. */
    private static long endOfChunk(long bit) {
        long chunkBits = (long) CHUNK_BYTES * Byte.SIZE;
        return bit - bit % chunkBits + chunkBits - 1;
    }
}
