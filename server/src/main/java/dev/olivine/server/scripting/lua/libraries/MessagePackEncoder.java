package dev.olivine.server.scripting.lua.libraries;

import static java.nio.ByteOrder.BIG_ENDIAN;

import dev.olivine.server.scripting.lua.Lua;
import dev.olivine.server.scripting.lua.LuaStringBuffer;
import dev.olivine.server.scripting.lua.LuaType;

import java.lang.foreign.MemorySegment;

/** Writes values as MessagePack, each in its shortest form. What has no form is nil. */
final class MessagePackEncoder {
    /** A table inside so many others is nil, which is also what ends a cycle. */
    private static final int MAX_DEPTH = 16;

    private final Lua lua;
    private final LuaStringBuffer out;
    private final InterruptCheck pace = new InterruptCheck();

    MessagePackEncoder(Lua lua, LuaStringBuffer out) {
        this.lua = lua;
        this.out = out;
    }

    void writeAndPop(int depth) {
        pace.step(lua);
        switch (lua.type(-1)) {
            case STRING -> string(lua.view(-1));
            case NUMBER -> number(lua.toNumber(-1));
            case BOOLEAN -> out.add(lua.toBoolean(-1) ? MessagePackTag.TRUE : MessagePackTag.FALSE);
            case TABLE -> table(depth);
            default -> out.add(MessagePackTag.NIL);
        }
        lua.pop(1);
    }

    private void string(MemorySegment text) {
        long length = text.byteSize();
        if (length < MessagePackTag.NIL - MessagePackTag.SMALL_STRING) {
            out.add(MessagePackTag.SMALL_STRING | (int) length);
        } else {
            shortest(MessagePackTag.STRING_8, 1, length, length);
        }
        out.add(text, 0, length);
    }

    private void number(double number) {
        long whole = (long) number;
        if ((double) whole != number || number == 0x1p63) {
            fraction(number);
        } else if (whole >= (byte) MessagePackTag.SMALL_NEGATIVE
                && whole < MessagePackTag.SMALL_MAP) {
            out.add((int) whole);
        } else if (whole > 0) {
            shortest(MessagePackTag.UNSIGNED_8, 1, whole, whole);
        } else {
            shortest(MessagePackTag.SIGNED_8, 1, whole, ~whole << 1);
        }
    }

    private void fraction(double number) {
        float narrow = (float) number;
        if (narrow == number) {
            out.add(MessagePackTag.FLOAT_32);
            FixedWidthIntegers.write(out, Float.floatToRawIntBits(narrow), Float.BYTES, BIG_ENDIAN);
        } else {
            out.add(MessagePackTag.FLOAT_64);
            FixedWidthIntegers.write(
                    out, Double.doubleToRawLongBits(number), Double.BYTES, BIG_ENDIAN);
        }
    }

    /** One whose keys are just 1 to n is an array, as is an empty one. */
    private void table(int depth) {
        if (depth == MAX_DEPTH) {
            out.add(MessagePackTag.NIL);
            return;
        }
        lua.reserve(3);
        int size = 0;
        double highest = 0;
        for (lua.pushNil(); lua.next(-2); size++) {
            lua.pop(1);
            pace.step(lua);
            double key = lua.type(-1) == LuaType.NUMBER ? lua.toNumber(-1) : 0;
            boolean isIndex = key >= 1 && key == Math.rint(key);
            highest = Math.max(highest, isIndex ? key : Double.POSITIVE_INFINITY);
        }
        if (highest == size) {
            header(MessagePackTag.SMALL_ARRAY, MessagePackTag.ARRAY_16, size);
            for (int item = 1; item <= size; item++) {
                lua.get(-1, item);
                writeAndPop(depth + 1);
            }
        } else {
            header(MessagePackTag.SMALL_MAP, MessagePackTag.MAP_16, size);
            lua.pushNil();
            while (lua.next(-2)) {
                lua.pushValue(-2);
                writeAndPop(depth + 1);
                writeAndPop(depth + 1);
            }
        }
    }

    private void header(int smallTag, int tag, int size) {
        if (size < MessagePackTag.SMALL_ARRAY - MessagePackTag.SMALL_MAP) {
            out.add(smallTag | size);
        } else {
            shortest(tag, 2, size, size);
        }
    }

    /** Writes a value in the first form, from a tag and its width on, that holds a magnitude. */
    private void shortest(int firstTag, int firstWidth, long value, long magnitude) {
        int tag = firstTag;
        int width = firstWidth;
        for (; width < Long.BYTES && magnitude >>> (Byte.SIZE * width) != 0; width *= 2) {
            tag++;
        }
        out.add(tag);
        FixedWidthIntegers.write(out, value, width, BIG_ENDIAN);
    }
}
