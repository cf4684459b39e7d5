package dev.olivine.server.scripting.lua.libraries;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.olivine.server.scripting.lua.Lua;
import dev.olivine.server.scripting.lua.LuaError;
import dev.olivine.server.scripting.lua.LuaStringBuffer;

import java.lang.foreign.MemorySegment;
import java.util.HexFormat;

/** A cursor over the tokens of a JSON text, which ends at its first NUL. */
final class JsonTokens {
    /** Errors show these names. */
    enum Token {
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

    /** The bytes that have a short escape, and the letter of each. */
    static final String ESCAPED = "\"\\/\b\t\n\f\r";

    static final String ESCAPE_LETTERS = "\"\\/btnfr";

    private static final int UNICODE_ESCAPE_BYTES = 6;

    private final Lua lua;
    private final MemorySegment text;
    private final JsonNumbers numbers;
    private final boolean lenient;
    private Token current = Token.END;
    private long start;
    private long end;
    private boolean hasEscapes;
    private String problem = "";

    /** If lenient, it takes the infinities, NaN, hexadecimals, a plus and leading zeros. */
    JsonTokens(Lua lua, MemorySegment text, boolean lenient) {
        this.lua = lua;
        this.text = text;
        this.numbers = new JsonNumbers(text);
        this.lenient = lenient;
    }

    Token current() {
        return current;
    }

    /** The bytes that have been read. */
    long offset() {
        return end;
    }

    Token next() {
        int c;
        do {
            start = end++;
            c = at(start);
        } while (c == ' ' || c == '\t' || c == '\n' || c == '\r');
        current =
                switch (c) {
                    case 0 -> Token.END;
                    case '{' -> Token.OBJ_BEGIN;
                    case '}' -> Token.OBJ_END;
                    case '[' -> Token.ARR_BEGIN;
                    case ']' -> Token.ARR_END;
                    case ':' -> Token.COLON;
                    case ',' -> Token.COMMA;
                    case '"' -> string();
                    case 't' -> word("true", Token.BOOLEAN);
                    case 'f' -> word("false", Token.BOOLEAN);
                    default -> c == 'n' && at(end) == 'u' ? word("null", Token.NULL) : number(c);
                };
        return current;
    }

    void expect(Token wanted, String description) {
        if (current != wanted) {
            throw unexpected(description);
        }
    }

    /** Pushes the current token, which must be a whole value. */
    void pushValue() {
        switch (current) {
            case STRING -> pushString();
            case NUMBER -> numbers.push(lua, start, end);
            case BOOLEAN -> lua.pushBoolean(at(start) == 't');
            case NULL -> lua.pushNull();
            default -> throw unexpected("value");
        }
    }

    private LuaError unexpected(String wanted) {
        String found = current == Token.ERROR ? problem : "T_" + current;
        return LuaError.of(
                "Expected " + wanted + " but found " + found + " at character " + (start + 1));
    }

    private Token word(String word, Token token) {
        for (int i = 1; i < word.length(); i++) {
            if (at(end++) != word.charAt(i)) {
                return error(start, "invalid token");
            }
        }
        return token;
    }

    private Token number(int first) {
        boolean beyondJson = numbers.isBeyondJson(start);
        if (first != '-' && (first < '0' || first > '9') && !(lenient && beyondJson)) {
            return error(start, "invalid token");
        }
        end = beyondJson && !lenient ? start : numbers.end(start);
        return end == start ? error(start, "invalid number") : Token.NUMBER;
    }

    private Token string() {
        hasEscapes = false;
        for (int c = at(end); c != '"'; c = at(end)) {
            if (c == 0) {
                return error(end, "unexpected end of string");
            } else if (c != '\\') {
                end++;
                continue;
            }
            int codePoint = escapeAt(end);
            if (codePoint < 0) {
                boolean unicode = at(end + 1) == 'u';
                return error(end, unicode ? "invalid unicode escape code" : "invalid escape code");
            }
            hasEscapes = true;
            end += escapeLength(end, codePoint);
        }
        end++;
        return Token.STRING;
    }

    private void pushString() {
        long plainFrom = start + 1;
        long last = end - 1;
        if (!hasEscapes) {
            lua.pushBytes(text, plainFrom, last - plainFrom);
            return;
        }
        try (LuaStringBuffer out = new LuaStringBuffer(lua, last - plainFrom)) {
            for (long at = plainFrom; at < last; at = Math.max(at + 1, plainFrom)) {
                if (at(at) == '\\') {
                    out.add(text, plainFrom, at - plainFrom);
                    int codePoint = escapeAt(at);
                    if (codePoint < 0x80) {
                        out.add(codePoint);
                    } else {
                        out.add(Character.toString(codePoint).getBytes(UTF_8));
                    }
                    plainFrom = at + escapeLength(at, codePoint);
                }
            }
            out.add(text, plainFrom, last - plainFrom);
            out.push();
        }
    }

    /** The code point that the escape at a backslash means, or -1. Surrogates come in pairs. */
    private int escapeAt(long backslash) {
        int known = ESCAPE_LETTERS.indexOf(at(backslash + 1));
        if (known >= 0) {
            return ESCAPED.charAt(known);
        }
        int first = codeUnitAt(backslash);
        if (first < 0 || !Character.isSurrogate((char) first)) {
            return first;
        }
        char second = (char) codeUnitAt(backslash + UNICODE_ESCAPE_BYTES);
        return Character.isSurrogatePair((char) first, second)
                ? Character.toCodePoint((char) first, second)
                : -1;
    }

    private int escapeLength(long backslash, int codePoint) {
        return at(backslash + 1) == 'u' ? UNICODE_ESCAPE_BYTES * Character.charCount(codePoint) : 2;
    }

    private int codeUnitAt(long backslash) {
        if (at(backslash) != '\\' || at(backslash + 1) != 'u') {
            return -1;
        }
        int unit = 0;
        for (int i = 2; i < UNICODE_ESCAPE_BYTES; i++) {
            if (!HexFormat.isHexDigit(at(backslash + i))) {
                return -1;
            }
            unit = unit << 4 | HexFormat.fromHexDigit(at(backslash + i));
        }
        return unit;
    }

    private Token error(long where, String what) {
        start = where;
        problem = what;
        return Token.ERROR;
    }

    private int at(long offset) {
        return FixedWidthIntegers.at(text, offset);
    }
}
