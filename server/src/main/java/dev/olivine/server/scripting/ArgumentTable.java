package dev.olivine.server.scripting;

import dev.olivine.protocol.Request;
import dev.olivine.server.scripting.lua.Lua;
import dev.olivine.server.scripting.lua.LuaSandbox;
import dev.olivine.server.scripting.lua.LuaType;

/**
 * The KEYS or ARGV global of an EVAL script.
 *
 * <p>Each Lua allocation costs two upcalls into Java. A small table is therefore refilled for the
 * next script instead of replaced, unless the last script changed it in a way that would show.
 */
final class ArgumentTable {
    private static final int REUSED_WORDS = 16;

    /**
     * Limits reuse, because a script can grow a table and empty it again without being detected.
     */
    private static final int MAX_USES = 64;

    private final Lua lua;
    private final LuaSandbox sandbox;
    private final int name;
    private int table;
    private int words;
    private int usesLeft;

    ArgumentTable(Lua lua, LuaSandbox sandbox, String name) {
        this.lua = lua;
        this.sandbox = sandbox;
        this.name = lua.keep(name);
        lua.pushBoolean(false);
        table = lua.keep();
    }

    /** Pushes a new table of the request's words from {@code first} up to {@code end}. */
    static void push(Lua lua, Request request, int first, int end) {
        lua.newTable(Math.max(end - first, REUSED_WORDS), 0);
        fill(lua, request, first, end);
    }

    void set(Request request, int first, int end) {
        if (usesLeft > 0 && end - first <= REUSED_WORDS && refill(request, first, end)) {
            usesLeft--;
        } else {
            push(lua, request, first, end);
            popIntoPlace();
            usesLeft = end - first <= REUSED_WORDS ? MAX_USES : 0;
        }
        words = end - first;
    }

    /** Drops the table, so that Lua can collect its contents. */
    void release() {
        lua.pushBoolean(false);
        popIntoPlace();
        usesLeft = 0;
    }

    private static void fill(Lua lua, Request request, int first, int end) {
        for (int word = first; word < end; word++) {
            lua.pushBytes(request.data(), request.offset(word), request.length(word));
            lua.set(-2, word - first + 1);
        }
    }

    /**
     * Refills the table, and returns whether it now looks like a new one, even to {@code pairs}.
     */
    private boolean refill(Request request, int first, int end) {
        int top = lua.top();
        lua.pushKept(table);
        fill(lua, request, first, end);
        for (int item = end - first + 1; item <= words; item++) {
            lua.pushNil();
            lua.set(-2, item);
        }
        boolean clean = !lua.hasMetatable(-1);
        lua.pushNil();
        for (int item = 1; clean && lua.next(top + 1); item++) {
            lua.pop(1);
            clean =
                    item <= end - first
                            && lua.type(-1) == LuaType.NUMBER
                            && lua.toNumber(-1) == item;
        }
        lua.setTop(top);
        return clean;
    }

    private void popIntoPlace() {
        lua.pushValue(-1);
        sandbox.popIntoGlobal(name);
        lua.drop(table);
        table = lua.keep();
    }
}
