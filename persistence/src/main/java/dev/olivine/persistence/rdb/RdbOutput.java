package dev.olivine.persistence.rdb;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.Element;

import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.io.OutputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Writes the numbers and strings of an RDB file or payload. Strings are stored as they are. */
final class RdbOutput {
    private static final VarHandle WORD =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private final @Nullable OutputStream out;
    private final byte[] buffer;
    private int held;
    private long checksum;
    private long emitted;

    /** Without a stream, the output is only measured unless all of it {@linkplain #whole fits}. */
    RdbOutput(@Nullable OutputStream out, int bufferBytes) {
        this.out = out;
        this.buffer = new byte[bufferBytes];
    }

    /** Returns how many bytes have been written. */
    long size() {
        return emitted + held;
    }

    /** Returns all that has been written, or null if the buffer could not hold it. */
    @Nullable Bytes whole() {
        return emitted == 0 ? new Bytes(buffer, 0, held) : null;
    }

    void unsignedByte(int value) throws IOException {
        put(value, 1);
    }

    /** Writes eight bytes. */
    void littleEndian(long value) throws IOException {
        put(value, Long.BYTES);
    }

    /** Writes eight bytes. */
    void bigEndian(long value) throws IOException {
        littleEndian(Long.reverseBytes(value));
    }

    /** Writes four bytes. */
    void littleEndianInt(int value) throws IOException {
        put(value, Integer.BYTES);
    }

    /** Writes an unsigned number of up to 64 bits, in the encoding of lengths. */
    void length(long length) throws IOException {
        if (length >>> 6 == 0) {
            put(length, 1);
        } else if (length >>> 14 == 0) {
            put(Short.reverseBytes((short) (RdbFormat.LENGTH_14_BITS << 8 | length)), Short.BYTES);
        } else if (length >>> 32 == 0) {
            unsignedByte(RdbFormat.LENGTH_32_BITS);
            littleEndianInt(Integer.reverseBytes((int) length));
        } else {
            unsignedByte(RdbFormat.LENGTH_64_BITS);
            bigEndian(length);
        }
    }

    void string(Bytes bytes) throws IOException {
        length(bytes.length());
        bytes(bytes);
    }

    /**
     * Writes an element that is stored as an integer in that form, if the format has one for it.
     */
    void string(Element element) throws IOException {
        long integer = element.integer();
        if (element.hasBytes() || integer != (int) integer) {
            string(element.bytes());
        } else if (integer == (byte) integer) {
            unsignedByte(RdbFormat.INTEGER_8_BITS);
            unsignedByte((int) integer);
        } else if (integer == (short) integer) {
            unsignedByte(RdbFormat.INTEGER_16_BITS);
            unsignedByte((int) integer);
            unsignedByte((int) integer >> Byte.SIZE);
        } else {
            unsignedByte(RdbFormat.INTEGER_32_BITS);
            littleEndianInt((int) integer);
        }
    }

    void bytes(Bytes bytes) throws IOException {
        if (bytes.length() > buffer.length - held) {
            flush();
        }
        if (bytes.length() > buffer.length) {
            emit(bytes.array(), bytes.offset(), bytes.length());
        } else {
            bytes.copyTo(buffer, held);
            held += bytes.length();
        }
    }

    /** Ends with the checksum of all before it. */
    void finish() throws IOException {
        littleEndian(Crc64.update(checksum, buffer, 0, held));
        if (out != null) {
            flush();
        }
    }

    /** Writes the lowest bytes of a number, lowest first. */
    private void put(long number, int bytes) throws IOException {
        if (buffer.length - held < Long.BYTES) {
            flush();
        }
        WORD.set(buffer, held, number);
        held += bytes;
    }

    private void flush() throws IOException {
        emit(buffer, 0, held);
        held = 0;
    }

    private void emit(byte[] bytes, int offset, int length) throws IOException {
        emitted += length;
        if (out != null) {
            checksum = Crc64.update(checksum, bytes, offset, length);
            out.write(bytes, offset, length);
        }
    }
}
