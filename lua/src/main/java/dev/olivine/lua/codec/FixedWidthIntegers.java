package dev.olivine.lua.codec;

import dev.olivine.lua.value.LuaBuffer;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Whole numbers of any width in bytes. Only the low eight count; any others are zero. */
final class FixedWidthIntegers {
    private static final VarHandle WORDS =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    private FixedWidthIntegers() {}

    static long read(byte[] bytes, int offset, int width, ByteOrder order) {
        if (width == Long.BYTES) {
            long word = (long) WORDS.get(bytes, offset);
            return order == ByteOrder.BIG_ENDIAN ? word : Long.reverseBytes(word);
        }
        long value = 0;
        for (int i = 0; i < width; i++) {
            int place = order == ByteOrder.BIG_ENDIAN ? i : width - 1 - i;
            value = value << Byte.SIZE | (bytes[offset + place] & 0xFF);
        }
        return value;
    }

    /** Takes what {@link #read} gave as two's complement. */
    static long signed(long value, int width) {
        int spare = Long.SIZE - Byte.SIZE * Math.min(width, Long.BYTES);
        return value << spare >> spare;
    }

    static void write(LuaBuffer out, long value, int width, ByteOrder order) {
        int count = Math.min(width, Long.BYTES);
        if (order == ByteOrder.BIG_ENDIAN) {
            writeZeros(out, width - count);
            out.addPacked(Long.reverseBytes(value) >>> (Long.SIZE - Byte.SIZE * count), count);
        } else {
            out.addPacked(value, count);
            writeZeros(out, width - count);
        }
    }

    static void writeZeros(LuaBuffer out, int count) {
        for (int i = 0; i < count; i++) {
            out.add(0);
        }
    }
}
