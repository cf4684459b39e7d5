package dev.olivine.server.scripting.lua.libraries;

import static dev.olivine.server.scripting.lua.libraries.JsonOption.CONVERT_SPARSE;
import static dev.olivine.server.scripting.lua.libraries.JsonOption.DECODE_DEPTH;
import static dev.olivine.server.scripting.lua.libraries.JsonOption.DECODE_INVALID;
import static dev.olivine.server.scripting.lua.libraries.JsonOption.ENCODE_DEPTH;
import static dev.olivine.server.scripting.lua.libraries.JsonOption.ENCODE_INVALID;
import static dev.olivine.server.scripting.lua.libraries.JsonOption.KEEP_BUFFER;
import static dev.olivine.server.scripting.lua.libraries.JsonOption.PRECISION;
import static dev.olivine.server.scripting.lua.libraries.JsonOption.SPARSE_RATIO;
import static dev.olivine.server.scripting.lua.libraries.JsonOption.SPARSE_SAFE;

import dev.olivine.server.scripting.lua.Lua;
import dev.olivine.server.scripting.lua.LuaArguments;
import dev.olivine.server.scripting.lua.LuaError;
import dev.olivine.server.scripting.lua.LuaFunction;
import dev.olivine.server.scripting.lua.LuaLibrary;
import dev.olivine.server.scripting.lua.LuaStringBuffer;

import java.lang.foreign.MemorySegment;
import java.util.LinkedHashMap;
import java.util.Map;

/** The table {@code cjson}. */
public final class JsonLibrary implements LuaLibrary {
    /** Most documents fit, so the output seldom moves. */
    private static final int EXPECTED_BYTES = 512;

    private final JsonSettings settings = new JsonSettings();
    private final Map<String, LuaFunction> functions = new LinkedHashMap<>();

    public JsonLibrary() {
        functions.put("encode", this::encode);
        functions.put("decode", this::decode);
        functions.put("new", this::create);
        functions.put("encode_sparse_array", setter(CONVERT_SPARSE, SPARSE_RATIO, SPARSE_SAFE));
        functions.put("encode_max_depth", setter(ENCODE_DEPTH));
        functions.put("decode_max_depth", setter(DECODE_DEPTH));
        functions.put("encode_number_precision", setter(PRECISION));
        functions.put("encode_keep_buffer", setter(KEEP_BUFFER));
        functions.put("encode_invalid_numbers", setter(ENCODE_INVALID));
        functions.put("decode_invalid_numbers", setter(DECODE_INVALID));
    }

    @Override
    public String name() {
        return "cjson";
    }

    @Override
    public void open(Lua lua) {
        functions.forEach(lua::define);
        addConstants(lua);
    }

    @Override
    public void reset() {
        settings.reset();
    }

    private int create(Lua lua) {
        lua.setTop(0);
        lua.newTable(0, 0);
        lua.newTable(0, functions.size());
        functions.forEach(
                (name, function) -> {
                    lua.pushValue(1);
                    lua.pushFunction(function, 1);
                    lua.set(-2, name);
                });
        addConstants(lua);
        return 1;
    }

    private void addConstants(Lua lua) {
        lua.pushNull();
        lua.set(-2, "null");
        lua.pushText(name());
        lua.set(-2, "_NAME");
        lua.pushText("2.1.0");
        lua.set(-2, "_VERSION");
    }

    private int encode(Lua lua) {
        requireOneArgument(lua);
        try (LuaStringBuffer out = new LuaStringBuffer(lua, EXPECTED_BYTES)) {
            new JsonEncoder(lua, settings, out).writeAndPop();
            out.push();
        }
        return 1;
    }

    private int decode(Lua lua) {
        requireOneArgument(lua);
        MemorySegment text = LuaArguments.view(lua, 1);
        if (text.byteSize() >= 2
                && (FixedWidthIntegers.at(text, 0) == 0 || FixedWidthIntegers.at(text, 1) == 0)) {
            throw LuaError.of("JSON parser does not support UTF-16 or UTF-32");
        }
        boolean lenient = settings.get(lua, DECODE_INVALID) == JsonOption.ON;
        JsonTokens tokens = new JsonTokens(lua, text, lenient);
        new JsonDecoder(lua, tokens, settings.get(lua, DECODE_DEPTH)).pushDocument();
        return 1;
    }

    private static void requireOneArgument(Lua lua) {
        if (lua.top() != 1) {
            throw LuaError.argument(1, "expected 1 argument");
        }
    }

    /** A function that sets those options whose arguments are not nil, and returns them all. */
    private LuaFunction setter(JsonOption... options) {
        return lua -> {
            if (lua.top() > options.length) {
                throw LuaError.argument(options.length + 1, "found too many arguments");
            }
            lua.setTop(options.length);
            for (int i = 0; i < options.length; i++) {
                if (!lua.isNil(i + 1)) {
                    settings.set(lua, options[i], options[i].parse(lua, i + 1));
                }
                options[i].push(lua, settings.get(lua, options[i]));
            }
            return options.length;
        };
    }
}
