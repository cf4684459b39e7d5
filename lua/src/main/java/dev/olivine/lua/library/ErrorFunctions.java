package dev.olivine.lua.library;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.olivine.lua.value.LuaError;
import dev.olivine.lua.value.LuaString;
import dev.olivine.lua.value.LuaTable;
import dev.olivine.lua.value.Values;
import dev.olivine.lua.vm.LuaCall;
import dev.olivine.lua.vm.LuaFunction;
import dev.olivine.lua.vm.Metamethods;

import org.jspecify.annotations.Nullable;

/** The global functions that raise and catch errors. */
final class ErrorFunctions {
    private static final LuaString ERR = LuaString.of("err");
    private static final LuaString ASSERTION_FAILED = LuaString.of("assertion failed!");
    private static final LuaString HANDLER_FAILED = LuaString.of("error in error handling");

    /** Lua gives a handler its own errors too, until the calls nest about this deep. */
    private static final int MAX_HANDLER_CALLS = 200;

    private ErrorFunctions() {}

    static void define(Definitions globals) {
        globals.function("assert", ErrorFunctions::check);
        globals.function("error", ErrorFunctions::raise);
        globals.function("pcall", ErrorFunctions::pcall);
        globals.function("xpcall", ErrorFunctions::xpcall);
    }

    /** Returns an error with a value. If that is text, it gets the position of a level in front. */
    static LuaError errorAt(LuaCall call, int level, @Nullable Object value) {
        LuaString text = level > 0 ? Values.toText(value, call.meter()) : null;
        return text == null ? LuaError.withValue(value) : errorAt(call, level, text, text.length());
    }

    private static LuaError errorAt(LuaCall call, int level, LuaString text, int length) {
        byte[] position = call.position(level).getBytes(ISO_8859_1);
        LuaString message = LuaString.allocate(call.meter(), (long) position.length + length);
        System.arraycopy(position, 0, message.bytes(), 0, position.length);
        System.arraycopy(text.bytes(), 0, message.bytes(), position.length, length);
        return LuaError.withValue(message);
    }

    private static int check(LuaCall call) {
        if (Values.isTrue(call.any(1))) {
            return call.count();
        }
        LuaString message = call.isNil(2) ? ASSERTION_FAILED : call.string(2);
        throw errorAt(call, 1, message, ByteClasses.lengthInC(message, call.meter()));
    }

    private static int raise(LuaCall call) {
        throw errorAt(call, call.integer(2, 1), call.get(1));
    }

    /** As in Valkey, an error that is a table with a message gives the message. */
    private static int pcall(LuaCall call) {
        call.any(1);
        call.insert(1, true);
        if (call.tryInvoke(2)) {
            return call.count();
        }
        call.set(1, false);
        if (call.get(2) instanceof LuaTable error) {
            Object message = Metamethods.index(call, error, ERR);
            if (message instanceof LuaString || message instanceof Double) {
                call.set(2, message);
            }
        }
        return 2;
    }

    /** The handler runs once the frames have unwound, so it has room even after an overflow. */
    private static int xpcall(LuaCall call) {
        Object handler = call.any(2);
        call.setCount(2);
        call.push(true);
        call.push(call.get(1));
        if (call.tryInvoke(4)) {
            return call.count() - 2;
        }
        call.set(3, false);
        for (int i = 0; i < MAX_HANDLER_CALLS && handler instanceof LuaFunction; i++) {
            call.insert(4, handler);
            if (call.tryInvoke(4)) {
                call.setCount(4);
                return 2;
            }
        }
        call.set(4, HANDLER_FAILED);
        return 2;
    }
}
