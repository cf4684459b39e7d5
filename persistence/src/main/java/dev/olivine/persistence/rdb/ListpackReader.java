package dev.olivine.persistence.rdb;

import dev.olivine.persistence.disk.UnreadableException;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Element;

import org.jspecify.annotations.Nullable;

import java.io.IOException;

/**
 * Reads a listpack: its size in four bytes, its count in two, the elements, and an end mark. Each
 * element is followed by its own size, for readers that go backwards.
 */
final class ListpackReader extends PackedElementReader {
    static final int HEADER_BYTES = 6;

    // The first byte of an element. Below them all, it is itself a small integer.
    static final int STRING_6_BITS = 0x80;
    static final int INTEGER_13_BITS = 0xC0;
    static final int STRING_12_BITS = 0xE0;
    static final int STRING_32_BITS = 0xF0;
    static final int INTEGER_16_BITS = 0xF1;
    static final int INTEGER_24_BITS = 0xF2;
    static final int INTEGER_32_BITS = 0xF3;
    static final int INTEGER_64_BITS = 0xF4;

    private final int announced;
    private int count;
    private long integer;

    /** Takes the next string of the input. */
    ListpackReader(RdbInput in) throws IOException {
        super(in, "listpack");
        require(remaining() == signed(4));
        announced = (int) signed(2) & UNCOUNTED;
    }

    /**
     * Returns the bytes that the size after an element takes. The bounds are those of Redis and
     * Valkey.
     */
    static int trailerBytes(int size) {
        return size < 1 << 7
                ? 1
                : size < (1 << 14) - 1
                        ? 2
                        : size < (1 << 21) - 1 ? 3 : size < (1 << 28) - 1 ? 4 : 5;
    }

    @Override
    boolean hasNext() throws UnreadableException {
        return hasMoreThan(count, announced);
    }

    @Override
    Bytes next() throws UnreadableException {
        Bytes string = element();
        return string == null ? digits(integer) : string;
    }

    @Override
    void next(Element into) throws UnreadableException {
        Bytes string = element();
        if (string == null) {
            into.set(integer);
        } else {
            into.set(string.array(), string.offset(), string.length());
        }
    }

    @Override
    long nextInteger() throws UnreadableException {
        require(element() == null);
        return integer;
    }

    /** Returns a string, or null for an {@link #integer}. */
    private @Nullable Bytes element() throws UnreadableException {
        int start = position();
        int first = unsignedByte();
        Bytes string = null;
        if (first < STRING_6_BITS) {
            integer = first;
        } else if (first < INTEGER_13_BITS) {
            string = take(first - STRING_6_BITS);
        } else if (first < STRING_12_BITS) {
            integer = (long) (first << 8 | unsignedByte()) << 51 >> 51;
        } else if (first < STRING_32_BITS) {
            string = take((first - STRING_12_BITS) << 8 | unsignedByte());
        } else if (first == STRING_32_BITS) {
            string = take(signed(4));
        } else {
            require(first <= INTEGER_64_BITS);
            integer = signed(first == INTEGER_64_BITS ? 8 : first - INTEGER_16_BITS + 2);
        }
        int size = position() - start;
        // At the bounds a writer may or may not have spent a byte on a leading zero.
        long trailer = 0;
        while (trailer < size) {
            trailer = trailer << 7 | (unsignedByte() & 0x7F);
        }
        require(trailer == size);
        count++;
        return string;
    }
}
