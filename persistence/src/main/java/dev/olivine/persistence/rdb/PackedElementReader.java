package dev.olivine.persistence.rdb;

import dev.olivine.persistence.disk.UnreadableException;
import dev.olivine.protocol.Integers;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Element;

import java.io.IOException;

/**
 * Reads the elements that Redis or Valkey has packed into one string. Every step is checked against
 * the string's end, and an error gives the offset of that end.
 */
abstract sealed class PackedElementReader
        permits ListpackReader, ZiplistReader, ZipmapReader, IntsetReader {
    static final int END = 0xFF;

    /** What a two-byte count says of this many elements or more. */
    static final int UNCOUNTED = 0xFFFF;

    private final RdbInput in;
    private final String kind;
    private final Bytes bytes;
    private int at;

    /** Takes the next string of the input. */
    PackedElementReader(RdbInput in, String kind) throws IOException {
        this.in = in;
        this.kind = kind;
        this.bytes = in.string();
    }

    abstract boolean hasNext() throws UnreadableException;

    /** Returns the next element. An integer comes as its digits. */
    abstract Bytes next() throws UnreadableException;

    /** Shows the next element in a view. */
    void next(Element into) throws UnreadableException {
        Bytes string = next();
        into.set(string.array(), string.offset(), string.length());
    }

    long nextInteger() throws UnreadableException {
        Bytes digits = next();
        try {
            return Integers.parse(digits.array(), digits.offset(), digits.length());
        } catch (NumberFormatException e) {
            throw damaged();
        }
    }

    final UnreadableException damaged() {
        return in.unreadable(
                "the %s that ends there is damaged at its byte %d".formatted(kind, at));
    }

    final void require(boolean condition) throws UnreadableException {
        if (!condition) {
            throw damaged();
        }
    }

    final int position() {
        return at;
    }

    final int remaining() {
        return bytes.length() - at;
    }

    /** Returns whether the end mark comes next, which must then be the last byte. */
    final boolean isAtEndMark() throws UnreadableException {
        boolean isMark = peek() == END;
        require(!isMark || remaining() == 1);
        return isMark;
    }

    /**
     * Returns whether more than the elements read so far come. At the end, the header's count must
     * agree.
     */
    final boolean hasMoreThan(int count, int announced) throws UnreadableException {
        boolean more = !isAtEndMark();
        require(more || count == announced || announced == UNCOUNTED);
        return more;
    }

    final int peek() throws UnreadableException {
        require(remaining() > 0);
        return bytes.at(at);
    }

    final int unsignedByte() throws UnreadableException {
        int value = peek();
        at++;
        return value;
    }

    /** Reads a signed little-endian number. */
    final long signed(int width) throws UnreadableException {
        long value = 0;
        for (int i = 0; i < width; i++) {
            value = value >>> 8 | (long) unsignedByte() << 56;
        }
        return value >> (Long.SIZE - 8 * width);
    }

    final Bytes take(long length) throws UnreadableException {
        require(length >= 0 && length <= remaining());
        at += (int) length;
        return bytes.slice(at - (int) length, at);
    }

    static Bytes digits(long value) {
        return Bytes.of(Integers.toBytes(value));
    }
}
