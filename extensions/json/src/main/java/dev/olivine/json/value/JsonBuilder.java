package dev.olivine.json.value;

import static dev.olivine.json.value.JsonEncoding.CONTAINER_HEADER_BYTES;
import static dev.olivine.json.value.JsonEncoding.DECIMAL;
import static dev.olivine.json.value.JsonEncoding.DOUBLE;
import static dev.olivine.json.value.JsonEncoding.FALSE;
import static dev.olivine.json.value.JsonEncoding.INTEGER;
import static dev.olivine.json.value.JsonEncoding.LARGE;
import static dev.olivine.json.value.JsonEncoding.LONG_STRING_HEADER_BYTES;
import static dev.olivine.json.value.JsonEncoding.MAX_PACKED_BYTES;
import static dev.olivine.json.value.JsonEncoding.NULL;
import static dev.olivine.json.value.JsonEncoding.TRUE;
import static dev.olivine.json.value.JsonEncoding.UNSIGNED;
import static dev.olivine.json.value.JsonEncoding.text;
import static dev.olivine.json.value.JsonEncoding.widthOf;
import static dev.olivine.json.value.JsonEncoding.write;
import static dev.olivine.json.value.JsonEncoding.writeStringHeader;

import dev.olivine.storage.Bytes;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.LongConsumer;

/**
 * Makes one value from its parts, given in the order of its text. All is packed into one buffer. A
 * container that turns out too large is moved to a rope when it ends, and leaves one tag behind.
 */
public final class JsonBuilder {
    /** Stands in for a memory budget, where what is allocated is known to be small. */
    public static final LongConsumer UNMETERED = bytes -> {};

    /** The most decimal places of a number that is kept as its digits. */
    public static final int MAX_PLACES = 22;

    private static final int MAX_NUMBER_BYTES = 2 + Long.BYTES;
    private static final int BYTES_PER_MAPPED_MEMBER = 96;

    private final LongConsumer memory;
    private byte[] buffer;
    private int size;
    private JsonValue[] large = RopeLeaf.NONE_LARGE;
    private int largeCount;

    public JsonBuilder() {
        this(0, UNMETERED);
    }

    /** Takes a guess at the packed size, and what to tell of each allocation. That may throw. */
    public JsonBuilder(int expectedBytes, LongConsumer memory) {
        memory.accept(expectedBytes);
        this.memory = memory;
        this.buffer = new byte[expectedBytes + MAX_NUMBER_BYTES];
    }

    public JsonBuilder nullValue() {
        return add(NULL, 0, 0);
    }

    public JsonBuilder bool(boolean value) {
        return add(value ? TRUE : FALSE, 0, 0);
    }

    public JsonBuilder integer(long value) {
        return add(INTEGER | widthOf(value), value, widthOf(value));
    }

    public JsonBuilder unsigned(long bits) {
        return bits >= 0 ? integer(bits) : add(UNSIGNED, bits, Long.BYTES);
    }

    /** Adds a finite number. */
    public JsonBuilder number(double value) {
        return add(DOUBLE, Double.doubleToRawLongBits(value), Long.BYTES);
    }

    /**
     * Adds a number as up to fifteen digits, of which up to {@link #MAX_PLACES} follow the point.
     */
    public JsonBuilder decimal(long digits, int places) {
        return add(DECIMAL | widthOf(digits), (digits << Byte.SIZE) | places, 1 + widthOf(digits));
    }

    /** Adds a string, which must be valid UTF-8. */
    public JsonBuilder string(Bytes text) {
        if (text.length() <= MAX_PACKED_BYTES - LONG_STRING_HEADER_BYTES) {
            return name(text);
        }
        memory.accept(text.length());
        byte[] own = new byte[LONG_STRING_HEADER_BYTES + text.length()];
        text.copyTo(own, writeStringHeader(own, 0, text.length()));
        return addLarge(new PackedJson(own, 0));
    }

    /** Begins an object's member. Its value comes next. */
    public JsonBuilder name(Bytes text) {
        ensure(LONG_STRING_HEADER_BYTES + text.length());
        size = writeStringHeader(buffer, size, text.length());
        text.copyTo(buffer, size);
        size += text.length();
        return this;
    }

