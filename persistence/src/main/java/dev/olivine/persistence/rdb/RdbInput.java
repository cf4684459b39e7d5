package dev.olivine.persistence.rdb;

import com.ning.compress.lzf.LZFException;
import com.ning.compress.lzf.impl.VanillaChunkDecoder;

import dev.olivine.persistence.disk.UnreadableException;
import dev.olivine.protocol.Integers;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Element;
import dev.olivine.storage.keyspace.Keyspace;

import org.jspecify.annotations.Nullable;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * The numbers and strings of an RDB file or payload, with their offset and running checksum.
 *
 * <p>An announced length is never taken on trust. It is held against the bytes that remain, or, if
 * their number is unknown, memory is taken only as they arrive.
 */
final class RdbInput {
    /** Is told a string's length before it is allocated, and throws to prevent that. */
    interface Budget {
        void expect(long bytes) throws IOException;
    }

    static final long UNKNOWN_SIZE = Long.MAX_VALUE;

    private static final int BUFFER_BYTES = 64 * 1024;

    private static final VarHandle WORD =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    /** LZF's longest reference takes three bytes and stands for 264. */
    private static final int MAX_EXPANSION = 88;

    /** Null if the buffer holds everything. */
    private final @Nullable InputStream in;

    private final String source;
    private final long size;
    private final Budget budget;

    /**
     * A refill takes another buffer, because the strings that were read may be views of the old
     * one.
     */
    private byte[] buffer;

    // The buffer before this one, while its strings are in use and once they no longer are.
    private byte @Nullable [] previous;
    private byte @Nullable [] spare;

    private int at;
    private int end;

    // The count and the checksum of the bytes before the buffer.
    private long passed;
    private long checksum;

    private long verbatimOffset;
    private long owedBytes;

    RdbInput(InputStream in, String source, long size, Budget budget) {
        this.in = in;
        this.source = source;
        this.size = size;
        this.budget = budget;
        this.buffer = new byte[0];
    }

    /** Reads bytes in place. */
    RdbInput(Bytes bytes, String source, Budget budget) {
        this.in = null;
        this.source = source;
        this.size = bytes.length();
        this.budget = budget;
        this.buffer = bytes.array();
        this.at = bytes.offset();
        this.end = at + bytes.length();
        this.passed = -at;
    }

    long offset() {
        return passed + at;
    }

    long remaining() {
        return size - offset();
    }

    /** Returns the checksum of all that has been read from a stream. */
    long checksum() {
        return Crc64.update(checksum, buffer, 0, at);
    }

    /** Returns the bytes that were taken from the stream but not yet read. */
    InputStream readAhead() {
        return new ByteArrayInputStream(buffer, at, end - at);
    }

    UnreadableException unreadable(String cause) {
        return new UnreadableException(source, offset(), cause);
    }

    UnreadableException unsupported(String what) {
        return unreadable("it holds " + what + ", which Olivine does not support");
    }

    /** Tells the budget of memory that is about to be taken for what has been read. */
    void expect(long bytes) throws IOException {
        budget.expect(bytes);
    }

    int unsignedByte() throws IOException {
        if (at == end) {
            refill();
        }
        return buffer[at++] & 0xFF;
    }

