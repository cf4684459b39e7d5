package dev.olivine.persistence.rdb;

import dev.olivine.persistence.disk.UnreadableException;
import dev.olivine.storage.Bytes;

import java.io.IOException;

/**
 * Reads a ziplist, which Redis used before version 7: its size, the offset of its last element, its
 * count, the elements, and an end mark. Each element begins with the size of the one before.
 */
final class ZiplistReader extends PackedElementReader {

    private static final int LONG_PREVIOUS_SIZE = 0xFE;

    // The first byte of an element's encoding.
    private static final int STRING_14_BITS = 0x40;
    private static final int STRING_32_BITS = 0x80;
    private static final int INTEGER_16_BITS = 0xC0;
    private static final int INTEGER_32_BITS = 0xD0;
    private static final int INTEGER_64_BITS = 0xE0;
    private static final int INTEGER_24_BITS = 0xF0;
    private static final int ZERO = 0xF1;
    private static final int INTEGER_8_BITS = 0xFE;

    private final int announced;
    private int count;
    private int previousSize;

    ZiplistReader(RdbInput in) throws IOException {
        super(in, "ziplist");
        require(remaining() == signed(4));
        take(4);
        announced = (int) signed(2) & UNCOUNTED;
    }

    @Override
    boolean hasNext() throws UnreadableException {
        return hasMoreThan(count, announced);
    }

    @Override
    Bytes next() throws UnreadableException {
        int start = position();
        int size = unsignedByte();
        require(size != END && (size == LONG_PREVIOUS_SIZE ? signed(4) : size) == previousSize);
        Bytes element = content(unsignedByte());
        previousSize = position() - start;
        count++;
        return element;
    }

    private Bytes content(int first) throws UnreadableException {
        if (first < STRING_14_BITS) {
            return take(first);
        } else if (first < STRING_32_BITS) {
            return take((first - STRING_14_BITS) << 8 | unsignedByte());
        } else if (first < INTEGER_16_BITS) {
            return take(Integer.reverseBytes((int) signed(4)));
        }
        return digits(
                switch (first) {
                    case INTEGER_8_BITS -> signed(1);
                    case INTEGER_16_BITS -> signed(2);
                    case INTEGER_24_BITS -> signed(3);
                    case INTEGER_32_BITS -> signed(4);
                    case INTEGER_64_BITS -> signed(8);
                    default -> {
                        require(first >= ZERO && first != END);
                        yield first - ZERO;
                    }
                });
    }
}