    public JsonBuilder value(JsonValue value) {
        if (!(value instanceof PackedJson packed && packed.isSmall())) {
            return addLarge(value);
        }
        int length = packed.length();
        ensure(length);
        System.arraycopy(packed.data, packed.start, buffer, size, length);
        size += length;
        return this;
    }

    /** Begins a container, and returns the mark to {@link #end} it with. */
    public long begin() {
        ensure(CONTAINER_HEADER_BYTES);
        size += CONTAINER_HEADER_BYTES;
        return ((long) largeCount << Integer.SIZE) | size;
    }

    /**
     * Ends a container of so many entries. A repeated name keeps its first place and last value.
     */
    public JsonBuilder end(long mark, JsonKind kind, int count) {
        RopeLeaf entries = entriesSince(mark, kind, count);
        if (entries.named && repeatsName(entries)) {
            entries = entriesSince(mark, kind, dropRepeats(mark, entries));
        }
        if (entries.isPackable()) {
            entries.pack();
            return this;
        }
        LargeContainer container = LargeContainer.of(entries, memory);
        rewind(mark);
        size -= CONTAINER_HEADER_BYTES;
        return addLarge(container);
    }

    /** Returns the one value that has been added. */
    public JsonValue build() {
        return buffer[0] == LARGE ? large[0] : new PackedJson(buffer, 0);
    }

    /** Returns a view of what has been added since a mark, or since the start for the mark 0. */
    RopeLeaf entriesSince(long mark, JsonKind kind, int count) {
        int firstLarge = (int) (mark >>> Integer.SIZE);
        return new RopeLeaf(
                buffer,
                (int) mark,
                size,
                count,
                kind == JsonKind.OBJECT,
                firstLarge == largeCount
                        ? RopeLeaf.NONE_LARGE
                        : Arrays.copyOfRange(large, firstLarge, largeCount));
    }

    private boolean repeatsName(RopeLeaf members) {
        if (members.count < 2) {
            return false;
        }
        int mask = MemberIndex.capacityFor(members.count) - 1;
        memory.accept(RopeNode.bytesOfRow(mask + 1));
        int[] offsets = new int[mask + 1];
        for (int at = members.start; at < members.end; at = members.skip(at, 1)) {
            Bytes name = text(buffer, at);
            int slot = (int) MemberIndex.hash(name) & mask;
            for (; offsets[slot] != 0; slot = (slot + 1) & mask) {
                if (name.equals(text(buffer, offsets[slot]))) {
                    return true;
                }
            }
            offsets[slot] = at;
        }
        return false;
    }

    /** Writes an object's members again, each once, and returns how many there are. */
    private int dropRepeats(long mark, RopeLeaf members) {
        memory.accept((long) BYTES_PER_MAPPED_MEMBER * members.count);
        Map<Bytes, JsonValue> distinct = new LinkedHashMap<>();
        RopeLeaf copy = members.spliced(0, 0, RopeLeaf.NO_ENTRIES, memory);
        for (JsonCursor member = new JsonCursor(copy, true); member.next(); ) {
            distinct.put(member.name(), member.value());
        }
        rewind(mark);
        distinct.forEach((name, value) -> name(name).value(value));
        return distinct.size();
    }

    private void rewind(long mark) {
        size = (int) mark;
        largeCount = (int) (mark >>> Integer.SIZE);
    }

    private JsonBuilder add(int tag, long number, int width) {
        ensure(1 + width);
        buffer[size] = (byte) tag;
        size = write(buffer, size + 1, number, width);
        return this;
    }

    private JsonBuilder addLarge(JsonValue value) {
        if (largeCount == large.length) {
            large = Arrays.copyOf(large, 2 * largeCount + 1);
        }
        large[largeCount++] = value;
        return add(LARGE, 0, 0);
    }

    private void ensure(int more) {
        if (more > buffer.length - size) {
            long capacity = Math.max((long) size + more, buffer.length + buffer.length / 2L);
            if (capacity > Integer.MAX_VALUE / 2) {
                throw JsonDocument.tooLarge();
            }
            memory.accept(capacity);
            buffer = Arrays.copyOf(buffer, (int) capacity);
        }
    }
}
