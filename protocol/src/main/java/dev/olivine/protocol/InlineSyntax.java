package dev.olivine.protocol;

import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;

/**
 * Splits and quotes the words of an inline command, a redis.conf line or a manifest line.
 *
 * <p>White space separates words. Double quotes allow {@code \n}, {@code \r}, {@code \t}, {@code
 * \b}, {@code \a} and {@code \xHH}; single quotes allow only {@code \'}. Quoted and bare text that
 * touch make one word.
 */
public final class InlineSyntax {
    private final byte[] line;
    private final int end;

    private int at;

    private InlineSyntax(byte[] line, int from, int to) {
        this.line = line;
        this.at = from;
        this.end = to;
    }

    /**
     * Splits {@code line[from, to)} into words.
     *
     * @throws ProtocolException if a quote is left open
     */
    public static List<byte[]> split(byte[] line, int from, int to) throws ProtocolException {
        return new InlineSyntax(line, from, to).words();
    }

    /** Writes a word so that {@link #split} reads it back, in quotes only if it needs them. */
    public static String quote(byte[] word) {
        StringBuilder text = new StringBuilder();
        boolean bare = word.length > 0;
        for (byte b : word) {
            boolean plain = b >= ' ' && b <= '~' && b != '"' && b != '\\';
            bare &= plain && b != ' ' && b != '\'';
            if (plain) {
                text.append((char) b);
            } else {
                text.append("\\x").append(HexFormat.of().toHexDigits(b));
            }
        }
        return bare ? text.toString() : "\"" + text + "\"";
    }

    private List<byte[]> words() throws ProtocolException {
        List<byte[]> words = new ArrayList<>();
        while (at < end) {
            if (isSpace(line[at])) {
                at++;
            } else {
                words.add(nextWord());
            }
        }
        return words;
    }

    private byte[] nextWord() throws ProtocolException {
        int start = at;
        while (at < end && !isSpace(line[at]) && line[at] != '"' && line[at] != '\'') {
            at++;
        }
        if (at == end || isSpace(line[at])) {
            return Arrays.copyOfRange(line, start, at);
        }
        ByteArrayOutputStream word = new ByteArrayOutputStream();
        word.write(line, start, at - start);
        while (at < end && !isSpace(line[at])) {
            byte b = line[at++];
            if (b == '"' || b == '\'') {
                readQuoted(b, word);
            } else {
                word.write(b);
            }
        }
        return word.toByteArray();
    }

    private void readQuoted(byte quote, ByteArrayOutputStream word) throws ProtocolException {
        while (at < end) {
            byte b = line[at++];
            if (b == quote) {
                return;
            }
            boolean escape = b == '\\' && at < end && (quote == '"' || line[at] == '\'');
            word.write(escape ? readEscape() : b);
        }
        throw ProtocolException.malformed("unbalanced quotes in request");
    }

    private int readEscape() {
        byte b = line[at++];
        if (b == 'x'
                && at + 1 < end
                && HexFormat.isHexDigit(line[at])
                && HexFormat.isHexDigit(line[at + 1])) {
            at += 2;
            return HexFormat.fromHexDigit(line[at - 2]) << 4 | HexFormat.fromHexDigit(line[at - 1]);
        }
        return switch (b) {
            case 'n' -> '\n';
            case 'r' -> '\r';
            case 't' -> '\t';
            case 'b' -> '\b';
            case 'a' -> 7;
            default -> b;
        };
    }

    private static boolean isSpace(byte b) {
        return b == ' ' || (b >= '\t' && b <= '\r');
    }
}
