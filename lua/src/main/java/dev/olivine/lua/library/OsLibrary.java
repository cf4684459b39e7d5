package dev.olivine.lua.library;

import dev.olivine.lua.value.LuaTable;
import dev.olivine.lua.vm.Lua;
import dev.olivine.lua.vm.LuaCall;

import java.time.Duration;
import java.util.Optional;

/** The library {@code os}, of which scripts get only the clock. */
final class OsLibrary implements LuaLibrary {
    /** Asking the operating system takes about as long as so many steps. */
    private static final int CLOCK_STEPS = 200;

    @Override
    public String name() {
        return "os";
    }

    @Override
    public void open(Lua lua, LuaTable table) {
        new Definitions(lua, table).function("clock", OsLibrary::clock);
    }

    /** Returns the CPU time of the whole process in seconds, or as in C -1 if it is unknown. */
    private static int clock(LuaCall call) {
        call.meter().spend(CLOCK_STEPS);
        Optional<Duration> used = ProcessHandle.current().info().totalCpuDuration();
        return call.result(used.isPresent() ? used.get().toNanos() / 1e9 : -1);
    }
}
