package dev.olivine.lua.library;

import dev.olivine.lua.value.LuaError;
import dev.olivine.lua.value.LuaString;
import dev.olivine.lua.value.LuaTable;
import dev.olivine.lua.vm.Closure;
import dev.olivine.lua.vm.Coroutine;
import dev.olivine.lua.vm.JavaFunction;
import dev.olivine.lua.vm.Lua;
import dev.olivine.lua.vm.LuaCall;

import java.util.EnumMap;
import java.util.Map;

/** The library {@code coroutine}. */
final class CoroutineLibrary implements LuaLibrary {
    private final Map<Coroutine.Progress, LuaString> statuses =
            new EnumMap<>(Coroutine.Progress.class);

    @Override
    public String name() {
        return "coroutine";
    }

    @Override
    public void open(Lua lua, LuaTable table) {
        for (Coroutine.Progress progress : Coroutine.Progress.values()) {
            statuses.put(progress, LuaString.of(progress.toString()));
        }
        Definitions library = new Definitions(lua, table);
        library.function("create", call -> call.result(create(call)));
        library.function("resume", CoroutineLibrary::resume);
        library.function("running", call -> call.result(lua.runningCoroutine()));
        library.function("status", call -> call.result(statuses.get(coroutine(call).progress())));
        library.function("wrap", CoroutineLibrary::wrap);
        library.function("yield", Coroutine::suspend);
    }

    private static Coroutine create(LuaCall call) {
        if (call.get(1) instanceof Closure body) {
            return new Coroutine(call.lua(), body);
        }
        throw LuaError.argument(1, "Lua function expected");
    }

    private static Coroutine coroutine(LuaCall call) {
        if (call.get(1) instanceof Coroutine coroutine) {
            return coroutine;
        }
        throw LuaError.argument(1, "coroutine expected");
    }

    private static int resume(LuaCall call) {
        call.set(1, coroutine(call).resume(call, 2));
        return call.count();
    }

    private static int wrap(LuaCall call) {
        Coroutine coroutine = create(call);
        call.push(coroutine);
        return call.result(
                new JavaFunction(call.meter(), next -> proceed(next, coroutine), coroutine));
    }

    private static int proceed(LuaCall call, Coroutine coroutine) {
        // A census must find a coroutine that waits for another, whatever became of its wrapper.
        call.insert(1, coroutine);
        if (!coroutine.resume(call, 2)) {
            throw ErrorFunctions.errorAt(call, 1, call.get(2));
        }
        return call.count() - 1;
    }
}
