package dev.olivine.lua.value;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import org.jspecify.annotations.Nullable;

import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;

/**
 * An immutable string of bytes. As Java text it is ISO-8859-1, so that any bytes survive.
 *
 * <p>Strings are not interned, and are hashed only once they are used as a key. Most strings of a
 * script only pass from one command to the next, and so cost one copy and nothing more.
 */
public final class LuaString extends HeapObject {
    /** The longest string. Any two of them together still fit in an int. */
    public static final int MAX_BYTES = (1 << 30) - 1;

    public static final LuaString EMPTY = of("");

    private static final LuaString[] ONE_BYTE =
            IntStream.range(0, 256)
                    .mapToObj(code -> of(Character.toString(code)))
                    .toArray(LuaString[]::new);

    private static final long OVERHEAD_BYTES = 40;

    /** Up to this length a string has Redis's hash, and so its place in a table's order. */
    private static final int MAX_ORDERED_BYTES = 256;

    private static final int COMPARED_BYTES_PER_STEP = 256;

    private final byte[] bytes;

    /** Zero until it is needed. */
    private int hash;

    private LuaString(byte[] bytes) {
        this.bytes = bytes;
    }

    /** Returns a constant. It is not charged, so a script must not be able to make many. */
    public static LuaString of(String text) {
        return new LuaString(text.getBytes(ISO_8859_1));
    }

    /**
     * Returns a short text for a script, such as an error's. It takes no census, and never fails.
     */
    public static LuaString message(Meter meter, String text) {
        meter.chargeLater(OVERHEAD_BYTES + text.length());
        return of(text);
    }

    public static LuaString copyOf(Meter meter, byte[] source, int from, int to) {
        if (to - from == 1) {
            return ONE_BYTE[source[from] & 0xFF];
        }
        meter.charge(OVERHEAD_BYTES + to - from);
        byte[] copy = new byte[to - from];
        System.arraycopy(source, from, copy, 0, copy.length);
        return new LuaString(copy);
    }

    /** Takes over a short array, which the caller must no longer change. */
    public static LuaString adopt(Meter meter, byte[] bytes) {
        meter.charge(OVERHEAD_BYTES + bytes.length);
        return new LuaString(bytes);
    }

    /** Returns a string of zeros, whose {@link #bytes} the caller fills before anyone sees it. */
    public static LuaString allocate(Meter meter, long length) {
        if (length > MAX_BYTES) {
            throw LuaError.outOfMemory();
        }
        meter.charge(OVERHEAD_BYTES + length);
        return new LuaString(new byte[(int) length]);
    }

    /** Returns the string's own array, which is exactly as long as the string. */
    public byte[] bytes() {
        return bytes;
    }

    public int length() {
        return bytes.length;
    }

    /** Returns the byte at an offset, from 0 to 255. Past the end it is 0, as in a C string. */
    public int at(int offset) {
        return offset < bytes.length ? bytes[offset] & 0xFF : 0;
    }

    /** Returns the bytes between two offsets. */
    public LuaString slice(int from, int to, Meter meter) {
        return to - from == bytes.length ? this : copyOf(meter, bytes, from, to);
    }

    /** Returns at most so many of the first bytes as text. */
    public String toString(int maxBytes) {
        return new String(bytes, 0, Math.min(bytes.length, maxBytes), ISO_8859_1);
    }

    /** Like {@link #equals}, but counts the work of comparing long strings. */
    @SuppressWarnings("ReferenceEquality")
    public boolean isEqual(LuaString other, Meter meter) {
        if (this == other) {
            return true;
        } else if (bytes.length != other.bytes.length) {
            return false;
        }
        meter.spend(bytes.length / COMPARED_BYTES_PER_STEP);
        return Arrays.equals(bytes, other.bytes);
    }

    /** Orders strings by their bytes, as the C locale does. */
    public int compare(LuaString other, Meter meter) {
        meter.spend(Math.min(bytes.length, other.bytes.length) / COMPARED_BYTES_PER_STEP);
        return Arrays.compareUnsigned(bytes, other.bytes);
    }

    @Override
    public LuaType type() {
        return LuaType.STRING;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof LuaString text && Arrays.equals(bytes, text.bytes);
    }

    @Override
    public int hashCode() {
        int known = hash;
        return known != 0 ? known : computeHash();
    }

    @Override
    public String toString() {
        return toString(bytes.length);
    }

    @Override
    protected long trace(Census census) {
        return OVERHEAD_BYTES + bytes.length;
    }

    private int computeHash() {
        int mixed = bytes.length;
        if (bytes.length > MAX_ORDERED_BYTES) {
            // Even before the JVM has compiled anything, this is too fast to need a poll.
            CRC32C checksum = new CRC32C();
            checksum.update(bytes);
            mixed = (int) checksum.getValue() | Integer.MIN_VALUE;
        } else {
            for (int i = bytes.length - 1; i >= 0; i--) {
                mixed ^= (mixed << 5) + (mixed >>> 2) + (bytes[i] & 0xFF);
            }
        }
        hash = mixed;
        return mixed;
    }
}
