package dev.olivine.lua.codec;

import static java.nio.ByteOrder.BIG_ENDIAN;

import dev.olivine.lua.value.FieldLayouts;
import dev.olivine.lua.value.LuaError;
import dev.olivine.lua.value.LuaString;
import dev.olivine.lua.value.LuaTable;
import dev.olivine.lua.vm.LuaCall;

import org.jspecify.annotations.Nullable;

/**
 * Reads MessagePack without the binary and extension types, which Valkey refuses too.
 *
 * <p>Tables grow a value at a time. So nothing is allocated from an announced size, and the order
 * of keys and the length of a table with holes are as in Redis.
 */
final class MessagePackDecoder {
    private final LuaCall call;
    private final byte[] input;
    private final FieldLayouts layouts;
    private @Nullable OpenTable innermost;
    private int offset;

    MessagePackDecoder(LuaCall call, byte[] input, int offset, FieldLayouts layouts) {
        this.call = call;
        this.input = input;
        this.offset = offset;
        this.layouts = layouts;
    }

    int offset() {
        return offset;
    }

    @Nullable Object readValue() {
        Object whole = startValue();
        for (OpenTable open = innermost; open != null; open = innermost) {
            readInto(open);
        }
        return whole;
    }

    /** Reads a table's values until one opens another table, or until it can be closed. */
    @SuppressWarnings("ReferenceEquality")
    private void readInto(OpenTable open) {
        while (open.position < open.size) {
            Object value = startValue();
            if (innermost != open) {
                return;
            }
            store(open, value);
        }
        open.storeFields(layouts);
        innermost = open.close();
        if (innermost != null) {
            store(innermost, open.table);
        }
    }

    /** Gives a table its next item, key or value. */
    private void store(OpenTable open, @Nullable Object value) {
        int count = ++open.position;
        if (open.isArray) {
            open.table.set(count, value);
        } else if (count % 2 == 1) {
            open.key = value;
        } else {
            open.put(value, layouts);
        }
    }

    /** Returns the next value. A table whose values follow is now open. */
    private @Nullable Object startValue() {
        call.meter().spend(2);
        int tag = input[skip(1)] & 0xFF;
        if (tag < MessagePackTag.SMALL_MAP || tag >= MessagePackTag.SMALL_NEGATIVE) {
            return (double) (byte) tag;
        } else if (tag < MessagePackTag.SMALL_ARRAY) {
            return open(false, tag - MessagePackTag.SMALL_MAP);
        } else if (tag < MessagePackTag.SMALL_STRING) {
            return open(true, tag - MessagePackTag.SMALL_ARRAY);
        } else if (tag < MessagePackTag.NIL) {
            return string(tag - MessagePackTag.SMALL_STRING);
        } else if (tag >= MessagePackTag.MAP_16) {
            return open(false, take(2 << (tag - MessagePackTag.MAP_16)));
        } else if (tag >= MessagePackTag.ARRAY_16) {
            return open(true, take(2 << (tag - MessagePackTag.ARRAY_16)));
        } else if (tag >= MessagePackTag.STRING_8) {
            return string(take(1 << (tag - MessagePackTag.STRING_8)));
        }
        return scalar(tag);
    }

    private @Nullable Object scalar(int tag) {
        if (tag >= MessagePackTag.UNSIGNED_8 && tag < MessagePackTag.SIGNED_8) {
            // As in Valkey, 2^63 and more come out negative.
            return (double) take(1 << (tag - MessagePackTag.UNSIGNED_8));
        } else if (tag >= MessagePackTag.SIGNED_8 && tag <= MessagePackTag.SIGNED_64) {
            int width = 1 << (tag - MessagePackTag.SIGNED_8);
            return (double) FixedWidthIntegers.signed(take(width), width);
        }
        return switch (tag) {
            case MessagePackTag.NIL -> null;
            case MessagePackTag.FALSE, MessagePackTag.TRUE -> tag == MessagePackTag.TRUE;
            case MessagePackTag.FLOAT_32 -> (double) Float.intBitsToFloat((int) take(Float.BYTES));
            case MessagePackTag.FLOAT_64 -> Double.longBitsToDouble(take(Double.BYTES));
            default -> throw LuaError.of("Bad data format in input.");
        };
    }

    private LuaTable open(boolean isArray, long size) {
        LuaTable table = new LuaTable(call.meter());
        if (size > 0) {
            if (!OpenTable.hasRoomInside(innermost)) {
                throw LuaError.of("stack overflow (the input is nested too deeply)");
            }
            OpenTable open = OpenTable.open(call, innermost, table, isArray);
            open.size = isArray ? size : 2 * size;
            innermost = open;
        }
        return table;
    }

    private LuaString string(long length) {
        int start = skip(length);
        boolean isKey = innermost != null && !innermost.isArray && innermost.position % 2 == 0;
        return isKey
                ? layouts.name(input, start, offset, call.meter())
                : LuaString.copyOf(call.meter(), input, start, offset);
    }

    private long take(int width) {
        return FixedWidthIntegers.read(input, skip(width), width, BIG_ENDIAN);
    }

    /** Returns where the skipped bytes start. */
    private int skip(long length) {
        int start = offset;
        if (length > input.length - start) {
            throw LuaError.of("Missing bytes in input.");
        }
        offset += (int) length;
        return start;
    }
}
