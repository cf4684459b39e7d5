package dev.olivine.json.text;

import dev.olivine.json.value.JsonBuilder;
import dev.olivine.json.value.JsonException;
import dev.olivine.json.value.JsonKind;
import dev.olivine.json.value.JsonValue;
import dev.olivine.protocol.Doubles;
import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

import java.math.BigInteger;
import java.util.function.LongConsumer;

/** Parses JSON text. Its errors are worded and placed as RedisJSON's are. */
public final class JsonParser {
    private static final int END = -1;

    /**
     * A decimal of no more digits is the shortest text of its double, so it can be kept as it is.
     */
    private static final int MAX_EXACT_DIGITS = 15;

    private static final int MAX_LONG_DIGITS = 18;
    private static final int MAX_UNSIGNED_DIGITS = 20;

    private final byte[] text;
    private final int start;
    private final int end;
    private final LongConsumer memory;
    private final JsonBuilder out;
    private final @Nullable FloatPrecision precision;
    private int at;

    private JsonParser(
            Bytes source,
            JsonBuilder out,
            @Nullable FloatPrecision precision,
            LongConsumer memory) {
        this.text = source.array();
        this.start = source.offset();
        this.end = start + source.length();
        this.at = start;
        this.out = out;
        this.precision = precision;
        this.memory = memory;
    }

    /** Parses a text that is known to be small, or throws a {@link JsonException}. */
    public static JsonValue parse(Bytes text) {
        return parse(text, null, JsonBuilder.UNMETERED);
    }

    /**
     * Parses a text, or throws a {@link JsonException}.
     *
     * @param precision what to round the numbers at the start of each array to, if anything
     * @param memory is told of each allocation, and may throw
     */
    public static JsonValue parse(
            Bytes text, @Nullable FloatPrecision precision, LongConsumer memory) {
        JsonBuilder out = new JsonBuilder(text.length(), memory);
        JsonParser parser = new JsonParser(text, out, precision, memory);
        parser.value(0);
        if (parser.peekToken() != END) {
            throw parser.error("trailing characters");
        }
        return out.build();
    }

    /** Adds a number from its text, which may then be kept as its digits. */
    static void addNumber(String number, JsonBuilder out) {
        new JsonParser(Bytes.of(number), out, null, JsonBuilder.UNMETERED).number();
    }

    private void value(int depth) {
        switch (peekToken()) {
            case '"' -> out.string(string());
            case '{' -> object(depth + 1);
            case '[' -> array(depth + 1);
            case 't' -> keyword("true").bool(true);
            case 'f' -> keyword("false").bool(false);
            case 'n' -> keyword("null").nullValue();
            case END -> throw error("EOF while parsing a value");
            default -> number();
        }
    }

    private void array(int depth) {
        long mark = begin(depth);
        int count = 0;
        FloatPrecision rounding = precision;
        for (; hasEntry(']', count, "a list"); count++) {
            if (rounding != null && isAtNumber()) {
                rounded(rounding);
            } else {
                rounding = null;
                value(depth);
            }
        }
        out.end(mark, JsonKind.ARRAY, count);
    }

    private void object(int depth) {
        long mark = begin(depth);
        int count = 0;
        for (; hasEntry('}', count, "an object"); count++) {
            if (peek() != '"') {
                throw error(peek() == END ? "EOF while parsing a value" : "key must be a string");
            }
            out.name(string());
            if (peekToken() != ':') {
                throw error(peek() == END ? "EOF while parsing an object" : "expected `:`");
            }
            at++;
            value(depth);
        }
        out.end(mark, JsonKind.OBJECT, count);
    }

    private long begin(int depth) {
        if (depth > JsonValue.MAX_DEPTH) {
            throw error("recursion limit exceeded");
        }
        at++;
        return out.begin();
    }

    /** Steps up to a container's next entry, or over its end. */
    private boolean hasEntry(char closer, int entriesSoFar, String container) {
        int next = peekToken();
        if (next == closer) {
            at++;
            return false;
        } else if (next == END) {
            throw error("EOF while parsing " + container);
        } else if (entriesSoFar > 0) {
            if (!accept(',')) {
                throw error("expected `,` or `" + closer + "`");
            } else if (peekToken() == closer) {
                throw error("trailing comma");
            }
        }
        return true;
    }

    private JsonBuilder keyword(String word) {
        for (int i = 0; i < word.length(); i++) {
            if (!accept(word.charAt(i))) {
                throw error(peek() == END ? "EOF while parsing a value" : "expected ident");
            }
        }
        return out;
    }

