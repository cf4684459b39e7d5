package dev.olivine.lua.codec;

import dev.olivine.lua.value.LuaBuffer;
import dev.olivine.lua.value.LuaString;
import dev.olivine.lua.value.Meter;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.HexFormat;

/**
 * The escapes of JSON's strings. Bytes above ASCII go through as they are, in both directions.
 *
 * <p>Text without escapes is searched a word of eight bytes at a time, and copied whole. Where
 * there is one escape there are often many, so from there a block is converted byte by byte. A
 * word's first byte is its lowest.
 */
final class JsonStrings {
    /** The bytes that have a short escape, and the letter of each. */
    private static final String ESCAPED = "\"\\/\b\t\n\f\r";

    private static final String LETTERS = "\"\\/btnfr";

    private static final int INVALID = -1;
    private static final int DELETE = 0x7F;
    private static final int UNICODE_ESCAPE_BYTES = 6;

    /** How each byte is written, as a word whose highest byte is the length. */
    private static final long[] SPELLINGS = new long[256];

    /** For each letter of a short escape, the byte that it means, or 0. */
    private static final byte[] MEANINGS = new byte[256];

    /** Room for the quotes and the last block, so that a long string moves the output once. */
    private static final int SPARE_BYTES = 160;

    private static final int BLOCK_BYTES = 24;

    /** A search stops after so many bytes, so that a script can be killed inside a long string. */
    private static final int MAX_RUN_BYTES = 4096;

    private static final int BYTES_PER_STEP = 64;
    private static final int LENGTH_SHIFT = Long.SIZE - Byte.SIZE;
    private static final long ONES = 0x0101010101010101L;
    private static final long HIGH_BITS = ONES << 7;
    private static final VarHandle WORDS =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    static {
        for (char c = 0; c < SPELLINGS.length; c++) {
            boolean isControl = c < ' ' || c == DELETE;
            SPELLINGS[c] =
                    pack(isControl ? "\\u" + HexFormat.of().toHexDigits(c) : String.valueOf(c));
        }
        for (int i = 0; i < ESCAPED.length(); i++) {
            SPELLINGS[ESCAPED.charAt(i)] = pack("\\" + LETTERS.charAt(i));
            MEANINGS[LETTERS.charAt(i)] = (byte) ESCAPED.charAt(i);
        }
    }

    private JsonStrings() {}

    /** Writes a string with its quotes. */
    static void write(LuaString text, LuaBuffer out, Meter meter) {
        byte[] bytes = text.bytes();
        if (bytes.length > MAX_RUN_BYTES) {
            out.makeRoom(bytes.length + SPARE_BYTES);
        }
        out.add('"');
        for (int at = 0; at < bytes.length; ) {
            int block = bytes.length - at > BLOCK_BYTES ? copyRun(bytes, at, out, meter) : at;
            at = Math.min(block + BLOCK_BYTES, bytes.length);
            escapeBlock(bytes, block, at, out);
        }
        out.add('"');
    }

    /** Copies words that need no escape, and returns where it stopped. */
    private static int copyRun(byte[] text, int from, LuaBuffer out, Meter meter) {
        int last = Math.min(from + MAX_RUN_BYTES, text.length - Long.BYTES);
        int at = from;
        while (at <= last && !needsEscape((long) WORDS.get(text, at))) {
            at += Long.BYTES;
        }
        meter.spend(2 + (at - from) / BYTES_PER_STEP);
        out.add(text, from, at);
        return at;
    }

    private static void escapeBlock(byte[] text, int from, int to, LuaBuffer out) {
        byte[] target = out.arrayWithRoom((to - from) * UNICODE_ESCAPE_BYTES + Long.BYTES);
        int length = out.length();
        for (int at = from; at < to; at++) {
            long spelling = SPELLINGS[text[at] & 0xFF];
            WORDS.set(target, length, spelling);
            length += (int) (spelling >>> LENGTH_SHIFT);
        }
        out.setLength(length);
    }

    private static boolean needsEscape(long word) {
        return (below(word, ' ')
                        | equalTo(word, '"')
                        | equalTo(word, '\\')
                        | equalTo(word, '/')
                        | equalTo(word, DELETE))
                != 0;
    }

