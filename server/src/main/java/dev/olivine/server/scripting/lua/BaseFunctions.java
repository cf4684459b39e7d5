package dev.olivine.server.scripting.lua;

import java.lang.foreign.MemorySegment;

/** Replaces those of Lua's basic functions that catch errors, overflow, or cannot be stopped. */
final class BaseFunctions {
    private static final int MAX_RESULTS = 8000;
    private static final int CHECK_EVERY = 4096;

    /** A reference to the table whose keys are the read-only proxy tables. */
    private final int proxies;

    BaseFunctions(int proxies) {
        this.proxies = proxies;
    }

    void replace(Lua lua) {
        lua.pushValue(LuaCApi.GLOBALS);
        lua.define("pcall", BaseFunctions::pcall);
        lua.define("xpcall", BaseFunctions::xpcall);
        lua.define("unpack", BaseFunctions::unpack);
        lua.get(LuaCApi.GLOBALS, "table");
        lua.define("insert", this::insert);
        lua.get(LuaCApi.GLOBALS, "string");
        lua.define("rep", BaseFunctions::repeat);
        lua.pop(3);
    }

    /** As in Valkey, an error that is a table with a message gives the message. */
    private static int pcall(Lua lua) {
        LuaArguments.any(lua, 1);
        boolean succeeded = lua.tryCall(lua.top() - 1, Lua.ALL_RESULTS);
        if (!succeeded && lua.type(1) == LuaType.TABLE) {
            lua.get(1, "err");
            if (lua.isString(2)) {
                lua.replace(1);
            }
            lua.setTop(1);
        }
        return report(lua, succeeded);
    }

    /** The handler runs once the stack has unwound: where an error is raised, hooks may be off. */
    private static int xpcall(Lua lua) {
        LuaArguments.any(lua, 2);
        lua.setTop(2);
        lua.insert(1);
        boolean succeeded = lua.tryCall(0, Lua.ALL_RESULTS);
        if (succeeded) {
            lua.reserve(1);
            lua.pushBoolean(true);
            lua.replace(1);
            return lua.top();
        }
        var _ = lua.tryCall(1, 1);
        return report(lua, false);
    }

    private static int report(Lua lua, boolean succeeded) {
        lua.reserve(1);
        lua.pushBoolean(succeeded);
        lua.insert(1);
        return lua.top();
    }

    private static int unpack(Lua lua) {
        LuaArguments.type(lua, 1, LuaType.TABLE);
        int first = LuaArguments.integer(lua, 2, 1);
        long count = Math.max(0, 1L + LuaArguments.integer(lua, 3, lua.length(1)) - first);
        if (count > MAX_RESULTS || !lua.tryReserve((int) count)) {
            throw LuaError.of("too many results to unpack");
        }
        for (int i = 0; i < count; i++) {
            lua.get(1, first + i);
        }
        return (int) count;
    }

    private int insert(Lua lua) {
        LuaArguments.type(lua, 1, LuaType.TABLE);
        int arguments = lua.top();
        if (arguments != 2 && arguments != 3) {
            throw LuaError.of("wrong number of arguments to 'insert'");
        } else if (lua.hasMetatable(1) && isReadOnly(lua)) {
            throw LuaError.plain("Attempt to modify a readonly table");
        }
        int end = lua.length(1) + 1;
        int place = arguments == 2 ? end : LuaArguments.integer(lua, 2);
        for (int item = end; item > place; item--) {
            lua.get(1, item - 1);
            lua.set(1, item);
            if (item % CHECK_EVERY == 0) {
                lua.checkpoint();
            }
        }
        lua.set(1, place);
        return 0;
    }

    private boolean isReadOnly(Lua lua) {
        lua.pushKept(proxies);
        lua.pushValue(1);
        lua.get(-2);
        boolean found = !lua.isNil(-1);
        lua.pop(2);
        return found;
    }

    private static int repeat(Lua lua) {
        MemorySegment piece = LuaArguments.view(lua, 1);
        long length = piece.byteSize() * Math.max(0, LuaArguments.integer(lua, 2));
        lua.requireMemory(length);
        try (LuaStringBuffer text = new LuaStringBuffer(lua, length)) {
            text.add(piece, 0, Math.min(length, piece.byteSize()));
            while (text.length() < length) {
                text.add(text.view(), 0, Math.min(text.length(), length - text.length()));
            }
            text.push();
        }
        return 1;
    }
}
