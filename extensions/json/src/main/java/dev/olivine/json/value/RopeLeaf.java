package dev.olivine.json.value;

import static dev.olivine.json.value.JsonEncoding.ARRAY;
import static dev.olivine.json.value.JsonEncoding.CONTAINER_HEADER_BYTES;
import static dev.olivine.json.value.JsonEncoding.LARGE;
import static dev.olivine.json.value.JsonEncoding.MAX_PACKED_BYTES;
import static dev.olivine.json.value.JsonEncoding.MAX_PACKED_ENTRIES;
import static dev.olivine.json.value.JsonEncoding.OBJECT;
import static dev.olivine.json.value.JsonEncoding.VACANT;
import static dev.olivine.json.value.JsonEncoding.valueEnd;
import static dev.olivine.json.value.JsonEncoding.valueStart;
import static dev.olivine.json.value.JsonEncoding.write;

import dev.olivine.storage.table.ArraySizes;

import java.util.Arrays;
import java.util.List;
import java.util.function.LongConsumer;

/**
 * Adjacent entries of a container in packed form. As a node of a rope it has its array to itself.
 * It also serves as a view of any number of entries, on their way into a container.
 */
final class RopeLeaf extends RopeNode {
    static final JsonValue[] NONE_LARGE = {};
    static final RopeLeaf NO_ENTRIES = new RopeLeaf(new byte[0], 0, 0, 0, false, NONE_LARGE);
    static final RopeLeaf VACANCY = new RopeLeaf(new byte[] {VACANT}, 0, 1, 1, true, NONE_LARGE);

    private static final int OBJECT_BYTES = 48;
    private static final int MAX_BYTES = MAX_PACKED_BYTES - CONTAINER_HEADER_BYTES;

    final byte[] data;
    final int start;
    final int end;

    /** Whether the entries are an object's. */
    final boolean named;

    /** What the {@link JsonEncoding#LARGE} tags stand for, in their order. */
    final JsonValue[] large;

    RopeLeaf(byte[] data, int start, int end, int count, boolean named, JsonValue[] large) {
        super(count, ownBytes(data, large) + bytesOf(large));
        this.data = data;
        this.start = start;
        this.end = end;
        this.named = named;
        this.large = large;
    }

    /** Returns whether the entries can be those of a packed container. */
    boolean isPackable() {
        return large.length == 0 && fitsOneLeaf();
    }

    /** Writes a container's header into the room before the entries, and returns the container. */
    PackedJson pack() {
        int header = start - CONTAINER_HEADER_BYTES;
        data[header] = named ? OBJECT : ARRAY;
        data[header + 1] = (byte) count;
        write(data, header + 2, end - start, Short.BYTES);
        return new PackedJson(data, header);
    }

    /**
     * Returns a copy in which some entries are replaced, with room before it to {@link #pack} it.
     */
    RopeLeaf spliced(int from, int to, RopeLeaf added, LongConsumer memory) {
        int gapStart = skip(start, from);
        int gapEnd = skip(gapStart, to - from);
        int addedAt = CONTAINER_HEADER_BYTES + gapStart - start;
        int restAt = addedAt + added.end - added.start;
        int length = restAt + end - gapEnd;
        memory.accept(OBJECT_BYTES + ArraySizes.heapBytesOfCopy(length));
        byte[] joined = new byte[length];
        System.arraycopy(data, start, joined, CONTAINER_HEADER_BYTES, gapStart - start);
        System.arraycopy(added.data, added.start, joined, addedAt, restAt - addedAt);
        System.arraycopy(data, gapEnd, joined, restAt, end - gapEnd);
        return new RopeLeaf(
                joined,
                CONTAINER_HEADER_BYTES,
                length,
                count - (to - from) + added.count,
                named,
                splicedLarge(gapStart, gapEnd, added.large, memory));
    }

    @Override
    void spliceInto(List<RopeNode> result, int from, int to, RopeLeaf added, LongConsumer memory) {
        RopeLeaf spliced = spliced(from, to, added, memory);
        if (spliced.count > 0 && spliced.fitsOneLeaf()) {
            result.add(spliced);
        } else {
            spliced.cutInto(result, memory);
        }
    }

    /**
     * Copies the entries into leaves of about one size. Filling each in turn would leave a leaf of
     * one entry behind after every insertion into a full one.
     */
    void cutInto(List<RopeNode> result, LongConsumer memory) {
        int leaves =
                Math.max(
                        Math.ceilDiv(end - start, MAX_BYTES),
                        Math.ceilDiv(count, MAX_PACKED_ENTRIES));
        int firstLarge = 0;
        for (int from = start; from < end; ) {
            int to = skip(from, 1);
            int entries = 1;
            while (to < end
                    && to - from < (end - start) / leaves
                    && entries < Math.ceilDiv(count, leaves)
                    && skip(to, 1) - from <= MAX_BYTES) {
                to = skip(to, 1);
                entries++;
            }
            int endLarge = firstLarge + countLarge(from, to);
            JsonValue[] its =
                    endLarge == firstLarge
                            ? NONE_LARGE
                            : Arrays.copyOfRange(large, firstLarge, endLarge);
            byte[] copy = Arrays.copyOfRange(data, from, to);
            memory.accept(ownBytes(copy, its));
            result.add(new RopeLeaf(copy, 0, copy.length, entries, named, its));
            firstLarge = endLarge;
            from = to;
        }
    }

    /** Returns the offset that lies so many entries after another. */
    int skip(int offset, int entries) {
        int at = offset;
        for (int i = 0; i < entries; i++) {
            at = valueEnd(data, valueStart(data, at, named));
        }
        return at;
    }

    private boolean fitsOneLeaf() {
        return count <= MAX_PACKED_ENTRIES && end - start <= MAX_BYTES;
    }

    private JsonValue[] splicedLarge(
            int gapStart, int gapEnd, JsonValue[] added, LongConsumer memory) {
        int before = countLarge(start, gapStart);
        int after = countLarge(gapEnd, end);
        int length = before + added.length + after;
        if (length == 0) {
            return NONE_LARGE;
        }
        memory.accept(bytesOfRow(length));
        JsonValue[] joined = Arrays.copyOf(large, length);
        System.arraycopy(added, 0, joined, before, added.length);
        System.arraycopy(large, large.length - after, joined, length - after, after);
        return joined;
    }

    private int countLarge(int from, int to) {
        int found = 0;
        for (int at = from; large.length > 0 && at < to; at = skip(at, 1)) {
            found += data[valueStart(data, at, named)] == LARGE ? 1 : 0;
        }
        return found;
    }

    private static long ownBytes(byte[] data, JsonValue[] large) {
        return OBJECT_BYTES
                + ArraySizes.heapBytesOfCopy(data.length)
                + (large.length == 0 ? 0 : bytesOfRow(large.length));
    }

    private static long bytesOf(JsonValue[] values) {
        long bytes = 0;
        for (JsonValue value : values) {
            bytes += value.heapBytes();
        }
        return bytes;
    }
}
