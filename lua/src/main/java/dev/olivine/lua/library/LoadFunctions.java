package dev.olivine.lua.library;

import dev.olivine.lua.compiler.LuaCompiler;
import dev.olivine.lua.value.LuaBuffer;
import dev.olivine.lua.value.LuaString;
import dev.olivine.lua.value.Values;
import dev.olivine.lua.vm.JavaFunction;
import dev.olivine.lua.vm.Lua;
import dev.olivine.lua.vm.LuaCall;
import dev.olivine.lua.vm.LuaFunction;

import org.jspecify.annotations.Nullable;

/** {@code load} and {@code loadstring}. They take text only, and return nil and any error. */
final class LoadFunctions {
    private static final LuaString READER_NAME = LuaString.of("=(load)");

    /** Error messages show far less of a chunk's name than this. */
    private static final int MAX_NAME_BYTES = 256;

    private LoadFunctions() {}

    static void define(Lua lua, Definitions globals) {
        JavaFunction compile = new JavaFunction(lua.meter(), LoadFunctions::compile);
        globals.function("load", call -> load(call, compile), compile);
        globals.function("loadstring", call -> loadString(call, compile), compile);
    }

    private static int loadString(LuaCall call, JavaFunction compile) {
        LuaString source = call.string(1);
        return tryCompile(call, compile, source, call.isNil(2) ? source : call.string(2));
    }

    private static int load(LuaCall call, JavaFunction compile) {
        LuaString name = call.isNil(2) ? READER_NAME : call.string(2);
        LuaFunction reader = call.function(1);
        try (LuaBuffer source = new LuaBuffer(call.meter(), 0)) {
            // A reader need never end. The compiler refuses what is then too long.
            while (source.length() <= LuaCompiler.MAX_SOURCE_BYTES) {
                call.setCount(2);
                call.push(reader);
                if (!call.tryInvoke(3)) {
                    return fail(call, call.get(3));
                }
                LuaString piece =
                        call.isNil(3) ? LuaString.EMPTY : Values.toText(call.get(3), call.meter());
                if (piece == null) {
                    String problem = call.position(1) + "reader function must return a string";
                    return fail(call, LuaString.message(call.meter(), problem));
                } else if (piece.length() == 0) {
                    break;
                }
                source.add(piece);
            }
            return tryCompile(call, compile, source.build(), name);
        }
    }

    private static int tryCompile(
            LuaCall call, JavaFunction compile, LuaString source, LuaString name) {
        call.setCount(0);
        call.push(compile);
        call.push(source);
        call.push(name);
        return call.tryInvoke(1) ? 1 : fail(call, call.get(1));
    }

    private static int compile(LuaCall call) {
        LuaString source = call.string(1);
        String name = call.string(2).toString(MAX_NAME_BYTES);
        int nul = name.indexOf(0);
        String shown = nul < 0 ? name : name.substring(0, nul);
        return call.result(
                LuaCompiler.compile(call.lua(), source.bytes(), 0, source.length(), shown));
    }

    private static int fail(LuaCall call, @Nullable Object error) {
        call.push(null);
        call.push(error);
        return 2;
    }
}
