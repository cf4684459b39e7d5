package dev.olivine.server.scripting.lua.libraries;

import dev.olivine.server.scripting.lua.Lua;
import dev.olivine.server.scripting.lua.LuaArguments;
import dev.olivine.server.scripting.lua.LuaError;
import dev.olivine.server.scripting.lua.LuaType;

import java.util.List;

/** One of cjson's settings. Each is a number; for a switch, the place of its word in a list. */
enum JsonOption {
    CONVERT_SPARSE(0, 0, 1),
    SPARSE_RATIO(2, 0, Integer.MAX_VALUE),
    SPARSE_SAFE(10, 0, Integer.MAX_VALUE),
    ENCODE_DEPTH(1000, 1, Integer.MAX_VALUE),
    DECODE_DEPTH(1000, 1, Integer.MAX_VALUE),
    PRECISION(14, 1, 14),

    /** It only tunes the C library's speed, so it is remembered and nothing more. */
    KEEP_BUFFER(1, 0, 1),

    ENCODE_INVALID(0, 0, 2),
    DECODE_INVALID(1, 0, 1);

    static final int OFF = 0;
    static final int ON = 1;
    static final int AS_NULL = 2;

    private static final List<String> WORDS = List.of("off", "on", "null");

    final int initial;
    private final int least;
    private final int most;

    JsonOption(int initial, int least, int most) {
        this.initial = initial;
        this.least = least;
        this.most = most;
    }

    /** Reads a new value from an argument. */
    int parse(Lua lua, int index) {
        if (!isSwitch()) {
            int value = LuaArguments.integer(lua, index);
            if (value < least || value > most) {
                throw LuaError.argument(1, "expected integer between " + least + " and " + most);
            }
            return value;
        } else if (lua.type(index) == LuaType.BOOLEAN) {
            return lua.toBoolean(index) ? ON : OFF;
        }
        long length = LuaArguments.view(lua, index).byteSize();
        String word = length > 100 ? "..." : lua.toText(index);
        int value = WORDS.indexOf(word);
        if (value < 0 || value > most) {
            throw LuaError.argument(index, "invalid option '" + word + "'");
        }
        return value;
    }

    void push(Lua lua, int value) {
        if (!isSwitch()) {
            lua.pushNumber(value);
        } else if (value == AS_NULL) {
            lua.pushText(WORDS.get(value));
        } else {
            lua.pushBoolean(value == ON);
        }
    }

    private boolean isSwitch() {
        return most < WORDS.size();
    }
}
