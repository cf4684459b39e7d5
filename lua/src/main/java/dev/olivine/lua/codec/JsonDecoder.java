package dev.olivine.lua.codec;

import dev.olivine.lua.codec.JsonTokens.JsonToken;
import dev.olivine.lua.value.LuaError;
import dev.olivine.lua.value.LuaString;
import dev.olivine.lua.value.LuaTable;
import dev.olivine.lua.vm.LuaCall;

import org.jspecify.annotations.Nullable;

/**
 * Builds the value that a JSON text stands for. Tables grow a value at a time, since the order of
 * their keys depends on how they grew.
 */
final class JsonDecoder {
    private final LuaCall call;
    private final JsonTokens tokens;
    private final JsonSettings settings;
    private final JsonNull jsonNull;
    private @Nullable OpenTable innermost;

    JsonDecoder(LuaCall call, JsonTokens tokens, JsonSettings settings, JsonNull jsonNull) {
        this.call = call;
        this.tokens = tokens;
        this.settings = settings;
        this.jsonNull = jsonNull;
    }

    Object readDocument() {
        JsonToken token = tokens.next();
        Object document = startValue(token);
        for (OpenTable open = innermost; open != null; open = innermost) {
            call.meter().spend(2);
            token = tokens.next();
            if (token == (open.isArray ? JsonToken.ARR_END : JsonToken.OBJ_END)) {
                innermost = open.close();
            } else {
                readEntry(open, token);
            }
        }
        tokens.expect(tokens.next(), JsonToken.END, "the end");
        return document;
    }

    private void readEntry(OpenTable open, JsonToken first) {
        JsonToken token = first;
        if (open.position > 0) {
            tokens.expect(
                    token,
                    JsonToken.COMMA,
                    open.isArray ? "comma or array end" : "comma or object end");
            token = tokens.next();
        }
        if (open.isArray) {
            open.table.set(++open.position, startValue(token));
            return;
        }
        tokens.expect(token, JsonToken.STRING, "object key string");
        LuaString key = tokens.string();
        tokens.expect(tokens.next(), JsonToken.COLON, "colon");
        open.position++;
        open.table.set(key, startValue(tokens.next()));
    }

    /** Returns the value that starts with a token. A table is still empty, and is now open. */
    private Object startValue(JsonToken token) {
        return switch (token) {
            case STRING -> tokens.string();
            case NUMBER -> tokens.number();
            case BOOLEAN -> tokens.isTrue();
            case NULL -> jsonNull;
            case ARR_BEGIN, OBJ_BEGIN -> open(token == JsonToken.ARR_BEGIN);
            default -> throw tokens.unexpected(token, "value");
        };
    }

    private LuaTable open(boolean isArray) {
        int depth = OpenTable.depthInside(innermost);
        if (depth > settings.get(JsonOption.DECODE_DEPTH) || !OpenTable.hasRoom(call)) {
            throw LuaError.of(
                    "Found too many nested data structures ("
                            + depth
                            + ") at character "
                            + tokens.offset());
        }
        LuaTable table = new LuaTable(call.meter());
        innermost = new OpenTable(call, innermost, table, isArray);
        if (isArray && settings.isOn(JsonOption.MARK_ARRAYS)) {
            LuaTable metatable = new LuaTable(call.meter(), 0, 1);
            metatable.define(JsonLibrary.ARRAY_MARK, true);
            metatable.makeReadOnly();
            table.setMetatable(metatable);
        }
        return table;
    }
}
