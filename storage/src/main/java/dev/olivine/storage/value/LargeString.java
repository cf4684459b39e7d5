package dev.olivine.storage.value;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.table.CopyOnWriteArrays;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/**
 * A long string, in chunks. So the collector needs no large piece of the heap for it, RENAME moves
 * no bytes, and a change while a snapshot runs copies one chunk.
 *
 * <p>All chunks but the last are full. The bytes of the last beyond the length mean nothing.
 */
public final class LargeString extends CopyOnWriteArrays implements LargeValue {
    /** A shorter string lies in its entry, which with most keys then fits in a slab. */
    public static final int MIN_BYTES = 16_000;

    public static final int CHUNK_BYTES = 64 * 1024;

    private static final int OBJECT_BYTES = 64;

    /** A chunk is reused if the room that it leaves is at most this fraction of the string. */
    private static final int MAX_WASTE_DIVISOR = 8;

    private int length;

    public LargeString(Bytes value, SpareChunks spares) {
        assign(value, spares);
    }

    private LargeString(LargeString original) {
        super(original);
        length = original.length;
    }

    /** Returns the length in bytes. */
    @Override
    public int size() {
        return length;
    }

    @Override
    public long heapBytes() {
        return OBJECT_BYTES + arrayBytes();
    }

    @Override
    public LargeString fork() {
        return new LargeString(this);
    }

    /** Returns a view of a range that lies in one chunk, and a copy of any other. */
    public Bytes range(int from, int to) {
        Objects.checkFromToIndex(from, to, length);
        if (from == to) {
            return Bytes.EMPTY;
        } else if (to - from <= CHUNK_BYTES - from % CHUNK_BYTES) {
            return piece(from, to);
        }
        byte[] copy = new byte[to - from];
        for (int at = from; at < to; ) {
            Bytes piece = piece(at, to);
            piece.copyTo(copy, at - from);
            at += piece.length();
        }
        return Bytes.of(copy);
    }

    /** Returns the probable byte at an offset, or 0, to a caller that holds no lock. */
    public int guessByte(int offset) {
        byte[][] row = arrays();
        // A string that another thread is making may show no row yet, or no chunk in it.
        byte[] chunk =
                row != null && offset / CHUNK_BYTES < row.length ? row[offset / CHUNK_BYTES] : null;
        return chunk != null && offset % CHUNK_BYTES < chunk.length
                ? chunk[offset % CHUNK_BYTES]
                : 0;
    }

    /** Returns views that make up the string. */
    public List<Bytes> chunks() {
        Bytes[] chunks = new Bytes[chunksFor(length)];
        Arrays.setAll(chunks, number -> piece(number * CHUNK_BYTES, length));
        return Arrays.asList(chunks);
    }

    /**
     * Replaces the string, with what may be a view of its own start. It reuses the chunks that it
     * can, so that the collector has no work.
     */
    public void assign(Bytes value, SpareChunks spares) {
        int oldChunks = chunksFor(length);
        length = value.length();
        for (int number = 0; number < chunksFor(length); number++) {
            int from = value.offset() + number * CHUNK_BYTES;
            int count = bytesIn(number, length);
            int maxCapacity = count + length / MAX_WASTE_DIVISOR;
            boolean isOwn = number < oldChunks && !isShared(number);
            if (isOwn
                    && arrays()[number].length >= count
                    && arrays()[number].length <= maxCapacity) {
                System.arraycopy(value.array(), from, arrays()[number], 0, count);
                continue;
            }
            byte[] chunk = spares.take(count, maxCapacity);
            if (chunk == null) {
                chunk = Arrays.copyOfRange(value.array(), from, from + count);
            } else {
                System.arraycopy(value.array(), from, chunk, 0, count);
            }
            if (isOwn) {
                spares.offer(arrays()[number]);
            }
            setArray(number, chunk);
        }
        recycle(chunksFor(length), oldChunks, spares);
        for (int number = chunksFor(length); number < oldChunks; number++) {
            setArray(number, VACANT);
        }
    }

    /** Gives away the chunks that no fork has. The string must not be read again. */
    public void recycle(SpareChunks spares) {
        recycle(0, chunksFor(length), spares);
    }

    private void recycle(int fromChunk, int toChunk, SpareChunks spares) {
        int end = Math.min(toChunk, fromChunk + SpareChunks.MAX_CHUNKS);
        for (int number = fromChunk; number < end; number++) {
            if (!isShared(number)) {
                spares.offer(arrays()[number]);
            }
        }
    }

    /** Writes bytes at an offset, padding with zeros. */
    public void write(int offset, Bytes patch) {
        int end = offset + patch.length();
        if (end > length) {
            extend(end);
        }
        for (int at = offset; at < end; ) {
            int count = Math.min(end - at, CHUNK_BYTES - at % CHUNK_BYTES);
            patch.slice(at - offset, at - offset + count)
                    .copyTo(writableArray(at / CHUNK_BYTES), at % CHUNK_BYTES);
            at += count;
        }
    }

    /** Returns about how much a short write that ends at an offset would allocate. */
    public long writeCost(int end) {
        int last = Math.max(Math.min(end, length) - 1, 0) / CHUNK_BYTES;
        long capacity = (long) last * CHUNK_BYTES + arrays()[last].length;
        return end <= capacity && !isShared(last) ? 0 : Math.max(end - capacity, 0) + CHUNK_BYTES;
    }

    private void extend(int end) {
        int oldChunks = chunksFor(length);
        for (int number = length / CHUNK_BYTES; number < chunksFor(end); number++) {
            int needed = bytesIn(number, end);
            int used = number < oldChunks ? bytesIn(number, length) : 0;
            if (number < oldChunks && needed <= arrays()[number].length) {
                Arrays.fill(writableArray(number), used, needed, (byte) 0);
            } else {
                // Room in proportion to the length keeps a run of appends linear.
                byte[] chunk = new byte[Math.min(needed + end / 4, CHUNK_BYTES)];
                System.arraycopy(used == 0 ? VACANT : arrays()[number], 0, chunk, 0, used);
                setArray(number, chunk);
            }
        }
        length = end;
    }

    /** Returns the bytes from one offset up to another, or to the end of that chunk. */
    private Bytes piece(int from, int to) {
        int at = from % CHUNK_BYTES;
        return new Bytes(arrays()[from / CHUNK_BYTES], at, Math.min(to - from, CHUNK_BYTES - at));
    }

    private static int chunksFor(int length) {
        return Math.ceilDiv(length, CHUNK_BYTES);
    }

    private static int bytesIn(int number, int length) {
        return Math.min(length - number * CHUNK_BYTES, CHUNK_BYTES);
    }
}
