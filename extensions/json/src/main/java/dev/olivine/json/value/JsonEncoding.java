package dev.olivine.json.value;

import dev.olivine.storage.Bytes;

/**
 * The packed form of a value: a tag byte, and then what the tag calls for. Numbers are
 * little-endian.
 *
 * <p>A container's header is followed by its entries. An array's entry is a value, and an object's
 * is a string and a value. So a whole small document is one array of bytes, which is usually
 * shorter than its text.
 */
final class JsonEncoding {
    static final byte NULL = 0;
    static final byte FALSE = 1;
    static final byte TRUE = 2;

    /** In a {@link RopeLeaf}, stands for the next of its values that are too large to be packed. */
    static final byte LARGE = 3;

    /** In a {@link RopeLeaf}, the whole entry of a member that was removed. */
    static final byte VACANT = 4;

    /** Eight bytes follow. */
    static final byte DOUBLE = 5;

    /** Eight bytes follow, of an integer above {@code Long.MAX_VALUE}. */
    static final byte UNSIGNED = 6;

    /** The length follows in four bytes, and then the UTF-8. */
    static final byte LONG_STRING = 7;

    /** The number of entries follows in one byte, and their length in two. */
    static final byte ARRAY = 8;

    static final byte OBJECT = 9;

    /** The low bits of this tag say how many bytes of a signed integer follow. */
    static final byte INTEGER = 0x10;

    /** A count of decimal places follows, and then the digits as for {@link #INTEGER}. */
    static final byte DECIMAL = 0x20;

    /** The low bits of this tag say how many bytes of UTF-8 follow. */
    static final int SHORT_STRING = 0x80;

    static final int WIDTH_MASK = 0x0F;
    static final int MAX_SHORT_STRING_BYTES = 0x7F;
    static final int LONG_STRING_HEADER_BYTES = 5;
    static final int CONTAINER_HEADER_BYTES = 4;

    /** These two bound what a lookup scans and what an edit copies, at each level of a document. */
    static final int MAX_PACKED_BYTES = 1024;

    static final int MAX_PACKED_ENTRIES = 64;

    private JsonEncoding() {}

    /** Returns the offset after the value that begins at an offset. */
    static int valueEnd(byte[] data, int at) {
        int tag = data[at];
        if (tag < 0) {
            return at + 1 + (tag & MAX_SHORT_STRING_BYTES);
        } else if (tag >= INTEGER) {
            return at + (tag >= DECIMAL ? 2 : 1) + (tag & WIDTH_MASK);
        }
        return switch (tag) {
            case ARRAY, OBJECT ->
                    at + CONTAINER_HEADER_BYTES + (int) read(data, at + 2, Short.BYTES);
            case DOUBLE, UNSIGNED -> at + 1 + Long.BYTES;
            case LONG_STRING ->
                    at + LONG_STRING_HEADER_BYTES + (int) read(data, at + 1, Integer.BYTES);
            default -> at + 1;
        };
    }

    /** Returns the offset of the value of the entry that begins at an offset. */
    static int valueStart(byte[] data, int entry, boolean named) {
        return named && data[entry] != VACANT ? valueEnd(data, entry) : entry;
    }

    /** Returns the offset of the UTF-8 of the string that begins at an offset. */
    static int textStart(byte[] data, int at) {
        return at + (data[at] < 0 ? 1 : LONG_STRING_HEADER_BYTES);
    }

    static Bytes text(byte[] data, int at) {
        int start = textStart(data, at);
        return new Bytes(data, start, valueEnd(data, at) - start);
    }

    /** Writes a string's tag and length, and returns the offset for its UTF-8. */
    static int writeStringHeader(byte[] data, int at, int length) {
        if (length <= MAX_SHORT_STRING_BYTES) {
            data[at] = (byte) (SHORT_STRING | length);
            return at + 1;
        }
        data[at] = LONG_STRING;
        return write(data, at + 1, length, Integer.BYTES);
    }

    /** Reads a signed number of 0 to 8 bytes. */
    static long read(byte[] data, int at, int width) {
        long number = width == 0 ? 0 : data[at + width - 1];
        for (int i = width - 2; i >= 0; i--) {
            number = (number << Byte.SIZE) | (data[at + i] & 0xFF);
        }
        return number;
    }

    /** Writes a number's low bytes, and returns the offset after them. */
    static int write(byte[] data, int at, long number, int width) {
        for (int i = 0; i < width; i++) {
            data[at + i] = (byte) (number >> (Byte.SIZE * i));
        }
        return at + width;
    }

    /** Returns how many bytes a signed number needs. */
    static int widthOf(long number) {
        int bits = Long.SIZE - Long.numberOfLeadingZeros(number < 0 ? ~number : number);
        return number == 0 ? 0 : bits / Byte.SIZE + 1;
    }
}
