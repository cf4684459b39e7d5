package dev.olivine.json.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.olivine.json.value.JsonException;
import dev.olivine.storage.Bytes;

import java.util.HexFormat;

/** The rules for strings that JSON text and JSONPath share. */
public final class JsonStringRules {
    /** The letters that may follow a backslash, and the characters that they stand for. */
    static final String ESCAPE_LETTERS = "bfnrt\\";

    static final String ESCAPED_CHARACTERS = "\b\f\n\r\t\\";

    private static final int UNICODE_ESCAPE_BYTES = 6;

    /** Makes the error for a problem at an offset in a string. */
    public interface EscapeRefusal {
        JsonException of(String problem, int offset);
    }

    private JsonStringRules() {}

    public static boolean isBlank(int character) {
        return character <= ' '
                && (character == ' '
                        || character == '\n'
                        || character == '\r'
                        || character == '\t');
    }

    /**
     * Returns whether bytes are UTF-8, with no surrogate and no form that is longer than need be.
     */
    public static boolean isUtf8(Bytes text) {
        for (int at = 0; at < text.length(); ) {
            int lead = text.at(at++);
            if (lead >= 0x80) {
                int more = lead >= 0xF0 ? 3 : lead >= 0xE0 ? 2 : 1;
                if (lead < 0xC2 || lead > 0xF4 || more > text.length() - at) {
                    return false;
                }
                int least = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
                int most = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
                for (int end = at + more; at < end; at++, least = 0x80, most = 0xBF) {
                    if (text.at(at) < least || text.at(at) > most) {
                        return false;
                    }
                }
            }
        }
        return true;
    }

    /** Resolves the escapes of what stood between two quotes, which ends in no lone backslash. */
    public static Bytes unescape(Bytes text, int quote, EscapeRefusal refusal) {
        byte[] plain = new byte[text.length()];
        int length = 0;
        for (int at = 0; at < text.length(); ) {
            if (text.at(at) != '\\') {
                plain[length++] = (byte) text.at(at++);
            } else if (text.at(at + 1) == 'u') {
                int codePoint = codePointAt(text, at, refusal);
                byte[] encoded = Character.toString(codePoint).getBytes(UTF_8);
                System.arraycopy(encoded, 0, plain, length, encoded.length);
                length += encoded.length;
                at += UNICODE_ESCAPE_BYTES * Character.charCount(codePoint);
            } else {
                int letter = text.at(at + 1);
                int known = ESCAPE_LETTERS.indexOf(letter);
                if (known < 0 && letter != quote && letter != '/') {
                    throw refusal.of("invalid escape", at + 1);
                }
                plain[length++] = (byte) (known < 0 ? letter : ESCAPED_CHARACTERS.charAt(known));
                at += 2;
            }
        }
        return new Bytes(plain, 0, length);
    }

    private static int codePointAt(Bytes text, int at, EscapeRefusal refusal) {
        char first = unitAt(text, at, refusal);
        int next = at + UNICODE_ESCAPE_BYTES;
        if (!Character.isSurrogate(first)) {
            return first;
        } else if (next + 1 < text.length() && text.at(next) == '\\' && text.at(next + 1) == 'u') {
            char second = unitAt(text, next, refusal);
            if (Character.isSurrogatePair(first, second)) {
                return Character.toCodePoint(first, second);
            }
        }
        throw refusal.of("lone leading surrogate in hex escape", next - 1);
    }

    private static char unitAt(Bytes text, int escape, EscapeRefusal refusal) {
        int unit = 0;
        for (int at = escape + 2; at < escape + UNICODE_ESCAPE_BYTES; at++) {
            if (at >= text.length() || !HexFormat.isHexDigit(text.at(at))) {
                throw refusal.of("invalid escape", at);
            }
            unit = 16 * unit + HexFormat.fromHexDigit(text.at(at));
        }
        return (char) unit;
    }
}
