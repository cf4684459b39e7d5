package dev.olivine.lua.codec;

import dev.olivine.lua.value.LuaBuffer;
import dev.olivine.lua.value.LuaString;
import dev.olivine.lua.value.Meter;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HexFormat;

/**
 * The escapes of JSON's strings. Bytes above ASCII go through as they are, in both directions.
 *
 * <p>Most of a string needs no escape, so the search for the next one takes eight bytes at a time.
 */
final class JsonStrings {
    static final int INVALID = -1;

    /** The bytes that have a short escape, and the letter of each. */
    private static final String ESCAPED = "\"\\/\b\t\n\f\r";

    private static final String LETTERS = "\"\\/btnfr";

    private static final int DELETE = 0x7F;
    private static final int UNICODE_ESCAPE_BYTES = 6;

    /** For each byte, the letter of the escape that it is written with, or 0. */
    private static final byte[] LETTER_OF = new byte[256];

    /** For each letter of a short escape, the byte that it means, or 0. */
    private static final byte[] MEANING_OF = new byte[256];

    private static final int BYTES_PER_STEP = 64;
    private static final long ONES = 0x0101010101010101L;
    private static final long HIGH_BITS = ONES << 7;
    private static final VarHandle WORDS =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    static {
        Arrays.fill(LETTER_OF, 0, ' ', (byte) 'u');
        LETTER_OF[DELETE] = 'u';
        for (int i = 0; i < ESCAPED.length(); i++) {
            LETTER_OF[ESCAPED.charAt(i)] = (byte) LETTERS.charAt(i);
            MEANING_OF[LETTERS.charAt(i)] = (byte) ESCAPED.charAt(i);
        }
    }

    private JsonStrings() {}

    /** Writes a string with its quotes. */
    static void write(LuaString text, LuaBuffer out, Meter meter) {
        byte[] bytes = text.bytes();
        out.add('"');
        for (int from = 0; from < bytes.length; ) {
            int to = endOfUnescaped(bytes, from, meter);
            out.add(bytes, from, to);
            if (to < bytes.length) {
                writeEscape(bytes[to] & 0xFF, out);
            }
            from = to + 1;
        }
        out.add('"');
    }

    /** Returns the offset of the next quote, backslash or NUL, or else the text's length. */
    static int endOfLiteral(byte[] text, int from, Meter meter) {
        int at = from;
        for (; at <= text.length - Long.BYTES; at += Long.BYTES) {
            long word = (long) WORDS.get(text, at);
            long found = equalTo(word, '"') | equalTo(word, '\\') | equalTo(word, 0);
            if (found != 0) {
                return at + Long.numberOfTrailingZeros(found) / Byte.SIZE;
            }
            spendOnRun(at - from, meter);
        }
        while (at < text.length && text[at] != '"' && text[at] != '\\' && text[at] != 0) {
            at++;
        }
        return at;
    }

    /**
     * Returns the code point of the escape at a backslash, or INVALID. Surrogates come in pairs.
     */
    static int escapeAt(LuaString text, int backslash) {
        int meaning = MEANING_OF[text.at(backslash + 1)];
        if (meaning != 0) {
            return meaning;
        }
        int first = codeUnitAt(text, backslash);
        if (first == INVALID || !Character.isSurrogate((char) first)) {
            return first;
        }
        char second = (char) codeUnitAt(text, backslash + UNICODE_ESCAPE_BYTES);
        return Character.isSurrogatePair((char) first, second)
                ? Character.toCodePoint((char) first, second)
                : INVALID;
    }

    static int escapeLength(LuaString text, int backslash, int codePoint) {
        return text.at(backslash + 1) == 'u'
                ? UNICODE_ESCAPE_BYTES * Character.charCount(codePoint)
                : 2;
    }

    static int utf8Length(int codePoint) {
        return codePoint < 0x80 ? 1 : codePoint < 0x800 ? 2 : codePoint < 0x10000 ? 3 : 4;
    }

    /** Fills an array with what the text from an offset stands for. Its escapes must be valid. */
    static void unescape(LuaString text, int from, byte[] target, Meter meter) {
        int at = from;
        for (int filled = 0; filled < target.length; ) {
            meter.spend(1);
            if (text.at(at) == '\\') {
                int codePoint = escapeAt(text, at);
                at += escapeLength(text, at, codePoint);
                filled += putUtf8(codePoint, target, filled);
            } else {
                int run = endOfLiteral(text.bytes(), at, meter) - at;
                System.arraycopy(text.bytes(), at, target, filled, run);
                at += run;
                filled += run;
            }
        }
    }

    private static int putUtf8(int codePoint, byte[] target, int at) {
        int length = utf8Length(codePoint);
        int rest = codePoint;
        for (int i = length - 1; i > 0; i--, rest >>= 6) {
            target[at + i] = (byte) (0x80 | (rest & 0x3F));
        }
        target[at] = (byte) (length == 1 ? rest : 0xFF00 >> length | rest);
        return length;
    }

    private static int codeUnitAt(LuaString text, int backslash) {
        if (text.at(backslash) != '\\' || text.at(backslash + 1) != 'u') {
            return INVALID;
        }
        int unit = 0;
        for (int i = 2; i < UNICODE_ESCAPE_BYTES; i++) {
            if (!HexFormat.isHexDigit(text.at(backslash + i))) {
                return INVALID;
            }
            unit = unit << 4 | HexFormat.fromHexDigit(text.at(backslash + i));
        }
        return unit;
    }

    private static void writeEscape(int c, LuaBuffer out) {
        out.add('\\');
        out.add(LETTER_OF[c]);
        if (LETTER_OF[c] == 'u') {
            out.add('0');
            out.add('0');
            out.add(HexFormat.of().toHighHexDigit(c));
            out.add(HexFormat.of().toLowHexDigit(c));
        }
    }

    /** Returns the offset of the next byte that needs an escape, or else the text's length. */
    private static int endOfUnescaped(byte[] text, int from, Meter meter) {
        meter.spend(1);
        int at = from;
        for (; at <= text.length - Long.BYTES; at += Long.BYTES) {
            long word = (long) WORDS.get(text, at);
            long found =
                    below(word, ' ')
                            | equalTo(word, '"')
                            | equalTo(word, '\\')
                            | equalTo(word, '/')
                            | equalTo(word, DELETE);
            if (found != 0) {
                return at + Long.numberOfTrailingZeros(found) / Byte.SIZE;
            }
            spendOnRun(at - from, meter);
        }
        while (at < text.length && LETTER_OF[text[at] & 0xFF] == 0) {
            at++;
        }
        return at;
    }

    private static void spendOnRun(int runBytes, Meter meter) {
        if ((runBytes & (BYTES_PER_STEP - 1)) == BYTES_PER_STEP - Long.BYTES) {
            meter.spend(1);
        }
    }

    private static long equalTo(long word, int c) {
        return below(word ^ (ONES * c), 1);
    }

    /** Sets the high bit of the first byte that is less than a bound, and maybe of later ones. */
    private static long below(long word, int bound) {
        return (word - ONES * bound) & ~word & HIGH_BITS;
    }
}
