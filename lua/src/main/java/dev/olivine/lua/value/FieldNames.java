package dev.olivine.lua.value;

import org.jspecify.annotations.Nullable;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * Remembers the short keys that a decoder has met. Documents mostly repeat a few, and a key that is
 * used again needs no copy and no hash, and is where a {@link FieldLookup} saw it last. That takes
 * at most about 20 KB, which no script pays for.
 */
final class FieldNames {
    private static final int SLOT_BITS = 8;
    private static final int MAX_BYTES = 2 * Long.BYTES;
    private static final long SPREAD = 0x9E3779B97F4A7C15L;
    private static final VarHandle WORDS =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private final @Nullable LuaString[] names = new LuaString[1 << SLOT_BITS];

    /** The bytes of each name as two words, filled up with zeros. */
    private final long[] words = new long[2 << SLOT_BITS];

    /** Returns the bytes between two offsets as a string. */
    LuaString of(byte[] source, int from, int to, Meter meter) {
        int length = to - from;
        if (length > MAX_BYTES || from > source.length - MAX_BYTES) {
            return LuaString.copyOf(meter, source, from, to);
        }
        long low = word(source, from, length);
        long high = length > Long.BYTES ? word(source, from + Long.BYTES, length - Long.BYTES) : 0;
        int slot = (int) (((low * SPREAD + high) * SPREAD) >>> (Long.SIZE - SLOT_BITS));
        LuaString name = names[slot];
        if (name == null
                || words[2 * slot] != low
                || words[2 * slot + 1] != high
                || name.length() != length) {
            name = LuaString.copyOf(meter, source, from, to);
            names[slot] = name;
            words[2 * slot] = low;
            words[2 * slot + 1] = high;
        }
        return name;
    }

    private static long word(byte[] source, int from, int length) {
        long word = (long) WORDS.get(source, from);
        return length >= Long.BYTES ? word : word & ((1L << (Byte.SIZE * length)) - 1);
    }
}
