package dev.olivine.lua.codec;

import dev.olivine.lua.value.LuaError;
import dev.olivine.lua.value.LuaString;
import dev.olivine.lua.value.Meter;

/** A cursor over the tokens of a JSON text, which ends at its first NUL. */
final class JsonTokens {
    /** Errors show these names. */
    enum JsonToken {
        OBJ_BEGIN,
        OBJ_END,
        ARR_BEGIN,
        ARR_END,
        STRING,
        NUMBER,
        BOOLEAN,
        NULL,
        COLON,
        COMMA,
        END,
        ERROR
    }

    private final Meter meter;
    private final LuaString text;
    private final JsonNumbers numbers;
    private final boolean lenient;
    private int start;
    private int end;

    /** How many bytes shorter the current string is without its escapes. */
    private int escapeBytes;

    private String problem = "";

    /** If lenient, it takes the infinities, NaN, hexadecimals, a plus and leading zeros. */
    JsonTokens(Meter meter, LuaString text, boolean lenient) {
        this.meter = meter;
        this.text = text;
        this.numbers = new JsonNumbers(text, meter);
        this.lenient = lenient;
    }

    /** Returns how many bytes have been read. */
    int offset() {
        return end;
    }

    JsonToken next() {
        int at = end;
        int c = text.at(at);
        for (; c <= ' ' && (c == ' ' || c == '\t' || c == '\n' || c == '\r'); c = text.at(++at)) {
            meter.spend(1);
        }
        start = at;
        end = at + 1;
        return switch (c) {
            case 0 -> JsonToken.END;
            case '{' -> JsonToken.OBJ_BEGIN;
            case '}' -> JsonToken.OBJ_END;
            case '[' -> JsonToken.ARR_BEGIN;
            case ']' -> JsonToken.ARR_END;
            case ':' -> JsonToken.COLON;
            case ',' -> JsonToken.COMMA;
            case '"' -> scanString();
            case 't' -> scanWord("true", JsonToken.BOOLEAN);
            case 'f' -> scanWord("false", JsonToken.BOOLEAN);
            case 'n' -> text.at(end) == 'u' ? scanWord("null", JsonToken.NULL) : scanNumber(c);
            default -> scanNumber(c);
        };
    }

    /** Throws unless the current token, which was found, is the one that is wanted. */
    void expect(JsonToken found, JsonToken wanted, String description) {
        if (found != wanted) {
            throw unexpected(found, description);
        }
    }

    LuaError unexpected(JsonToken found, String wanted) {
        String shown = found == JsonToken.ERROR ? problem : "T_" + found;
        return LuaError.of(
                "Expected " + wanted + " but found " + shown + " at character " + (start + 1));
    }

    boolean isTrue() {
        return text.at(start) == 't';
    }

    Double number() {
        return numbers.value(start, end);
    }

    LuaString string() {
        if (escapeBytes == 0) {
            return LuaString.copyOf(meter, text.bytes(), start + 1, end - 1);
        }
        LuaString string = LuaString.allocate(meter, end - start - 2 - escapeBytes);
        JsonStrings.unescape(text, start + 1, string.bytes(), meter);
        return string;
    }

    private JsonToken scanWord(String word, JsonToken token) {
        for (int i = 1; i < word.length(); i++) {
            if (text.at(end++) != word.charAt(i)) {
                return error(start, "invalid token");
            }
        }
        return token;
    }

    private JsonToken scanNumber(int first) {
        boolean isJsonStart = first == '-' || (first >= '0' && first <= '9');
        if (!isJsonStart && !(lenient && numbers.isBeyondJson(start))) {
            return error(start, "invalid token");
        }
        end = !lenient && numbers.isBeyondJson(start) ? start : numbers.end(start);
        return end == start ? error(start, "invalid number") : JsonToken.NUMBER;
    }

    private JsonToken scanString() {
        escapeBytes = 0;
        int at = JsonStrings.endOfLiteral(text.bytes(), end, meter);
        while (text.at(at) == '\\') {
            meter.spend(1);
            int codePoint = JsonStrings.escapeAt(text, at);
            if (codePoint == JsonStrings.INVALID) {
                boolean unicode = text.at(at + 1) == 'u';
                return error(at, unicode ? "invalid unicode escape code" : "invalid escape code");
            }
            int length = JsonStrings.escapeLength(text, at, codePoint);
            escapeBytes += length - JsonStrings.utf8Length(codePoint);
            at = JsonStrings.endOfLiteral(text.bytes(), at + length, meter);
        }
        end = at + 1;
        return text.at(at) == '"' ? JsonToken.STRING : error(at, "unexpected end of string");
    }

    private JsonToken error(int where, String what) {
        start = where;
        problem = what;
        return JsonToken.ERROR;
    }
}