    /** Returns the offset of the next quote, backslash or NUL, or else the text's length. */
    static int endOfLiteral(byte[] text, int from, Meter meter) {
        for (int at = from; ; at += Long.BYTES) {
            long marks = literalEnds(wordAt(text, at));
            if (marks != 0) {
                return at + bytesBefore(marks);
            }
            meter.spend(1);
        }
    }

    /**
     * Adds what a text stands for from an offset on, and returns where that ends: at a quote, a NUL
     * or an invalid escape.
     */
    static int unescape(LuaString text, int from, LuaBuffer out, Meter meter) {
        int at = from;
        while (true) {
            int blockEnd = at + BLOCK_BYTES;
            at = unescapeBlock(text, at, blockEnd, out);
            meter.spend(1);
            if (at < blockEnd) {
                int length = text.at(at) == '\\' ? addUnicode(text, at, out) : INVALID;
                if (length == INVALID) {
                    return at;
                }
                at += length;
            }
        }
    }

    /** Converts plain bytes and short escapes, and returns where it stopped. */
    private static int unescapeBlock(LuaString text, int from, int to, LuaBuffer out) {
        byte[] target = out.arrayWithRoom(to - from);
        int length = out.length();
        int at = from;
        while (at < to) {
            int c = text.at(at);
            if (c != '\\' && c != '"' && c != 0) {
                target[length++] = (byte) c;
                at++;
            } else if (c == '\\' && MEANINGS[text.at(at + 1)] != 0) {
                target[length++] = MEANINGS[text.at(at + 1)];
                at += 2;
            } else {
                break;
            }
        }
        out.setLength(length);
        return at;
    }

    /**
     * Adds an escaped code point, and returns the escape's length or INVALID. Surrogates come in
     * pairs.
     */
    private static int addUnicode(LuaString text, int backslash, LuaBuffer out) {
        int codePoint = codeUnitAt(text, backslash);
        if (Character.isSurrogate((char) codePoint)) {
            char first = (char) codePoint;
            char second = (char) codeUnitAt(text, backslash + UNICODE_ESCAPE_BYTES);
            codePoint =
                    Character.isSurrogatePair(first, second)
                            ? Character.toCodePoint(first, second)
                            : INVALID;
        }
        if (codePoint == INVALID) {
            return INVALID;
        }
        addUtf8(codePoint, out);
        return UNICODE_ESCAPE_BYTES * Character.charCount(codePoint);
    }

    private static void addUtf8(int codePoint, LuaBuffer out) {
        int length = codePoint < 0x80 ? 1 : codePoint < 0x800 ? 2 : codePoint < 0x10000 ? 3 : 4;
        int shift = 6 * (length - 1);
        out.add(length == 1 ? codePoint : 0xFF00 >> length | codePoint >> shift);
        for (shift -= 6; shift >= 0; shift -= 6) {
            out.add(0x80 | (codePoint >> shift & 0x3F));
        }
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

    private static long pack(String text) {
        return wordAt(LuaString.of(text).bytes(), 0) | (long) text.length() << LENGTH_SHIFT;
    }

    /** Returns eight bytes, of which those past the end are zero. */
    private static long wordAt(byte[] text, int at) {
        if (at <= text.length - Long.BYTES) {
            return (long) WORDS.get(text, at);
        }
        long word = 0;
        for (int i = text.length - 1; i >= at; i--) {
            word = word << Byte.SIZE | (text[i] & 0xFF);
        }
        return word;
    }

    private static long literalEnds(long word) {
        return equalTo(word, '"') | equalTo(word, '\\') | equalTo(word, 0);
    }

    /** Returns how many bytes come before the first that is marked. */
    private static int bytesBefore(long marks) {
        return Long.numberOfTrailingZeros(marks) / Byte.SIZE;
    }

    private static long equalTo(long word, int c) {
        return below(word ^ (ONES * c), 1);
    }

    /** Marks, by its high bit, the first byte that is less than a bound, and maybe later ones. */
    private static long below(long word, int bound) {
        return (word - ONES * bound) & ~word & HIGH_BITS;
    }
}
