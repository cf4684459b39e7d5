package dev.olivine.persistence.disk;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;

/** A file open for writing. One thread may sync it while another writes. */
public interface DiskFile extends Closeable {
    /** Writes all of a range. After a failure, any part of it may be in the file. */
    void write(long position, byte[] bytes, int offset, int length) throws IOException;

    /** As the other {@code write}, for what remains in a buffer. */
    default void write(long position, ByteBuffer bytes) throws IOException {
        byte[] copy = new byte[bytes.remaining()];
        bytes.get(copy);
        write(position, copy, 0, copy.length);
    }

    void truncate(long size) throws IOException;

    void sync() throws IOException;
}
