package dev.olivine.persistence.disk;

import java.io.Closeable;
import java.io.IOException;

/** A file open for reading by many threads. It stays readable if it is renamed or deleted. */
public interface ReadableFile extends Closeable {
    /** Fills an array from a position, or throws. */
    void read(long position, byte[] bytes) throws IOException;
}
