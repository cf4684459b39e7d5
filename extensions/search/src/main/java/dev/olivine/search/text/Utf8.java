package dev.olivine.search.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.olivine.storage.Bytes;

/** Converts between the bytes of requests and values, and the text that they hold. */
public final class Utf8 {
    private static final int MAX_QUOTED_CHARS = 128;

    private Utf8() {}

    public static String text(Bytes bytes) {
        return new String(bytes.array(), bytes.offset(), bytes.length(), UTF_8);
    }

    public static Bytes bytes(String text) {
        return Bytes.of(text.getBytes(UTF_8));
    }

    /** Returns the start of a client's text, in the form that an error reply takes. */
    public static String excerpt(String text) {
        return bytes(text.substring(0, Math.min(text.length(), MAX_QUOTED_CHARS))).toString();
    }
}
