package dev.olivine.server.scripting.lua.libraries;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.olivine.server.scripting.lua.LuaStringBuffer;

import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;

/** Whole numbers of any width in bytes. Only the low eight count; any others are zero. */
final class FixedWidthIntegers {
    private FixedWidthIntegers() {}

    /** The byte at an offset, from 0 to 255. Past the end it is 0, as in a C string. */
    static int at(MemorySegment text, long offset) {
        return offset < text.byteSize() ? text.get(JAVA_BYTE, offset) & 0xFF : 0;
    }

    static long read(MemorySegment text, long offset, int width, ByteOrder order) {
        long value = 0;
        for (int i = 0; i < width; i++) {
            int place = order == ByteOrder.BIG_ENDIAN ? i : width - 1 - i;
            value = value << Byte.SIZE | at(text, offset + place);
        }
        return value;
    }

    /** Takes what {@link #read} gave as two's complement. */
    static long signed(long value, int width) {
        int spare = Long.SIZE - Byte.SIZE * Math.min(width, Long.BYTES);
        return value << spare >> spare;
    }

    static void write(LuaStringBuffer out, long value, int width, ByteOrder order) {
        for (int i = 0; i < width; i++) {
            int place = order == ByteOrder.BIG_ENDIAN ? width - 1 - i : i;
            out.add(place < Long.BYTES ? (int) (value >>> (Byte.SIZE * place)) : 0);
        }
    }
}
