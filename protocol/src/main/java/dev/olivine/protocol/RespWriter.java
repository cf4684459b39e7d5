package dev.olivine.protocol;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Encodes replies into a growing buffer. Callers say what a value is (a map, a missing value), and
 * the writer picks its RESP2 or RESP3 form.
 *
 * <p>Writing never throws, because it happens in the middle of commands that must run to their end.
 * When the buffer cannot grow, the writer drops all that follows and reports {@link #overflowed}.
 */
public class RespWriter {
    private static final int INITIAL_BYTES = 256;
    private static final int KEPT_BYTES = 128 * 1024;
    private static final int MAX_BYTES = Integer.MAX_VALUE - 16;

    /**
     * The room that a reply has waited for is not set aside, and may be gone each time that the
     * command runs. So the repeats need a limit.
     */
    private static final int MAX_REPEATS = 64;

    private static final int MAX_HEADER_BYTES = Integers.MAX_LENGTH + 3;

    /** The header of a string whose length has one digit. */
    private static final int SHORT_HEADER_BYTES = 4;

    private static final long CRLF = '\r' | '\n' << 8;

    // A short line is written with one store. The bytes after its end are not yet in use.
    private static final VarHandle EIGHT_BYTES =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle FOUR_BYTES =
            MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle TWO_BYTES =
            MethodHandles.byteArrayViewVarHandle(short[].class, ByteOrder.LITTLE_ENDIAN);

    private final MemoryAllowance allowance;
    private byte[] buffer = new byte[INITIAL_BYTES];
    private int size;
    private int version = 2;
    private boolean overflowed;

    /**
     * What the allowance would have held had the buffer grown. That includes what the command held
     * only while it ran, such as values from disk, since it needs those again when it is repeated.
     */
    private long refusedTotalBytes;

    /** What is reserved for the buffer beyond its length. */
    private long earmarkedBytes;

    private long growths;
    private long shrinks;

    public RespWriter(MemoryAllowance allowance) {
        this.allowance = allowance;
    }

    /** Returns the protocol version, 2 or 3. */
    public final int version() {
        return version;
    }

    public final void useVersion(int version) {
        this.version = version;
    }

    public final void ok() {
        if (ensure(Long.BYTES)) {
            EIGHT_BYTES.set(buffer, size, '+' | 'O' << 8 | 'K' << 16 | CRLF << 24);
            size += 5;
        }
    }

    public final void status(String text) {
        line('+', text);
    }

    /** Writes an error. The text starts with its code, such as {@code ERR}. */
    public final void error(String text) {
        line('-', text);
    }

    public final void integer(long value) {
        header(':', value);
    }

    /** Writes a boolean as the integer 1 or 0, as Redis does in both protocol versions. */
    public final void flag(boolean value) {
        integer(value ? 1 : 0);
    }

    /** Writes RESP3's boolean, which in RESP2 is a {@link #flag}. */
    public final void bool(boolean value) {
        if (version == 3) {
            line('#', value ? "t" : "f");
        } else {
            flag(value);
        }
    }

    public final void bulk(String text) {
        bulk(text.getBytes(ISO_8859_1));
    }

    public final void bulk(byte[] bytes) {
        bulk(bytes, 0, bytes.length);
    }

    public final void bulk(byte[] bytes, int offset, int length) {
        blob('$', bytes, offset, length);
    }

    /**
     * Starts a bulk string whose bytes follow as {@link #encoded} pieces, and then {@link
     * #endBulk}.
     */
    public final void beginBulk(int length) {
        if (ensure((long) length + MAX_HEADER_BYTES + 2)) {
            putHeader('$', length);
        }
    }

    public final void endBulk() {
        if (ensure(2)) {
            endLine(size);
        }
    }

    /** Writes a number's digits as a bulk string. */
    public final void bulkDigits(long value) {
        if (ensure(2 * MAX_HEADER_BYTES)) {
            endBulkBefore(Integers.writeOver(value, buffer, size + SHORT_HEADER_BYTES));
        }
    }

    /** Makes room for so many more bytes now, or else has {@link #overflowed}. */
    public final void reserve(long bytes) {
        var _ = ensure(bytes);
    }

    /** Writes a score: a double in RESP3, and its text in RESP2. */
    public final void score(double value) {
        if (!ensure(MAX_HEADER_BYTES + Doubles.MAX_LENGTH + 2)) {
            return;
        }
        if (version == 3) {
            buffer[size] = ',';
            endLine(Doubles.write(value, buffer, size + 1));
        } else {
            endBulkBefore(Doubles.write(value, buffer, size + SHORT_HEADER_BYTES));
        }
    }

    /** Like {@link #score}, for a number with up to 17 decimal places. */
    public final void decimal(FixedPoint number) {
        byte[] text = new byte[FixedPoint.MAX_LENGTH];
        decimal(text, number.write(text, 0));
    }

    /** The same, for a number whose text begins an array. */
    public final void decimal(byte[] text, int length) {
        if (version == 2) {
            bulk(text, 0, length);
        } else if (ensure(length + 3L)) {
            buffer[size] = ',';
            System.arraycopy(text, 0, buffer, size + 1, length);
            endLine(size + 1 + length);
        }
    }

    /** Writes text that is meant to be shown as it is, such as INFO's. */
    public final void verbatim(String text) {
        int start = size;
        text(text);
        wrapInVerbatim(start);
    }

    /** Appends a piece of a text that {@link #wrapInVerbatim} will end. */
    public final void text(String piece) {
        byte[] bytes = piece.getBytes(ISO_8859_1);
        encoded(bytes, 0, bytes.length);
    }

    /** Makes one {@link #verbatim} reply of the text written since offset {@code start}. */
    public final void wrapInVerbatim(int start) {
        int end = size;
        String format = version == 3 ? "txt:" : "";
        header(version == 3 ? '=' : '$', (long) end - start + format.length());
        text(format);
        moveBack(end, start);
        endBulk();
    }

    /** Writes a null in place of a bulk string. */
    public final void nil() {
        absent('$');
    }

    /** Writes a null in place of an array. */
    public final void nilArray() {
        absent('*');
    }

    /** Starts an array; its elements follow. */
    public final void array(int count) {
        header('*', count);
    }

    /**
     * Inserts an array header before the {@code count} values written since offset {@code start}.
     */
    public final void wrapInArray(int start, int count) {
        int end = size;
        array(count);
        moveBack(end, start);
    }

    /** Starts one pair of an array of pairs, which RESP2 flattens. */
    public final void pair() {
        if (version == 3) {
            array(2);
        }
    }

    /** Returns the length to declare for an array of this many {@link #pair}s. */
    public final int lengthOfPairs(int pairs) {
        return version == 3 ? pairs : 2 * pairs;
    }

    /** Starts a set; its members follow. */
    public final void set(int count) {
        header(version == 3 ? '~' : '*', count);
    }

    /** Starts a map; its keys and values follow alternately. */
    public final void map(int pairs) {
        header(version == 3 ? '%' : '*', version == 3 ? pairs : 2L * pairs);
    }

    /** Starts a push message, such as a published message; its elements follow. */
    public final void push(int count) {
        header(version == 3 ? '>' : '*', count);
    }

    /** Appends bytes that are already RESP. */
    public final void encoded(byte[] bytes, int offset, int length) {
        if (ensure(length)) {
            System.arraycopy(bytes, offset, buffer, size, length);
            size += length;
        }
    }

    /**
     * Moves everything written since offset {@code from} to offset {@code to}, in front of the
     * bytes in between. This lets a count or a cursor that is known only at the end come first.
     */
    public final void moveBack(int from, int to) {
        byte[] moved = Arrays.copyOfRange(buffer, from, size);
        System.arraycopy(buffer, to, buffer, to + moved.length, from - to);
        System.arraycopy(moved, 0, buffer, to, moved.length);
    }

    /** Returns the internal array, whose first {@link #size} bytes are the output. */
    public final byte[] buffer() {
        return buffer;
    }

    public final int size() {
        return size;
    }

    /** Returns how often the buffer has grown. */
    public final long growths() {
        return growths;
    }

    /** Returns how often {@link #clear} has replaced the buffer with a small one. */
    public final long shrinks() {
        return shrinks;
    }

    /** Returns whether any output was dropped since the last {@link #truncate}. */
    public final boolean overflowed() {
        return overflowed;
    }

    /** Discards everything after the first {@code size} bytes, and clears {@link #overflowed}. */
    public final void truncate(int size) {
        this.size = size;
        overflowed = false;
    }

    /**
     * Discards a reply that {@linkplain #overflowed overflowed}, gives back its memory, and waits
     * until there is room to write it again. No shard may be locked.
     *
     * @param start the offset at which the reply began
     * @param repeats how often this reply has been repeated already
     * @return false if no room came, in which case the output is still overflowed
     */
    public final boolean awaitRoomToRepeat(int start, int repeats) {
        int kept = Math.max(start, INITIAL_BYTES);
        allowance.release(buffer.length - kept);
        buffer = Arrays.copyOf(buffer, kept);
        size = start;
        long wanted = refusedTotalBytes - allowance.heldBytes();
        overflowed =
                repeats == 0
                        ? !allowance.awaitRoom(0, wanted)
                        : repeats == MAX_REPEATS || !allowance.awaitMoreRoom(0, wanted);
        return !overflowed;
    }

    /** Takes over memory that is reserved already, to grow into before it asks for more. */
    public final void earmark(long reservedBytes) {
        earmarkedBytes += reservedBytes;
    }

    /** Gives back what is left of {@link #earmark}. */
    public final void releaseEarmarked() {
        if (earmarkedBytes > 0) {
            allowance.release(earmarkedBytes);
            earmarkedBytes = 0;
        }
    }

    /** Empties the buffer, and replaces it with a small one if it has grown too large to keep. */
    public final void clear() {
        if (buffer.length > KEPT_BYTES
                || (buffer.length > INITIAL_BYTES && !allowance.mayKeep(buffer.length))) {
            allowance.recycle(detach());
            shrinks++;
        }
        truncate(0);
    }

    /** Hands the buffer to the caller, releases it from the allowance, and starts an empty one. */
    public final byte[] detach() {
        byte[] detached = buffer;
        allowance.release(detached.length - INITIAL_BYTES);
        buffer = new byte[INITIAL_BYTES];
        truncate(0);
        return detached;
    }

    private void absent(char resp2Type) {
        if (version == 2) {
            header(resp2Type, -1);
        } else if (ensure(3)) {
            buffer[size] = '_';
            endLine(size + 1);
        }
    }

    private void blob(char type, byte[] bytes, int offset, int length) {
        if (ensure((long) length + MAX_HEADER_BYTES + 2)) {
            putHeader(type, length);
            System.arraycopy(bytes, offset, buffer, size, length);
            endLine(size + length);
        }
    }

    /**
     * Makes a string of a number's text. That was printed after room for the shortest header, since
     * its length was not known, and has fewer than 100 bytes.
     */
    private void endBulkBefore(int end) {
        int text = size + SHORT_HEADER_BYTES;
        int length = end - text;
        if (length < 10) {
            FOUR_BYTES.set(buffer, size, (int) ('$' | ('0' + length) << 8 | CRLF << 16));
            endLine(end);
        } else {
            System.arraycopy(buffer, text, buffer, text + 1, length);
            buffer[size] = '$';
            FOUR_BYTES.set(
                    buffer,
                    size + 1,
                    (int) (('0' + length / 10) | ('0' + length % 10) << 8 | CRLF << 16));
            endLine(end + 1);
        }
    }

    private void header(char type, long number) {
        if (ensure(MAX_HEADER_BYTES)) {
            putHeader(type, number);
        }
    }

    private void putHeader(char type, long number) {
        int at = size;
        if (number >= 0 && number < 10) {
            EIGHT_BYTES.set(buffer, at, type | ('0' + number) << 8 | CRLF << 16);
            size = at + 4;
        } else if (number >= 0 && number < 100) {
            int tens = (int) number / 10;
            long digits = ('0' + tens) | ('0' + number - 10L * tens) << 8;
            EIGHT_BYTES.set(buffer, at, type | digits << 8 | CRLF << 24);
            size = at + 5;
        } else {
            buffer[at] = (byte) type;
            endLine(Integers.writeOver(number, buffer, at + 1));
        }
    }

    private void line(char type, String text) {
        if (ensure(text.length() + 3L)) {
            int at = size;
            buffer[at++] = (byte) type;
            for (int i = 0; i < text.length(); i++) {
                char c = text.charAt(i);
                // The text may quote a client's words, which must not end the line early.
                buffer[at++] = (byte) (c == '\r' || c == '\n' ? ' ' : c > 0xFF ? '?' : c);
            }
            endLine(at);
        }
    }

    private void endLine(int at) {
        TWO_BYTES.set(buffer, at, (short) CRLF);
        size = at + 2;
    }

    private boolean ensure(long more) {
        return !overflowed && (more <= buffer.length - size || grow(size + more));
    }

    private boolean grow(long needed) {
        long capacity = Math.min(Math.max(needed, 2L * buffer.length), MAX_BYTES);
        if (needed <= MemoryAllowance.MAX_RECYCLED_BYTES && allowance.isPlentiful()) {
            capacity = 2 * Long.highestOneBit(needed - 1);
        }
        long more = capacity - buffer.length - earmarkedBytes;
        overflowed = needed > capacity || (more > 0 && !allowance.reserve(more));
        if (overflowed) {
            refusedTotalBytes = needed > capacity ? Long.MAX_VALUE : allowance.heldBytes() + more;
        } else {
            earmarkedBytes = Math.max(-more, 0);
            byte[] grown = allowance.newBuffer((int) capacity);
            System.arraycopy(buffer, 0, grown, 0, size);
            allowance.recycle(buffer);
            buffer = grown;
            growths++;
        }
        return !overflowed;
    }
}