    private Bytes string() {
        int first = ++at;
        boolean isEscaped = false;
        int allBits = 0;
        for (; at < end && text[at] != '"'; at++) {
            int next = text[at];
            allBits |= next;
            if (next == '\\') {
                isEscaped = true;
                at++;
            } else if (next >= 0 && next < ' ') {
                throw error("control character (\\u0000-\\u001F) found while parsing a string");
            }
        }
        if (at >= end) {
            throw error("EOF while parsing a string");
        }
        Bytes content = new Bytes(text, first, at - first);
        if (allBits < 0 && !JsonStringRules.isUtf8(content)) {
            throw error("invalid unicode code point");
        } else if (isEscaped) {
            memory.accept(content.length());
            content =
                    JsonStringRules.unescape(
                            content, '"', (problem, offset) -> errorAt(first + offset, problem));
        }
        at++;
        return content;
    }

    private void number() {
        int first = at;
        boolean isWhole = skipNumber();
        boolean isNegative = text[first] == '-';
        long digits = 0;
        int count = 0;
        int point = at - 1;
        int next = isNegative ? first + 1 : first;
        for (; next < at && text[next] <= '9'; next++) {
            if (text[next] == '.') {
                point = next;
            } else if (count > 0 || text[next] != '0') {
                digits = 10 * digits + text[next] - '0';
                count++;
            }
        }
        int places = at - 1 - point;
        if (isNegative && count == 0) {
            out.number(-0.0);
        } else if (isWhole && count <= MAX_LONG_DIGITS) {
            out.integer(isNegative ? -digits : digits);
        } else if (next == at && count <= MAX_EXACT_DIGITS && places <= JsonBuilder.MAX_PLACES) {
            out.decimal(isNegative ? -digits : digits, places);
        } else if (isWhole && count <= MAX_UNSIGNED_DIGITS && fits64Bits(first)) {
            if (isNegative) {
                out.integer(-digits);
            } else {
                out.unsigned(digits);
            }
        } else {
            out.number(doubleSince(first));
        }
    }

    private boolean fits64Bits(int first) {
        BigInteger whole = new BigInteger(new Bytes(text, first, at - first).toString());
        return whole.bitLength() <= (whole.signum() < 0 ? Long.SIZE - 1 : Long.SIZE);
    }

    private void rounded(FloatPrecision rounding) {
        int first = at;
        skipNumber();
        double value = rounding.round(doubleSince(first));
        if (!Double.isFinite(value)) {
            throw errorAt(at - 1, "value out of range for " + rounding);
        }
        rounding.add(value, out);
    }

    private double doubleSince(int first) {
        double value = Doubles.parseBound(text, first, at - first);
        if (Double.isInfinite(value)) {
            throw errorAt(at - 1, "number out of range");
        }
        return value;
    }

    /** Checks a number's syntax, and returns whether it has neither fraction nor exponent. */
    private boolean skipNumber() {
        if (!isAtNumber()) {
            throw error("expected value");
        }
        accept('-');
        if (!accept('0')) {
            skipDigits();
        } else if (isAtDigit()) {
            throw error("invalid number");
        }
        int wholeEnd = at;
        if (accept('.')) {
            skipDigits();
        }
        if (accept('e') || accept('E')) {
            if (!accept('+')) {
                accept('-');
            }
            skipDigits();
        }
        return at == wholeEnd;
    }

    private void skipDigits() {
        if (!isAtDigit()) {
            throw error(peek() == END ? "EOF while parsing a value" : "invalid number");
        }
        while (isAtDigit()) {
            at++;
        }
    }

    private boolean isAtNumber() {
        return peek() == '-' || isAtDigit();
    }

    private boolean isAtDigit() {
        return peek() >= '0' && peek() <= '9';
    }

    private boolean accept(char wanted) {
        boolean found = peek() == wanted;
        at += found ? 1 : 0;
        return found;
    }

    private int peek() {
        return at < end ? text[at] & 0xFF : END;
    }

    private int peekToken() {
        while (at < end && JsonStringRules.isBlank(text[at])) {
            at++;
        }
        return peek();
    }

    private JsonException error(String problem) {
        return errorAt(at, problem);
    }

    private JsonException errorAt(int offset, String problem) {
        int line = 1;
        int column = 0;
        for (int i = start; i <= offset && i < end; i++) {
            line += text[i] == '\n' ? 1 : 0;
            column = text[i] == '\n' ? 0 : column + 1;
        }
        return new JsonException(problem + " at line " + line + " column " + column);
    }
}
