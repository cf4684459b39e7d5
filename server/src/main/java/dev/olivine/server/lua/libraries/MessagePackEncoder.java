package dev.olivine.server.lua.libraries;

import static java.nio.ByteOrder.BIG_ENDIAN;

import dev.olivine.server.lua.Lua;
import dev.olivine.server.lua.LuaType;
import dev.olivine.server.lua.Text;

import java.lang.foreign.MemorySegment;

/** Writes values as MessagePack, each in its shortest form. What has no form is nil. */
final class MessagePackEncoder {
    /** A table inside so many others is nil, which is also what ends a cycle. */
    private static final int MAX_DEPTH = 16;

    private final Lua lua;
    private final Text out;
    private final Pace pace = new Pace();

    MessagePackEncoder(Lua lua, Text out) {
        this.lua = lua;
        this.out = out;
    }

    void writeAndPop(int depth) {
        pace.step(lua);
        switch (lua.type(-1)) {
            case STRING -> string(lua.view(-1));
            case NUMBER -> number(lua.toNumber(-1));
            case BOOLEAN -> out.add(lua.toBoolean(-1) ? Tag.TRUE : Tag.FALSE);
            case TABLE -> table(depth);
            default -> out.add(Tag.NIL);
        }
        lua.pop(1);
    }

    private void string(MemorySegment text) {
        long length = text.byteSize();
        if (length < Tag.NIL - Tag.SMALL_STRING) {
            out.add(Tag.SMALL_STRING | (int) length);
        } else {
            shortest(Tag.STRING_8, 1, length, length);
        }
        out.add(text, 0, length);
    }

    private void number(double number) {
        long whole = (long) number;
        if ((double) whole != number || number == 0x1p63) {
            fraction(number);
        } else if (whole >= (byte) Tag.SMALL_NEGATIVE && whole < Tag.SMALL_MAP) {
            out.add((int) whole);
        } else if (whole > 0) {
            shortest(Tag.UNSIGNED_8, 1, whole, whole);
        } else {
            shortest(Tag.SIGNED_8, 1, whole, ~whole << 1);
        }
    }

    private void fraction(double number) {
        float narrow = (float) number;
        if (narrow == number) {
            out.add(Tag.FLOAT_32);
            Binary.write(out, Float.floatToRawIntBits(narrow), Float.BYTES, BIG_ENDIAN);
        } else {
            out.add(Tag.FLOAT_64);
            Binary.write(out, Double.doubleToRawLongBits(number), Double.BYTES, BIG_ENDIAN);
        }
    }

    /** One whose keys are just 1 to n is an array, as is an empty one. */
    private void table(int depth) {
        if (depth == MAX_DEPTH) {
            out.add(Tag.NIL);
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
            header(Tag.SMALL_ARRAY, Tag.ARRAY_16, size);
            for (int item = 1; item <= size; item++) {
                lua.get(-1, item);
                writeAndPop(depth + 1);
            }
        } else {
            header(Tag.SMALL_MAP, Tag.MAP_16, size);
            lua.pushNil();
            while (lua.next(-2)) {
                lua.pushValue(-2);
                writeAndPop(depth + 1);
                writeAndPop(depth + 1);
            }
        }
    }

    private void header(int smallTag, int tag, int size) {
        if (size < Tag.SMALL_ARRAY - Tag.SMALL_MAP) {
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
        Binary.write(out, value, width, BIG_ENDIAN);
    }
}
