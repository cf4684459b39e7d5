package dev.olivine.lua.codec;

import static dev.olivine.lua.codec.JsonOption.CONVERT_SPARSE;
import static dev.olivine.lua.codec.JsonOption.DECODE_DEPTH;
import static dev.olivine.lua.codec.JsonOption.DECODE_INVALID;
import static dev.olivine.lua.codec.JsonOption.ENCODE_DEPTH;
import static dev.olivine.lua.codec.JsonOption.ENCODE_INVALID;
import static dev.olivine.lua.codec.JsonOption.KEEP_BUFFER;
import static dev.olivine.lua.codec.JsonOption.MARK_ARRAYS;
import static dev.olivine.lua.codec.JsonOption.PRECISION;
import static dev.olivine.lua.codec.JsonOption.SPARSE_RATIO;
import static dev.olivine.lua.codec.JsonOption.SPARSE_SAFE;

import dev.olivine.lua.library.Definitions;
import dev.olivine.lua.library.StatefulLibrary;
import dev.olivine.lua.value.FieldLayouts;
import dev.olivine.lua.value.LuaBuffer;
import dev.olivine.lua.value.LuaError;
import dev.olivine.lua.value.LuaString;
import dev.olivine.lua.value.LuaTable;
import dev.olivine.lua.vm.Builtin;
import dev.olivine.lua.vm.Lua;
import dev.olivine.lua.vm.LuaCall;

/** The table {@code cjson}. */
public final class JsonLibrary implements StatefulLibrary {
    /**
     * A table is written as an array, whatever its keys, if this field of its metatable is true.
     */
    static final LuaString ARRAY_MARK = LuaString.of("__is_cjson_array");

    /** Most documents fit, so the output seldom moves. */
    private static final int EXPECTED_BYTES = 256;

    private final JsonSettings globalSettings = new JsonSettings();
    private final JsonNull jsonNull = new JsonNull();
    private final FieldLayouts layouts = new FieldLayouts();

    @Override
    public String name() {
        return "cjson";
    }

    @Override
    public void open(Lua lua, LuaTable table) {
        define(new Definitions(lua, table), globalSettings);
    }

    @Override
    public void reset() {
        globalSettings.reset();
    }

    private void define(Definitions json, JsonSettings settings) {
        json.function("encode", call -> encode(call, settings));
        json.function("decode", call -> decode(call, settings));
        json.function("decode_array_with_array_mt", setter(settings, MARK_ARRAYS));
        json.function(
                "encode_sparse_array", setter(settings, CONVERT_SPARSE, SPARSE_RATIO, SPARSE_SAFE));
        json.function("encode_max_depth", setter(settings, ENCODE_DEPTH));
        json.function("decode_max_depth", setter(settings, DECODE_DEPTH));
        json.function("encode_number_precision", setter(settings, PRECISION));
        json.function("encode_keep_buffer", setter(settings, KEEP_BUFFER));
        json.function("encode_invalid_numbers", setter(settings, ENCODE_INVALID));
        json.function("decode_invalid_numbers", setter(settings, DECODE_INVALID));
        json.function("new", this::create);
        json.value("null", jsonNull);
        json.string("_NAME", name());
        json.string("_VERSION", "2.1.0");
    }

    private int create(LuaCall call) {
        LuaTable table = new LuaTable(call.meter());
        call.push(table);
        define(new Definitions(call.lua(), table), new JsonSettings());
        return 1;
    }

    private static int encode(LuaCall call, JsonSettings settings) {
        requireOneArgument(call);
        try (LuaBuffer out = new LuaBuffer(call.meter(), EXPECTED_BYTES)) {
            new JsonEncoder(call, settings, out).write(call.get(1));
            return call.result(out.build());
        }
    }

    private int decode(LuaCall call, JsonSettings settings) {
        requireOneArgument(call);
        LuaString text = call.string(1);
        if (text.length() >= 2 && (text.at(0) == 0 || text.at(1) == 0)) {
            throw LuaError.of("JSON parser does not support UTF-16 or UTF-32");
        }
        try (JsonScanner scanner =
                new JsonScanner(call.meter(), text, jsonNull, settings.isOn(DECODE_INVALID))) {
            return call.result(new JsonDecoder(call, scanner, settings, layouts).readDocument());
        }
    }

    private static void requireOneArgument(LuaCall call) {
        if (call.count() != 1) {
            throw LuaError.argument(1, "expected 1 argument");
        }
    }

    /** Returns a function that sets those options whose arguments are not nil, and returns all. */
    private static Builtin setter(JsonSettings settings, JsonOption... options) {
        return call -> {
            if (call.count() > options.length) {
                throw LuaError.argument(options.length + 1, "found too many arguments");
            }
            call.setCount(options.length);
            for (int i = 0; i < options.length; i++) {
                if (!call.isNil(i + 1)) {
                    settings.set(options[i], options[i].parse(call, i + 1));
                }
                call.push(options[i].show(settings.get(options[i])));
            }
            return options.length;
        };
    }
}
