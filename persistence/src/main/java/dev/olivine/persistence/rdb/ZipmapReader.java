package dev.olivine.persistence.rdb;

import dev.olivine.persistence.disk.UnreadableException;
import dev.olivine.storage.Bytes;

import java.io.IOException;

/**
 * Reads a zipmap, the small hash of Redis before 2.6: a count, fields and values in turn, and an
 * end mark. A value may have unused bytes after it.
 */
final class ZipmapReader extends PackedElementReader {
    private static final int LONG_LENGTH = 254;

    private boolean valueIsNext;

    ZipmapReader(RdbInput in) throws IOException {
        super(in, "zipmap");
        take(1);
    }

    @Override
    boolean hasNext() throws UnreadableException {
        return !isAtEndMark();
    }

    @Override
    Bytes next() throws UnreadableException {
        int first = unsignedByte();
        require(first != END);
        long length = first == LONG_LENGTH ? signed(4) : first;
        int unused = valueIsNext ? unsignedByte() : 0;
        Bytes element = take(length);
        take(unused);
        valueIsNext = !valueIsNext;
        return element;
    }
}
