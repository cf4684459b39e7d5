package dev.olivine.persistence.rdb;

import dev.olivine.persistence.disk.DataException;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;

/** The bytes of an RDB file, with their offset and running checksum. */
final class RdbInput {
    private final InputStream in;
    private final Path file;
    private final long size;
    private final byte[] buffer = new byte[64 * 1024];
    private int at;
    private int end;

    // Of the bytes before the buffer.
    private long passed;
    private long checksum;

    RdbInput(InputStream in, Path file, long size) {
        this.in = in;
        this.file = file;
        this.size = size;
    }

    long offset() {
        return passed + at;
    }

    long remaining() {
        return size - offset();
    }

    /** The checksum of all that has been read. */
    long checksum() {
        return Crc64.update(checksum, buffer, 0, at);
    }

    DataException unreadable(String cause) {
        return DataException.unreadable(file, offset(), cause);
    }

    int unsignedByte() throws IOException {
        if (at == end) {
            refill();
        }
        return buffer[at++] & 0xFF;
    }

    long bigEndian(int bytes) throws IOException {
        long value = 0;
        for (int i = 0; i < bytes; i++) {
            value = value << 8 | unsignedByte();
        }
        return value;
    }

    /** Reads a signed number. */
    long littleEndian(int bytes) throws IOException {
        return Long.reverseBytes(bigEndian(bytes)) >> (Long.SIZE - 8 * bytes);
    }

    byte[] bytes(int length) throws IOException {
        byte[] bytes = new byte[length];
        int done = 0;
        while (done < length) {
            if (at == end) {
                refill();
            }
            int count = Math.min(length - done, end - at);
            System.arraycopy(buffer, at, bytes, done, count);
            at += count;
            done += count;
        }
        return bytes;
    }

    private void refill() throws IOException {
        checksum = checksum();
        passed += end;
        at = 0;
        end = in.readNBytes(buffer, 0, buffer.length);
        if (end == 0) {
            throw unreadable("the file ends too early");
        }
    }
}
