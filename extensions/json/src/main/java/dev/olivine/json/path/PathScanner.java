package dev.olivine.json.path;

import dev.olivine.json.text.JsonParser;
import dev.olivine.json.text.JsonStringRules;
import dev.olivine.json.value.JsonException;
import dev.olivine.json.value.JsonValue;
import dev.olivine.storage.Bytes;

/** Reads the tokens of a path, and notes whether they are all within Redis's syntax. */
final class PathScanner {
    static final int END = -1;

    /** Indexes are clamped to this, which is beyond any array, and cannot overflow a sum. */
    static final long MAX_INDEX = 1L << 40;

    /** Besides letters and digits, Redis allows these in a name that has no quotes. */
    private static final String NAME_PUNCTUATION = "-_`~+#%$^/:";

    private final byte[] text;
    private int at;
    private boolean isPortable = true;

    PathScanner(byte[] text) {
        this.text = text;
    }

    boolean isPortable() {
        return isPortable;
    }

    /** Notes something that Redis 8.8 would refuse, or might evaluate otherwise. */
    void leaveRedisSyntax() {
        isPortable = false;
    }

    /** Steps over white space, and returns the next byte. */
    int peek() {
        for (; at < text.length && JsonStringRules.isBlank(text[at]); at++) {
            isPortable &= text[at] == ' ' && at > 1;
        }
        return byteAt(at);
    }

    boolean accept(char token) {
        boolean found = peek() == token;
        at += found ? 1 : 0;
        return found;
    }

    boolean accept(String token) {
        peek();
        for (int i = 0; i < token.length(); i++) {
            if (byteAt(at + i) != token.charAt(i)) {
                return false;
            }
        }
        at += token.length();
        return true;
    }

    void expect(char token) {
        if (!accept(token)) {
            throw error("expected '" + token + "'");
        }
    }

    boolean isAtName() {
        return isInName(peek());
    }

    boolean isAtString() {
        return peek() == '"' || peek() == '\'';
    }

    boolean isAtNumber() {
        return peek() == '-' || isDigit(peek());
    }

    /** Reads a name that has no quotes. */
    Bytes name() {
        if (!isAtName()) {
            throw error("expected a name, '*' or '['");
        }
        int first = at;
        int allBits = 0;
        for (; isInName(byteAt(at)); at++) {
            allBits |= text[at];
        }
        Bytes name = new Bytes(text, first, at - first);
        isPortable &= allBits >= 0;
        return allBits >= 0 ? name : utf8(name);
    }

    Bytes string() {
        int quote = text[at++];
        int first = at;
        boolean isEscaped = false;
        for (; byteAt(at) != quote; at++) {
            if (byteAt(at) == END) {
                throw error("expected a closing quote");
            } else if (text[at] == '\\') {
                isEscaped = true;
                at++;
                isPortable &= byteAt(at) == quote || byteAt(at) == '\\';
            }
        }
        Bytes content = utf8(new Bytes(text, first, at++ - first));
        return isEscaped
                ? JsonStringRules.unescape(
                        content, quote, (problem, offset) -> errorAt(first + offset, problem))
                : content;
    }

    long integer() {
        boolean isNegative = accept('-');
        if (!isDigit(byteAt(at)) || (byteAt(at) == '0' && isDigit(byteAt(at + 1)))) {
            throw error("expected an integer");
        }
        long magnitude = 0;
        for (; isDigit(byteAt(at)); at++) {
            magnitude = Math.min(10 * magnitude + text[at] - '0', MAX_INDEX);
        }
        return isNegative ? -magnitude : magnitude;
    }

    JsonValue number() {
        int first = at;
        for (; isDigit(byteAt(at)) || "+-.eE".indexOf(byteAt(at)) >= 0; at++) {
            isPortable &= text[at] <= '9';
        }
        try {
            return JsonParser.parse(new Bytes(text, first, at - first));
        } catch (JsonException e) {
            throw errorAt(first, "expected a number");
        }
    }

    JsonException error(String problem) {
        return errorAt(Math.min(at, text.length), problem);
    }

    private Bytes utf8(Bytes content) {
        if (!JsonStringRules.isUtf8(content)) {
            throw errorAt(content.offset(), "expected UTF-8");
        }
        return content;
    }

    private int byteAt(int offset) {
        return offset < text.length ? text[offset] & 0xFF : END;
    }

    private static JsonException errorAt(int offset, String problem) {
        return new JsonException("Error occurred at position " + offset + ", " + problem);
    }

    private static boolean isInName(int next) {
        return ((next | 0x20) >= 'a' && (next | 0x20) <= 'z')
                || isDigit(next)
                || next >= 0x80
                || (next != END && NAME_PUNCTUATION.indexOf(next) >= 0);
    }

    private static boolean isDigit(int next) {
        return next >= '0' && next <= '9';
    }
}
