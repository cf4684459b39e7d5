package dev.olivine.persistence.rdb;

import dev.olivine.protocol.Integers;
import dev.olivine.storage.Bytes;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Builds a listpack. {@link ListpackReader} describes the form. */
final class ListpackWriter {
    private static final int MAX_COPIED_BYTES = 64 * 1024;

    private byte[] elements = new byte[256];
    private int used;
    private int count;

    /**
     * The bytes before {@link #elements}. A long string is added here, so that it is not copied.
     */
    private final List<Bytes> parts = new ArrayList<>();

    private int bytesInParts;

    /** Returns the bytes that the elements so far take. */
    int size() {
        return bytesInParts + used;
    }

    /**
     * Adds a string, which must stand still until it is written. One that spells an integer is
     * stored as that, as Redis and Valkey do.
     */
    void add(Bytes string) {
        int length = string.length();
        if (length > 0
                && length <= Integers.MAX_LENGTH
                && (string.at(0) == '-' || Character.isDigit(string.at(0)))) {
            try {
                add(Integers.parse(string.array(), string.offset(), length));
                return;
            } catch (NumberFormatException _) {
                // It only began like one.
            }
        }
        int start = size();
        if (length < 1 << 6) {
            put(ListpackReader.STRING_6_BITS | length);
        } else if (length < 1 << 12) {
            element(ListpackReader.STRING_12_BITS | length >> 8, length, 1);
        } else {
            element(ListpackReader.STRING_32_BITS, length, 4);
        }
        if (length > MAX_COPIED_BYTES) {
            parts.add(Bytes.of(Arrays.copyOf(elements, used)));
            parts.add(string);
            bytesInParts = size() + length;
            used = 0;
        } else {
            ensureCapacity(length);
            System.arraycopy(string.array(), string.offset(), elements, used, length);
            used += length;
        }
        endElement(start);
    }

    void add(long value) {
        int start = size();
        int bits = Long.SIZE + 1 - Long.numberOfLeadingZeros(value < 0 ? ~value : value);
        if (value >= 0 && value < ListpackReader.STRING_6_BITS) {
            put((int) value);
        } else if (bits <= 13) {
            element(ListpackReader.INTEGER_13_BITS | ((int) (value >> 8) & 0x1F), value, 1);
        } else if (bits <= 16) {
            element(ListpackReader.INTEGER_16_BITS, value, 2);
        } else if (bits <= 24) {
            element(ListpackReader.INTEGER_24_BITS, value, 3);
        } else if (bits <= 32) {
            element(ListpackReader.INTEGER_32_BITS, value, 4);
        } else {
            element(ListpackReader.INTEGER_64_BITS, value, 8);
        }
        endElement(start);
    }

    /** Writes the listpack as one string, and is then empty again. */
    void writeTo(RdbOutput out) throws IOException {
        int size = ListpackReader.HEADER_BYTES + size() + 1;
        ByteBuffer header =
                ByteBuffer.allocate(ListpackReader.HEADER_BYTES).order(ByteOrder.LITTLE_ENDIAN);
        header.putInt(size).putShort((short) Math.min(count, ListpackReader.UNCOUNTED));
        out.length(size);
        out.bytes(Bytes.of(header.array()));
        for (Bytes part : parts) {
            out.bytes(part);
        }
        out.bytes(new Bytes(elements, 0, used));
        out.unsignedByte(PackedElementReader.END);
        used = 0;
        parts.clear();
        bytesInParts = 0;
        count = 0;
    }

    private void element(int first, long littleEndian, int width) {
        put(first);
        for (int i = 0; i < width; i++) {
            put((int) (littleEndian >> (8 * i)));
        }
    }

    private void endElement(int start) {
        int size = size() - start;
        int last = ListpackReader.trailerBytes(size) - 1;
        for (int i = last; i >= 0; i--) {
            put(((size >> (7 * i)) & 0x7F) | (i == last ? 0 : 0x80));
        }
        count++;
    }

    private void put(int value) {
        ensureCapacity(1);
        elements[used++] = (byte) value;
    }

    private void ensureCapacity(int bytes) {
        if (bytes > elements.length - used) {
            elements = Arrays.copyOf(elements, used + Math.max(bytes, used / 2));
        }
    }
}
