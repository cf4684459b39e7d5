package dev.olivine.lua.library;

import dev.olivine.lua.value.LuaError;
import dev.olivine.lua.value.LuaString;
import dev.olivine.lua.value.LuaTable;
import dev.olivine.lua.vm.Lua;
import dev.olivine.lua.vm.LuaCall;

/** The library {@code string}, which also gives strings their methods. */
final class StringLibrary implements LuaLibrary {
    @Override
    public String name() {
        return "string";
    }

    @Override
    public void open(Lua lua, LuaTable table) {
        Definitions library = new Definitions(lua, table);
        library.function("byte", StringLibrary::toBytes);
        library.function("char", StringLibrary::fromBytes);
        library.function("format", StringFormatter::format);
        library.function("len", call -> call.result(call.string(1).length()));
        library.function("lower", call -> changeCase(call, 'A', 'Z'));
        library.function("rep", StringLibrary::repeat);
        library.function("reverse", StringLibrary::reverse);
        library.function("sub", StringLibrary::slice);
        library.function("upper", call -> changeCase(call, 'a', 'z'));
        new PatternFunctions().define(library);

        LuaTable metatable = new LuaTable(lua.meter());
        new Definitions(lua, metatable).value("__index", table);
        metatable.makeReadOnly();
        lua.setStringMetatable(metatable);
    }

    /** Returns an argument as a position from 1. A negative one counts back from the end. */
    static long position(LuaCall call, int index, int length) {
        long given = CCasts.toLong(call.number(index));
        return given >= 0 ? given : Math.max(0, given + length + 1);
    }

    private static int slice(LuaCall call) {
        LuaString text = call.string(1);
        int length = text.length();
        long from = Math.max(1, position(call, 2, length)) - 1;
        long to = call.isNil(3) ? length : Math.min(length, position(call, 3, length));
        return call.result(
                from < to ? text.slice((int) from, (int) to, call.meter()) : LuaString.EMPTY);
    }

    private static int toBytes(LuaCall call) {
        byte[] bytes = call.string(1).bytes();
        long first = call.isNil(2) ? 1 : position(call, 2, bytes.length);
        long last = call.isNil(3) ? first : position(call, 3, bytes.length);
        long from = Math.max(1, first) - 1;
        long count = Math.max(0, Math.min(bytes.length, last) - from);
        if (count + call.count() > LuaCall.MAX_RESULTS) {
            throw LuaError.of("stack overflow (string slice too long)");
        }
        call.meter().spend(count);
        for (int i = 0; i < count; i++) {
            call.push(bytes[(int) from + i] & 0xFF);
        }
        return (int) count;
    }

    private static int fromBytes(LuaCall call) {
        LuaString text = LuaString.allocate(call.meter(), call.count());
        for (int i = 1; i <= call.count(); i++) {
            int code = call.integer(i);
            if (code < 0 || code > 0xFF) {
                throw LuaError.argument(i, "invalid value");
            }
            text.bytes()[i - 1] = (byte) code;
        }
        return call.result(text);
    }

    /** Flips the case of the letters in a range. */
    private static int changeCase(LuaCall call, char least, char most) {
        byte[] source = call.string(1).bytes();
        LuaString changed = LuaString.allocate(call.meter(), source.length);
        byte[] target = changed.bytes();
        for (int at = 0; at < source.length; ) {
            for (int end = Blocks.take(at, source.length, call.meter()); at < end; at++) {
                int c = source[at];
                target[at] = (byte) (c >= least && c <= most ? c ^ ' ' : c);
            }
        }
        return call.result(changed);
    }

    private static int reverse(LuaCall call) {
        byte[] source = call.string(1).bytes();
        LuaString reversed = LuaString.allocate(call.meter(), source.length);
        byte[] target = reversed.bytes();
        for (int at = 0; at < source.length; ) {
            for (int end = Blocks.take(at, source.length, call.meter()); at < end; at++) {
                target[at] = source[source.length - 1 - at];
            }
        }
        return call.result(reversed);
    }

    private static int repeat(LuaCall call) {
        byte[] piece = call.string(1).bytes();
        long length = (long) piece.length * Math.max(0, call.integer(2));
        LuaString repeated = LuaString.allocate(call.meter(), length);
        byte[] target = repeated.bytes();
        int filled = Math.min(piece.length, target.length);
        System.arraycopy(piece, 0, target, 0, filled);
        while (filled < target.length) {
            int more = Math.min(filled, target.length - filled);
            call.meter().spend(more / Blocks.COPIED_BYTES_PER_STEP);
            System.arraycopy(target, 0, target, filled, more);
            filled += more;
        }
        return call.result(repeated);
    }
}
