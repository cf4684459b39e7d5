package dev.olivine.server.scripting;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.olivine.lua.value.LuaString;
import dev.olivine.lua.value.LuaTable;
import dev.olivine.lua.value.Meter;

/** The names of the fields that make a table stand for a reply other than an array. */
final class ReplyTags {
    static final LuaString ERROR = LuaString.of("err");
    static final LuaString STATUS = LuaString.of("ok");
    static final LuaString DOUBLE = LuaString.of("double");
    static final LuaString BIG_NUMBER = LuaString.of("big_number");
    static final LuaString MAP = LuaString.of("map");
    static final LuaString SET = LuaString.of("set");

    /** Its value is a table with the fields {@link #FORMAT} and {@link #STRING}. */
    static final LuaString VERBATIM = LuaString.of("verbatim_string");

    static final LuaString FORMAT = LuaString.of("format");
    static final LuaString STRING = LuaString.of("string");

    /** Marks an error as already counted in the statistics. The name is Valkey's. */
    static final LuaString COUNTED = LuaString.of("ignore_error_stats_update");

    private ReplyTags() {}

    /** Returns a table with one field. */
    static LuaTable tagged(Meter meter, LuaString tag, Object value) {
        LuaTable table = new LuaTable(meter, 0, 1);
        table.define(tag, value);
        return table;
    }

    static LuaTable tagged(Meter meter, LuaString tag, String text) {
        return tagged(meter, tag, LuaString.adopt(meter, text.getBytes(ISO_8859_1)));
    }
}
