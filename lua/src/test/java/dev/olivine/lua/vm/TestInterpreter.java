package dev.olivine.lua.vm;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.olivine.lua.compiler.LuaCompiler;
import dev.olivine.lua.library.LuaLibrary;
import dev.olivine.lua.library.Sandbox;
import dev.olivine.lua.value.Limits;
import dev.olivine.lua.value.LuaError;
import dev.olivine.lua.value.LuaTable;
import dev.olivine.lua.value.Values;

import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;

/** An interpreter for tests, which runs a source and gives its results as text. */
public final class TestInterpreter implements Limits {
    /** What ends a script that has been polled as often as it was allowed. */
    public static final class Stopped extends RuntimeException {}

    /** The room to grow that an interpreter asks for while it holds less than twice that. */
    private static final long USUAL_ROOM_BYTES = 1 << 20;

    private final Lua lua = new Lua(this, census -> {});
    private final Sandbox sandbox;
    private long maxBytes = 64 << 20;
    private long pollsLeft = Long.MAX_VALUE;
    private boolean isStingy;

    public TestInterpreter(LuaLibrary... libraries) {
        sandbox = new Sandbox(lua, List.of(libraries), 0);
    }

    /** Lets scripts set globals and read missing ones, as they may in PUC Lua. */
    public TestInterpreter withWritableGlobals() {
        LuaTable from = sandbox.globals();
        LuaTable copy = new LuaTable(lua.meter());
        for (int at = from.next(0); at != 0; at = from.next(at)) {
            copy.set(from.keyAt(at), from.valueAt(at) == from ? copy : from.valueAt(at));
        }
        lua.setGlobals(copy);
        return this;
    }

    /** Compiles every function and loop to JVM code once it has been entered. */
    public TestInterpreter compilingAtOnce() {
        lua.compileThreshold = 1;
        return this;
    }

    /** Grants no room to grow, so that there is a census after every few allocations. */
    public TestInterpreter withConstantCensus() {
        isStingy = true;
        lua.meter().collect();
        return this;
    }

    public TestInterpreter withMemory(long bytes) {
        maxBytes = bytes;
        lua.meter().collect();
        return this;
    }

    public TestInterpreter stoppingAfter(long polls) {
        pollsLeft = polls;
        return this;
    }

    public Lua lua() {
        return lua;
    }

    /** Returns the results with spaces between them, or "error: " and the message. */
    public String run(String source) {
        byte[] bytes = source.getBytes(ISO_8859_1);
        LuaCall call = lua.begin();
        try {
            call.push(LuaCompiler.compile(lua, bytes, 0, bytes.length, "@script"));
            StringJoiner results = new StringJoiner(" ", call.tryInvoke(1) ? "" : "error: ", "");
            for (int i = 1; i <= call.count(); i++) {
                Object value = Objects.requireNonNullElse(call.get(i), "nil");
                results.add(
                        Objects.requireNonNullElse(Values.toText(value, lua.meter()), value)
                                .toString());
            }
            return results.toString();
        } catch (LuaError refused) {
            return "error: " + refused.getMessage();
        } finally {
            lua.end();
            sandbox.reset();
        }
    }

    @Override
    public void poll() {
        if (--pollsLeft < 0) {
            throw new Stopped();
        }
    }

    @Override
    public long grant(long wantedBytes) {
        return Math.min(isStingy ? wantedBytes - USUAL_ROOM_BYTES : wantedBytes, maxBytes);
    }
}
