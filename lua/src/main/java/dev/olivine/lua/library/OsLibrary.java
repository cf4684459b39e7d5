package dev.olivine.lua.library;

import dev.olivine.lua.value.LuaTable;
import dev.olivine.lua.vm.Lua;
import dev.olivine.lua.vm.LuaCall;

import java.time.Duration;

/**
 * The library {@code os}, of which scripts get only the clock.
 *
 * <p>The JVM gives its CPU time slowly, and in steps of 10 ms. The clock therefore asks once in
 * each script, and from there counts the time that passes. A script does not sleep, so that is the
 * time it has used.
 */
final class OsLibrary implements StatefulLibrary {
    private static final double NANOS_PER_SECOND = 1e9;

    private boolean isSet;
    private long offsetNanos;
    private long latestNanos;

    @Override
    public String name() {
        return "os";
    }

    @Override
    public void open(Lua lua, LuaTable table) {
        new Definitions(lua, table).function("clock", this::clock);
    }

    @Override
    public void reset() {
        isSet = false;
    }

    private int clock(LuaCall call) {
        if (!isSet) {
            Duration used = ProcessHandle.current().info().totalCpuDuration().orElse(Duration.ZERO);
            offsetNanos = Math.max(latestNanos, used.toNanos()) - System.nanoTime();
            isSet = true;
        }
        latestNanos = offsetNanos + System.nanoTime();
        return call.result(latestNanos / NANOS_PER_SECOND);
    }
}
