package dev.olivine.lua.value;

import org.jspecify.annotations.Nullable;

import java.util.Locale;

/** The types of Lua's values. Each prints as the name that scripts and error messages use. */
public enum LuaType {
    NIL,
    BOOLEAN,
    NUMBER,
    STRING,
    TABLE,
    FUNCTION,
    USERDATA,
    THREAD;

    public static LuaType of(@Nullable Object value) {
        if (value instanceof HeapObject object) {
            return object.type();
        }
        return value == null ? NIL : value instanceof Boolean ? BOOLEAN : NUMBER;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
