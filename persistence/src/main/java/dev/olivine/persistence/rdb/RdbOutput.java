package dev.olivine.persistence.rdb;

import dev.olivine.storage.Bytes;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;

/** Writes the numbers and strings of an RDB file or payload. Strings are stored as they are. */
final class RdbOutput {
    private final OutputStream out;
    private final ByteBuffer buffer;
    private long checksum;
    private long emitted;

    RdbOutput(OutputStream out, int bufferBytes) {
        this.out = out;
        this.buffer = ByteBuffer.allocate(bufferBytes);
    }

    /** Returns how many bytes have been written. */
    long size() {
        return emitted + buffer.position();
    }

    void unsignedByte(int value) throws IOException {
        bufferWithSpace().put((byte) value);
    }

    /** Writes eight bytes. */
    void littleEndian(long value) throws IOException {
        bigEndian(Long.reverseBytes(value));
    }

    /** Writes eight bytes. */
    void bigEndian(long value) throws IOException {
        bufferWithSpace().putLong(value);
    }

    /** Writes four bytes. */
    void littleEndianInt(int value) throws IOException {
        bufferWithSpace().putInt(Integer.reverseBytes(value));
    }

    /** Writes an unsigned number of up to 64 bits, in the encoding of lengths. */
    void length(long length) throws IOException {
        if (length >>> 6 == 0) {
            bufferWithSpace().put((byte) length);
        } else if (length >>> 14 == 0) {
            bufferWithSpace().putShort((short) (RdbFormat.LENGTH_14_BITS << 8 | length));
        } else if (length >>> 32 == 0) {
            bufferWithSpace().put((byte) RdbFormat.LENGTH_32_BITS).putInt((int) length);
        } else {
            bufferWithSpace().put((byte) RdbFormat.LENGTH_64_BITS).putLong(length);
        }
    }

    void string(Bytes bytes) throws IOException {
        length(bytes.length());
        bytes(bytes);
    }

    void bytes(Bytes bytes) throws IOException {
        if (bytes.length() > buffer.remaining()) {
            flush();
        }
        if (bytes.length() > buffer.remaining()) {
            emit(bytes.array(), bytes.offset(), bytes.length());
        } else {
            buffer.put(bytes.array(), bytes.offset(), bytes.length());
        }
    }

    /** Ends with the checksum of all before it. */
    void finish() throws IOException {
        flush();
        littleEndian(checksum);
        flush();
    }

    /** Returns the buffer, with room for any number. */
    private ByteBuffer bufferWithSpace() throws IOException {
        if (buffer.remaining() <= Long.BYTES) {
            flush();
        }
        return buffer;
    }

    @SuppressWarnings("ByteBufferBackingArray") // Allocated above, so its array starts at 0.
    private void flush() throws IOException {
        emit(buffer.array(), 0, buffer.position());
        buffer.clear();
    }

    private void emit(byte[] bytes, int offset, int length) throws IOException {
        checksum = Crc64.update(checksum, bytes, offset, length);
        emitted += length;
        out.write(bytes, offset, length);
    }
}
