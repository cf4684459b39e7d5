package dev.olivine.server.scripting.lua;

import static dev.olivine.server.scripting.lua.LuaCApi.MEMORY;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Reads a coroutine's call stack, to say where an error is. Level 0 is the running function. */
final class LuaCallFrames {
    // The layout of lua_Debug.
    private static final int NAME = 8;
    private static final int NAME_KIND = 16;
    private static final int SOURCE = 32;
    private static final int LINE = 40;
    private static final int SHORT_SOURCE = 56;
    private static final int BYTES = 120;

    /** Beyond the sandbox's own functions and a run of tail calls, there is little to find. */
    private static final int MAX_LEVELS = 32;

    private final MemorySegment frame;
    private final long wanted;

    LuaCallFrames(Arena arena) {
        frame = arena.allocate(BYTES, Long.BYTES);
        wanted = arena.allocateFrom("nSl").address();
    }

    /** The message of an error that the running function has thrown. */
    String describe(long state, LuaError error) {
        return switch (error.form) {
            case POSITIONED -> caller(state) + error.text();
            case ARGUMENT -> caller(state) + badArgument(state, error);
            case PLAIN, ON_STACK -> error.text();
        };
    }

    /** The innermost line of a script, as "@user_script:3", or empty. */
    String scriptLine(long state) {
        for (int level = 0; level < MAX_LEVELS && read(state, level); level++) {
            if (text(SOURCE).startsWith("@")) {
                return text(SOURCE) + ":" + frame.get(JAVA_INT, LINE);
            }
        }
        return "";
    }

    private String caller(long state) {
        return read(state, 1) && frame.get(JAVA_INT, LINE) > 0
                ? frame.getString(SHORT_SOURCE, ISO_8859_1) + ":" + frame.get(JAVA_INT, LINE) + ": "
                : "";
    }

    private String badArgument(long state, LuaError error) {
        read(state, 0);
        int index = error.argument - (text(NAME_KIND).equals("method") ? 1 : 0);
        return index == 0
                ? "calling '" + text(NAME) + "' on bad self (" + error.text() + ")"
                : "bad argument #" + index + " to '" + text(NAME) + "' (" + error.text() + ")";
    }

    private boolean read(long state, int level) {
        return LuaCApi.GET_STACK.call(state, level, frame.address()) != 0
                && LuaCApi.GET_INFO.call(state, wanted, frame.address()) != 0;
    }

    private String text(int field) {
        long address = frame.get(JAVA_LONG, field);
        return address == 0 ? "?" : MEMORY.getString(address, ISO_8859_1);
    }
}
