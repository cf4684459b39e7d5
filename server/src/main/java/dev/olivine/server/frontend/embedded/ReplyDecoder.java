package dev.olivine.server.frontend.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.olivine.protocol.Integers;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/**
 * Turns a reply that this server wrote into Java values. RESP3's types take their RESP2 shapes, so
 * HELLO makes no difference to a caller.
 */
public final class ReplyDecoder {
    /** What "txt:" takes at the start of a verbatim string. */
    private static final int FORMAT_BYTES = 4;

    private final byte[] bytes;
    private int at;

    public ReplyDecoder(byte[] bytes) {
        this.bytes = bytes;
    }

    public @Nullable Object next() {
        byte type = bytes[at];
        int start = at + 1;
        while (bytes[at] != '\r') {
            at++;
        }
        int length = at - start;
        at += 2;
        return switch (type) {
            case '+' -> new String(bytes, start, length, UTF_8);
            case '-' -> new ErrorReply(new String(bytes, start, length, UTF_8));
            case ':' -> Integers.parse(bytes, start, length);
            case ',' -> Arrays.copyOfRange(bytes, start, start + length);
            case '#' -> bytes[start] == 't' ? 1L : 0L;
            case '_' -> null;
            case '$' -> string(count(start, length), 0);
            case '=' -> string(count(start, length), FORMAT_BYTES);
            case '*', '~' -> list(count(start, length));
            case '%' -> list(2 * count(start, length));
            default ->
                    throw new IllegalStateException("a reply of the unknown type " + (char) type);
        };
    }

    private int count(int start, int length) {
        return (int) Integers.parse(bytes, start, length);
    }

    private byte @Nullable [] string(int length, int skipped) {
        if (length < 0) {
            return null;
        }
        byte[] string = Arrays.copyOfRange(bytes, at + skipped, at + length);
        at += length + 2;
        return string;
    }

    private @Nullable List<@Nullable Object> list(int count) {
        if (count < 0) {
            return null;
        }
        List<@Nullable Object> elements = new ArrayList<>(count);
        while (elements.size() < count) {
            elements.add(next());
        }
        return Collections.unmodifiableList(elements);
    }
}
