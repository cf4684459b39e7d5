package dev.olivine.lua.codec;

import dev.olivine.lua.value.FieldLayouts;
import dev.olivine.lua.value.LuaBuffer;
import dev.olivine.lua.value.LuaError;
import dev.olivine.lua.value.LuaString;
import dev.olivine.lua.value.Meter;
import dev.olivine.lua.value.NumeralReader;

import org.jspecify.annotations.Nullable;

/**
 * A cursor over a JSON text, which ends at its first NUL.
 *
 * <p>The caller says what it expects next. What is there instead is worked out only for the error
 * message, which names it as cjson's tokens do.
 */
final class JsonScanner implements AutoCloseable {
    private final Meter meter;
    private final LuaString text;
    private final JsonNull jsonNull;
    private final boolean lenient;
    private int offset;

    /** Takes each string that has escapes in turn. */
    private @Nullable LuaBuffer unescaped;

    /** If lenient, it takes the infinities, NaN, hexadecimals, a plus and leading zeros. */
    JsonScanner(Meter meter, LuaString text, JsonNull jsonNull, boolean lenient) {
        this.meter = meter;
        this.text = text;
        this.jsonNull = jsonNull;
        this.lenient = lenient;
    }

    /** Returns how many bytes have been read. */
    int offset() {
        return offset;
    }

    /** Steps over a byte if it is the next one after any space, and returns whether it is. */
    boolean accept(char wanted) {
        boolean isNext = peek() == wanted;
        if (isNext) {
            offset++;
        }
        return isNext;
    }

    void expect(char wanted, String description) {
        if (!accept(wanted)) {
            throw unexpected(description);
        }
    }

    LuaString readKey(FieldLayouts layouts) {
        expect('"', "object key string");
        return readString("object key string", layouts);
    }

    /** Reads a value that is not a table. */
    Object readScalar() {
        return readScalar("value");
    }

    @Override
    public void close() {
        if (unescaped != null) {
            unescaped.close();
        }
    }

    private int peek() {
        int c = text.at(offset);
        return c > ' ' ? c : skipSpace();
    }

    private int skipSpace() {
        int c = text.at(offset);
        for (; c == ' ' || c == '\t' || c == '\n' || c == '\r'; c = text.at(++offset)) {
            meter.spend(1);
        }
        return c;
    }

    /** Here and below, {@code wanted} is what an error message says was expected. */
    private Object readScalar(String wanted) {
        int first = peek();
        if (first == '"') {
            offset++;
            return readString(wanted, null);
        } else if (first == 't') {
            return readWord("true", true, wanted);
        } else if (first == 'f') {
            return readWord("false", false, wanted);
        } else if (first == 'n' && text.at(offset + 1) == 'u') {
            return readWord("null", jsonNull, wanted);
        }
        return readNumber(first, wanted);
    }

    private Object readWord(String word, Object value, String wanted) {
        for (int i = 1; i < word.length(); i++) {
            if (text.at(offset + i) != word.charAt(i)) {
                throw error(wanted, "invalid token", offset);
            }
        }
        offset += word.length();
        return value;
    }

    /** To cjson, a number is as much as C's strtod would take. */
    private Double readNumber(int first, String wanted) {
        int start = offset;
        if (first != '-' && !isDigit(first) && !(lenient && isBeyondJson())) {
            throw error(wanted, punctuationName(first), start);
        }
        NumeralReader reader = new NumeralReader(text.bytes(), start, text.length(), meter);
        double number = reader.read();
        if (reader.position() == start || (!lenient && isBeyondJson())) {
            throw error(wanted, "invalid number", start);
        }
        offset = reader.position();
        meter.spend((offset - start) / Long.BYTES);
        return number;
    }

    /** Returns whether the next number starts with a plus, a leading zero, "0x", "inf" or "nan". */
    private boolean isBeyondJson() {
        int at = text.at(offset) == '-' ? offset + 1 : offset;
        return text.at(offset) == '+'
                || (text.at(at) == '0' && isDigit(text.at(at + 1)))
                || has(at, "0x")
                || has(at, "inf")
                || has(at, "nan");
    }

    /** Returns whether a word in lower case is at an offset, in any case. */
    private boolean has(int at, String word) {
        for (int i = 0; i < word.length(); i++) {
            if (Character.toLowerCase(text.at(at + i)) != word.charAt(i)) {
                return false;
            }
        }
        return true;
    }

    private static boolean isDigit(int c) {
        return c >= '0' && c <= '9';
    }

    /** Reads from after the opening quote. */
    private LuaString readString(String wanted, @Nullable FieldLayouts ifKey) {
        byte[] bytes = text.bytes();
        int start = offset;
        int end = JsonStrings.endOfLiteral(bytes, start, meter);
        if (text.at(end) != '"') {
            return readEscaped(end, wanted);
        }
        offset = end + 1;
        return ifKey == null
                ? LuaString.copyOf(meter, bytes, start, end)
                : ifKey.name(bytes, start, end, meter);
    }

    private LuaString readEscaped(int endOfLiteral, String wanted) {
        if (unescaped == null) {
            unescaped = new LuaBuffer(meter, 0);
        }
        unescaped.setLength(0);
        unescaped.add(text.bytes(), offset, endOfLiteral);
        int end = JsonStrings.unescape(text, endOfLiteral, unescaped, meter);
        if (text.at(end) == 0) {
            throw error(wanted, "unexpected end of string", end);
        } else if (text.at(end) == '\\') {
            boolean unicode = text.at(end + 1) == 'u';
            throw error(
                    wanted, unicode ? "invalid unicode escape code" : "invalid escape code", end);
        }
        offset = end + 1;
        return unescaped.build();
    }

    /** Returns the error for a valid scalar in the wrong place, and throws that for all else. */
    private LuaError unexpected(String wanted) {
        int start = offset;
        String found =
                switch (readScalar(wanted)) {
                    case LuaString string -> "T_STRING";
                    case Double number -> "T_NUMBER";
                    case Boolean truth -> "T_BOOLEAN";
                    default -> "T_NULL";
                };
        return error(wanted, found, start);
    }

    private static String punctuationName(int c) {
        return switch (c) {
            case 0 -> "T_END";
            case '{' -> "T_OBJ_BEGIN";
            case '}' -> "T_OBJ_END";
            case '[' -> "T_ARR_BEGIN";
            case ']' -> "T_ARR_END";
            case ':' -> "T_COLON";
            case ',' -> "T_COMMA";
            default -> "invalid token";
        };
    }

    private static LuaError error(String wanted, String found, int offset) {
        return LuaError.of(
                "Expected " + wanted + " but found " + found + " at character " + (offset + 1));
    }
}
