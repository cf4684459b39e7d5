package dev.olivine.server.scripting.lua.libraries;

import dev.olivine.server.scripting.lua.Lua;

import java.util.EnumMap;
import java.util.Map;

/**
 * The settings of the cjson table whose function is running. The global table's are here, until the
 * script ends. One from cjson.new keeps its own in an upvalue, so Lua counts and collects them.
 */
final class JsonSettings {
    private static final int OWN = Lua.upvalue(1);

    private final Map<JsonOption, Integer> changed = new EnumMap<>(JsonOption.class);

    int get(Lua lua, JsonOption option) {
        if (lua.isNil(OWN)) {
            Integer value = changed.get(option);
            return value == null ? option.initial : value;
        }
        lua.get(OWN, option.name());
        int value = lua.isNil(-1) ? option.initial : (int) lua.toNumber(-1);
        lua.pop(1);
        return value;
    }

    void set(Lua lua, JsonOption option, int value) {
        if (lua.isNil(OWN)) {
            changed.put(option, value);
        } else {
            lua.pushNumber(value);
            lua.set(OWN, option.name());
        }
    }

    void reset() {
        if (!changed.isEmpty()) {
            changed.clear();
        }
    }
}
