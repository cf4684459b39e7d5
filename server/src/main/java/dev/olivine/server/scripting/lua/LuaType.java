package dev.olivine.server.scripting.lua;

import java.util.Locale;

/** The types of Lua's values, in the order of lua.h. */
public enum LuaType {
    /** Past the last argument. */
    NONE,
    NIL,
    BOOLEAN,

    /** The only one that a script can have is {@link LuaStack#pushNull}'s. */
    LIGHT_USERDATA,
    NUMBER,
    STRING,
    TABLE,
    FUNCTION,
    USERDATA,
    THREAD;

    private static final LuaType[] ALL = values();

    static LuaType of(int code) {
        return ALL[code + 1];
    }

    /** The name that Lua's messages use. */
    public String title() {
        return switch (this) {
            case NONE -> "no value";
            case LIGHT_USERDATA -> "userdata";
            default -> name().toLowerCase(Locale.ROOT);
        };
    }
}
