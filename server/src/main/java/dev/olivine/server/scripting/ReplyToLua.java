package dev.olivine.server.scripting;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.olivine.protocol.Doubles;
import dev.olivine.protocol.Integers;
import dev.olivine.server.scripting.lua.Lua;

/** Turns a command's reply into a Lua value. */
final class ReplyToLua {
    /** The field that marks an error as already counted in the statistics. The name is Valkey's. */
    static final String COUNTED = "ignore_error_stats_update";

    private static final int FORMAT_BYTES = "txt".length();
    private static final int SLOTS_PER_LEVEL = 8;

    private final Lua lua;
    private final byte[] reply;
    private int at;

    private ReplyToLua(Lua lua, byte[] reply, int start) {
        this.lua = lua;
        this.reply = reply;
        this.at = start;
    }

    /** Pushes the one whole reply that starts at an offset. */
    static void push(Lua lua, byte[] reply, int start) {
        new ReplyToLua(lua, reply, start).next();
    }

    /** Pushes a table with one field. */
    static void pushTagged(Lua lua, String tag, String text) {
        lua.newTable(0, 1);
        lua.pushText(text);
        lua.set(-2, tag);
    }

    private void next() {
        byte type = reply[at];
        int from = at + 1;
        int end = from;
        while (reply[end] != '\r') {
            end++;
        }
        at = end + 2;
        int length = end - from;
        switch (type) {
            case ':' -> lua.pushNumber((double) Integers.parse(reply, from, length));
            case '$' -> bulk(count(from, length));
            case '*' -> array(count(from, length));
            case '%', '~' -> keyed(count(from, length), type == '%');
            case '_' -> lua.pushNil();
            case '#' -> lua.pushBoolean(reply[from] == 't');
            case '+' -> tagged("ok", from, length);
            case '(' -> tagged("big_number", from, length);
            case '=' -> verbatim(count(from, length));
            case ',' -> {
                lua.newTable(0, 1);
                lua.pushNumber(Doubles.parse(reply, from, length));
                lua.set(-2, "double");
            }
            case '-' -> {
                tagged("err", from, length);
                lua.pushBoolean(true);
                lua.set(-2, COUNTED);
            }
            default ->
                    throw new IllegalStateException(
                            new String(reply, from - 1, length + 1, ISO_8859_1));
        }
    }

    private int count(int from, int length) {
        return (int) Integers.parse(reply, from, length);
    }

    private void tagged(String tag, int from, int length) {
        lua.newTable(0, 1);
        lua.pushBytes(reply, from, length);
        lua.set(-2, tag);
    }

    private void bulk(int length) {
        if (length < 0) {
            lua.pushBoolean(false);
        } else {
            lua.pushBytes(reply, at, length);
            at += length + 2;
        }
    }

    private void array(int count) {
        if (count < 0) {
            lua.pushBoolean(false);
            return;
        }
        lua.reserve(SLOTS_PER_LEVEL);
        lua.newTable(count, 0);
        for (int item = 1; item <= count; item++) {
            next();
            lua.set(-2, item);
        }
    }

    private void keyed(int count, boolean isMap) {
        lua.reserve(SLOTS_PER_LEVEL);
        lua.newTable(0, 1);
        lua.newTable(0, 0);
        for (int i = 0; i < count; i++) {
            next();
            if (isMap) {
                next();
            } else {
                lua.pushBoolean(true);
            }
            lua.set(-3);
        }
        lua.set(-2, isMap ? "map" : "set");
    }

    private void verbatim(int length) {
        lua.newTable(0, 1);
        tagged("string", at + FORMAT_BYTES + 1, length - FORMAT_BYTES - 1);
        lua.pushBytes(reply, at, FORMAT_BYTES);
        lua.set(-2, "format");
        lua.set(-2, "verbatim_string");
        at += length + 2;
    }
}
