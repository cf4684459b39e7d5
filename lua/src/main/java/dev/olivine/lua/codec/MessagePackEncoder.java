package dev.olivine.lua.codec;

import static java.nio.ByteOrder.BIG_ENDIAN;

import dev.olivine.lua.value.LuaBuffer;
import dev.olivine.lua.value.LuaString;
import dev.olivine.lua.value.LuaTable;
import dev.olivine.lua.value.Meter;
import dev.olivine.lua.vm.LuaCall;

import org.jspecify.annotations.Nullable;

/** Writes values as MessagePack, each in its shortest form. What has no form is nil. */
final class MessagePackEncoder {
    /** A table inside so many others is nil, which is also what ends a cycle. */
    private static final int MAX_DEPTH = 16;

    private final LuaCall call;
    private final Meter meter;
    private final LuaBuffer out;

    MessagePackEncoder(LuaCall call, LuaBuffer out) {
        this.call = call;
        this.meter = call.meter();
        this.out = out;
    }

    @SuppressWarnings("IfChainToSwitch") // A pattern switch is slow until it is fully compiled.
    void write(@Nullable Object value, int depth) {
        meter.spend(1);
        if (value instanceof LuaString text) {
            string(text);
        } else if (value instanceof Double number) {
            number(number);
        } else if (value instanceof Boolean truth) {
            out.add(truth ? MessagePackTag.TRUE : MessagePackTag.FALSE);
        } else if (value instanceof LuaTable table && depth < MAX_DEPTH) {
            table(table, depth + 1);
        } else {
            out.add(MessagePackTag.NIL);
        }
    }

    private void string(LuaString text) {
        int length = text.length();
        if (length < MessagePackTag.NIL - MessagePackTag.SMALL_STRING) {
            out.add(MessagePackTag.SMALL_STRING | length);
        } else {
            shortest(MessagePackTag.STRING_8, 1, length, length);
        }
        out.add(text);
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

    /** Writes a table whose keys are just 1 to n as an array, and so an empty one too. */
    private void table(LuaTable table, int depth) {
        if (table.isPlainList()) {
            array(table, table.length(), depth);
            return;
        }
        int pushed = call.count();
        int size = 0;
        double highest = 0;
        for (int at = table.next(0); at != 0; at = table.next(at)) {
            meter.spend(1);
            size++;
            Object key = table.keyAt(at);
            if (table.metatable() != null) {
                // A census must not take entries from a weak table once they are counted.
                call.push(key);
                call.push(table.valueAt(at));
            }
            if (key instanceof Double index && index >= 1 && index == Math.rint(index)) {
                highest = Math.max(highest, index);
            } else {
                highest = Double.POSITIVE_INFINITY;
            }
        }
        if (highest == size) {
            array(table, size, depth);
        } else {
            map(table, size, depth);
        }
        call.setCount(pushed);
    }

    private void array(LuaTable table, int size, int depth) {
        header(MessagePackTag.SMALL_ARRAY, MessagePackTag.ARRAY_16, size);
        for (int item = 1; item <= size; item++) {
            write(table.get(item), depth);
        }
    }

    private void map(LuaTable table, int size, int depth) {
        header(MessagePackTag.SMALL_MAP, MessagePackTag.MAP_16, size);
        for (int at = table.next(0); at != 0; at = table.next(at)) {
            write(table.keyAt(at), depth);
            write(table.valueAt(at), depth);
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
