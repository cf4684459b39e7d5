package dev.olivine.server.scripting.lua.libraries;

import static java.nio.ByteOrder.BIG_ENDIAN;

import dev.olivine.server.scripting.lua.Lua;
import dev.olivine.server.scripting.lua.LuaError;

import java.lang.foreign.MemorySegment;

/**
 * Reads MessagePack without the binary and extension types, which Valkey refuses too.
 *
 * <p>Tables grow a value at a time. So nothing is allocated from an announced size, and the length
 * of one with holes is as in Valkey.
 */
final class MessagePackDecoder {
    private final Lua lua;
    private final MemorySegment input;
    private final OpenTables nesting = new OpenTables();
    private final InterruptCheck pace = new InterruptCheck();
    private long offset;

    MessagePackDecoder(Lua lua, MemorySegment input, long offset) {
        this.lua = lua;
        this.input = input;
        this.offset = offset;
    }

    long offset() {
        return offset;
    }

    void pushNext() {
        if (!lua.tryReserve(1)) {
            throw LuaError.of(
                    "stack overflow (too many return values at once; use unpack_one or"
                            + " unpack_limit instead.)");
        }
        do {
            pace.step(lua);
            if (pushOrOpen((int) take(1))) {
                storeInParent();
            }
        } while (nesting.depth() > 0);
    }

    /** Puts a finished value into its table, which may finish that. A key waits for its value. */
    private void storeInParent() {
        while (nesting.depth() > 0) {
            long count = nesting.count();
            if (nesting.inArray()) {
                lua.set(-2, (int) count);
            } else if (count % 2 == 0) {
                lua.set(-3);
            }
            if (!nesting.isComplete()) {
                return;
            }
            nesting.close();
        }
    }

    /** Returns false if what it pushed is a table whose values are yet to come. */
    private boolean pushOrOpen(int tag) {
        if (tag < MessagePackTag.SMALL_MAP || tag >= MessagePackTag.SMALL_NEGATIVE) {
            lua.pushNumber((byte) tag);
        } else if (tag < MessagePackTag.SMALL_ARRAY) {
            return open(false, tag - MessagePackTag.SMALL_MAP);
        } else if (tag < MessagePackTag.SMALL_STRING) {
            return open(true, tag - MessagePackTag.SMALL_ARRAY);
        } else if (tag < MessagePackTag.NIL) {
            pushString(tag - MessagePackTag.SMALL_STRING);
        } else if (tag >= MessagePackTag.MAP_16) {
            return open(false, take(2 << (tag - MessagePackTag.MAP_16)));
        } else if (tag >= MessagePackTag.ARRAY_16) {
            return open(true, take(2 << (tag - MessagePackTag.ARRAY_16)));
        } else if (tag >= MessagePackTag.STRING_8) {
            pushString(take(1 << (tag - MessagePackTag.STRING_8)));
        } else {
            pushScalar(tag);
        }
        return true;
    }

    private void pushScalar(int tag) {
        if (tag >= MessagePackTag.UNSIGNED_8 && tag < MessagePackTag.SIGNED_8) {
            // As in Valkey, 2^63 and more come out negative.
            lua.pushNumber((double) take(1 << (tag - MessagePackTag.UNSIGNED_8)));
        } else if (tag >= MessagePackTag.SIGNED_8 && tag <= MessagePackTag.SIGNED_64) {
            int width = 1 << (tag - MessagePackTag.SIGNED_8);
            lua.pushNumber((double) FixedWidthIntegers.signed(take(width), width));
        } else {
            switch (tag) {
                case MessagePackTag.NIL -> lua.pushNil();
                case MessagePackTag.FALSE, MessagePackTag.TRUE ->
                        lua.pushBoolean(tag == MessagePackTag.TRUE);
                case MessagePackTag.FLOAT_32 ->
                        lua.pushNumber(Float.intBitsToFloat((int) take(Float.BYTES)));
                case MessagePackTag.FLOAT_64 ->
                        lua.pushNumber(Double.longBitsToDouble(take(Double.BYTES)));
                default -> throw LuaError.of("Bad data format in input.");
            }
        }
    }

    private boolean open(boolean isArray, long size) {
        lua.newTable(0, 0);
        if (size > 0) {
            if (!lua.tryReserve(2)) {
                throw LuaError.of("stack overflow (the input is nested too deeply)");
            }
            nesting.open(isArray, isArray ? size : 2 * size);
        }
        return size == 0;
    }

    private void pushString(long length) {
        lua.pushBytes(input, skip(length), length);
    }

    private long take(int width) {
        return FixedWidthIntegers.read(input, skip(width), width, BIG_ENDIAN);
    }

    /** Returns where the skipped bytes start. */
    private long skip(long length) {
        if (length > input.byteSize() - offset) {
            throw LuaError.of("Missing bytes in input.");
        }
        offset += length;
        return offset - length;
    }
}
