package dev.olivine.lua.compiler;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.olivine.lua.compiler.SymbolTable.Symbol;
import dev.olivine.lua.value.LuaError;

import java.util.Arrays;

/** A position in a source. It counts lines, steps over space and comments, and reads strings. */
abstract class SourceReader {
    static final int END_OF_INPUT = -1;
    static final int NO_BRACKET = -1;

    private static final String ESCAPE_LETTERS = "abfnrtv";
    private static final String ESCAPED = "\u0007\b\f\n\r\t\u000b";
    private static final int MAX_ESCAPE_DIGITS = 3;
    private static final int MAX_QUOTED_BYTES = 1024;

    final Compilation compilation;
    final SymbolTable symbols;
    final byte[] source;
    int offset;
    int line = 1;

    final int end;

    /** The string that is being read, without its escapes. */
    private byte[] text = new byte[64];

    private int textLength;

    SourceReader(Compilation compilation, byte[] source, int from, int to) {
        this.compilation = compilation;
        this.symbols = new SymbolTable(compilation);
        this.source = source;
        this.offset = from;
        this.end = to;
    }

    static boolean isDigit(int c) {
        return c >= '0' && c <= '9';
    }

    final int peek(int ahead) {
        return offset + ahead < end ? source[offset + ahead] & 0xFF : END_OF_INPUT;
    }

    /** Returns a syntax error that quotes some text, which like a C string ends at a NUL. */
    final LuaError errorNear(String problem, String near) {
        int nul = near.indexOf(0);
        return compilation.error(
                line, problem + " near '" + (nul < 0 ? near : near.substring(0, nul)) + "'");
    }

    static String excerpt(byte[] bytes, int from, int to) {
        return new String(bytes, from, Math.min(to - from, MAX_QUOTED_BYTES), ISO_8859_1);
    }

    final void skipSpaceAndComments() {
        while (true) {
            int c = peek(0);
            if (c == ' ' || c == '\t' || c == '\f' || c == 0x0B) {
                offset++;
            } else if (isLineEnd(c)) {
                skipLineEnd();
            } else if (c == '-' && peek(1) == '-') {
                offset += 2;
                skipComment();
            } else {
                return;
            }
        }
    }

    /** Returns the number of equals signs if a long bracket such as "[==[" is here. */
    final int bracketLevel(char bracket) {
        int level = equalsSigns();
        return peek(0) == bracket && peek(level + 1) == bracket ? level : NO_BRACKET;
    }

    /** Returns how many equals signs follow the next byte. */
    final int equalsSigns() {
        int count = 0;
        while (peek(count + 1) == '=') {
            count++;
        }
        return count;
    }

    final Symbol readLongString(int level) {
        readLongBrackets(level, "string");
        return symbols.intern(text, 0, textLength);
    }

    final Symbol readQuotedString() {
        int quote = peek(0);
        offset++;
        textLength = 0;
        for (int c = peek(0); c != quote; c = peek(0)) {
            if (c == END_OF_INPUT) {
                throw errorNear("unfinished string", TokenType.END_OF_SOURCE.spelling);
            } else if (isLineEnd(c)) {
                throw errorInString("unfinished string", quote);
            }
            offset++;
            if (c != '\\') {
                append(c);
            } else if (peek(0) != END_OF_INPUT) {
                append(readEscape(quote));
            }
        }
        offset++;
        return symbols.intern(text, 0, textLength);
    }

    private static boolean isLineEnd(int c) {
        return c == '\n' || c == '\r';
    }

    /** A line ends with either byte, or with both in either order. */
    private void skipLineEnd() {
        offset += isLineEnd(peek(1)) && peek(1) != peek(0) ? 2 : 1;
        line++;
    }

    private void skipComment() {
        int level = bracketLevel('[');
        if (level != NO_BRACKET) {
            readLongBrackets(level, "comment");
            return;
        }
        int at = offset;
        while (at < end && !isLineEnd(source[at])) {
            at++;
        }
        offset = at;
    }

    /** Takes a second "[[" for text, as Valkey and Redis do, though stock Lua 5.1 refuses it. */
    private void readLongBrackets(int level, String what) {
        offset += level + 2;
        textLength = 0;
        if (isLineEnd(peek(0))) {
            skipLineEnd();
        }
        for (int c = peek(0); c != ']' || bracketLevel(']') != level; c = peek(0)) {
            if (c == END_OF_INPUT) {
                throw errorNear("unfinished long " + what, TokenType.END_OF_SOURCE.spelling);
            } else if (isLineEnd(c)) {
                skipLineEnd();
                append('\n');
            } else {
                offset++;
                append(c);
            }
        }
        offset += level + 2;
    }

    private int readEscape(int quote) {
        int c = peek(0);
        if (isLineEnd(c)) {
            skipLineEnd();
            return '\n';
        } else if (!isDigit(c)) {
            offset++;
            int known = ESCAPE_LETTERS.indexOf(c);
            return known < 0 ? c : ESCAPED.charAt(known);
        }
        int code = 0;
        for (int digits = 0; digits < MAX_ESCAPE_DIGITS && isDigit(peek(0)); digits++) {
            code = 10 * code + source[offset++] - '0';
        }
        if (code > 0xFF) {
            throw errorInString("escape sequence too large", quote);
        }
        return code;
    }

    private LuaError errorInString(String problem, int quote) {
        return errorNear(problem, (char) quote + excerpt(text, 0, textLength));
    }

    private void append(int c) {
        if (textLength == text.length) {
            compilation.hold(textLength);
            text = Arrays.copyOf(text, 2 * textLength);
        }
        text[textLength++] = (byte) c;
    }
}