    long bigEndian(int bytes) throws IOException {
        if (end - at >= Long.BYTES) {
            long word = (long) WORD.get(buffer, at);
            at += bytes;
            return word >>> (Long.SIZE - Byte.SIZE * bytes);
        }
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

    /** Reads an unsigned number of up to 64 bits, in the encoding of lengths. */
    long length() throws IOException {
        return length(unsignedByte());
    }

    /** Reads a string in any of its encodings. Copy it to keep it: it may be part of a buffer. */
    Bytes string() throws IOException {
        return startOfString(Long.MAX_VALUE);
    }

    /** As {@link #string}, into a view. One that is stored as an integer is not printed. */
    void string(Element into) throws IOException {
        int length = shortLength();
        if (length >= 0) {
            into.set(buffer, at - length, length);
            return;
        }
        int first = unsignedByte();
        if (isInteger(first)) {
            into.set(integer(first));
        } else {
            Bytes string = startOfString(first, Long.MAX_VALUE);
            into.set(string.array(), string.offset(), string.length());
        }
    }

    /**
     * As {@link #string}, but of one that is stored as it is, only so many bytes. The caller then
     * reads the {@link #restOfString}.
     */
    Bytes startOfString(long maxBytes) throws IOException {
        int length = shortLength();
        if (length >= 0) {
            verbatimOffset = offset() - length;
            return new Bytes(buffer, at - length, length);
        }
        return startOfString(unsignedByte(), maxBytes);
    }

    /** Reads up to so many more bytes of the latest string, or returns null at its end. */
    @Nullable Bytes restOfString(long maxBytes) throws IOException {
        long count = Math.min(owedBytes, maxBytes);
        owedBytes -= count;
        return count == 0 ? null : bytes(count);
    }

    /** Says that no string which was read so far is in use, so that its buffer can be again. */
    void releaseStrings() {
        if (previous != null) {
            spare = previous;
            previous = null;
        }
    }

    /**
     * Returns the offset of the last string's bytes, or {@link ValueSink#NO_OFFSET} if it was
     * encoded.
     */
    long verbatimOffset() {
        return verbatimOffset;
    }

    Bytes bytes(long count) throws IOException {
        requireRemaining(count);
        int length = (int) count;
        if (length <= end - at) {
            if (in != null) {
                budget.expect(length);
            }
            at += length;
            return new Bytes(buffer, at - length, length);
        }
        byte[] bytes = allocate(size == UNKNOWN_SIZE ? Math.min(length, BUFFER_BYTES) : length);
        for (int done = 0; done < length; ) {
            if (at == end) {
                refill();
            }
            if (done == bytes.length) {
                byte[] larger = allocate((int) Math.min(2L * done, length));
                System.arraycopy(bytes, 0, larger, 0, done);
                bytes = larger;
            }
            int step = Math.min(bytes.length - done, end - at);
            System.arraycopy(buffer, at, bytes, done, step);
            at += step;
            done += step;
        }
        return Bytes.of(bytes);
    }

    /**
     * Passes a plain string of under 16 KB that lies wholly in the buffer, and returns its length.
     * Before any other it stays, and returns -1.
     */
    private int shortLength() {
        if (end - at < 2) {
            return -1;
        }
        int length = buffer[at];
        int start = at + 1;
        if (length >= RdbFormat.LENGTH_14_BITS) {
            length = (length - RdbFormat.LENGTH_14_BITS) << 8 | (buffer[start++] & 0xFF);
        }
        if (length < 0 || length > end - start) {
            return -1;
        }
        at = start + length;
        return length;
    }

    private Bytes startOfString(int first, long maxBytes) throws IOException {
        verbatimOffset = ValueSink.NO_OFFSET;
        if (isInteger(first)) {
            return Bytes.of(Integers.toBytes(integer(first)));
        } else if (first == RdbFormat.COMPRESSED) {
            return compressedString();
        }
        long length = length(first);
        verbatimOffset = offset();
        requireRemaining(length);
        owedBytes = Math.max(length - maxBytes, 0);
        return bytes(length - owedBytes);
    }

    private static boolean isInteger(int first) {
        return first >= RdbFormat.INTEGER_8_BITS && first <= RdbFormat.INTEGER_32_BITS;
    }

    private long integer(int first) throws IOException {
        return littleEndian(1 << (first - RdbFormat.INTEGER_8_BITS));
    }

    private void requireRemaining(long count) throws UnreadableException {
        if (count < 0 || count > Math.min(remaining(), Keyspace.MAX_ENTRY_BYTES)) {
            throw unreadable("a string runs past the end");
        }
    }

    private Bytes compressedString() throws IOException {
        long packedLength = length();
        long length = length();
        Bytes packed = bytes(packedLength);
        if (length < 1
                || length > Math.min(packedLength * MAX_EXPANSION, Keyspace.MAX_ENTRY_BYTES)) {
            throw unreadable("a compressed string has an impossible length");
        }
        byte[] plain = allocate((int) length);
        try {
            int from = packed.offset();
            // The factory would load the decoder that uses Unsafe, and the JVM warns of that.
            new VanillaChunkDecoder()
                    .decodeChunk(
                            packed.array(), from, from + packed.length(), plain, 0, plain.length);
        } catch (LZFException | IndexOutOfBoundsException e) {
            throw unreadable("a compressed string is damaged");
        }
        return Bytes.of(plain);
    }

    private byte[] allocate(int length) throws IOException {
        budget.expect(length);
        return new byte[length];
    }

    private long length(int first) throws IOException {
        if (first < RdbFormat.LENGTH_14_BITS) {
            return first;
        } else if (first < RdbFormat.LENGTH_32_BITS) {
            return (long) (first - RdbFormat.LENGTH_14_BITS) << 8 | unsignedByte();
        } else if (first <= RdbFormat.LENGTH_64_BITS) {
            return bigEndian(first == RdbFormat.LENGTH_32_BITS ? 4 : 8);
        }
        throw unreadable("a length is malformed");
    }

    private void refill() throws IOException {
        if (in != null && remaining() > 0) {
            budget.expect(0); // Short strings are not announced, but they add up.
            checksum = checksum();
            passed += end;
            at = 0;
            int length = (int) Math.min(BUFFER_BYTES, remaining());
            previous = buffer;
            buffer = spare != null && spare.length == length ? spare : new byte[length];
            spare = null;
            end = Math.max(in.read(buffer), 0);
        }
        if (at == end) {
            throw unreadable("it ends too early");
        }
    }
}
