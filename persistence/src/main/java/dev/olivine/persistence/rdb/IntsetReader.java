package dev.olivine.persistence.rdb;

import dev.olivine.persistence.disk.UnreadableException;
import dev.olivine.storage.Bytes;

import java.io.IOException;

/** Reads a set of integers: their width, their count, and each in ascending order. */
final class IntsetReader extends PackedElementReader {
    private final int width;

    IntsetReader(RdbInput in) throws IOException {
        super(in, "intset");
        width = (int) signed(4);
        require((width == 2 || width == 4 || width == 8) && signed(4) * width == remaining());
    }

    @Override
    boolean hasNext() {
        return remaining() > 0;
    }

    @Override
    Bytes next() throws UnreadableException {
        return digits(signed(width));
    }
}
