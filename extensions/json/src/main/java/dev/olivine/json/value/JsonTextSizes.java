package dev.olivine.json.value;

import dev.olivine.protocol.Integers;
import dev.olivine.storage.Bytes;

/** Works out {@link JsonValue#maxTextBytes}, without writing any text. */
final class JsonTextSizes {
    static final int BRACKETS = 2;

    private static final int QUOTES = 2;
    private static final int KEYWORD_BYTES = "false".length();
    private static final int UNSIGNED_BYTES = "18446744073709551615".length();
    private static final int DOUBLE_BYTES = "-1.2345678901234567e-308".length();
    private static final int SMALL_FRACTION_BYTES = "0.0000".length();
    private static final int UNICODE_ESCAPE_BYTES = 6;

    private JsonTextSizes() {}

    /** No text may be as long as the largest int, so that can stand for any greater length. */
    static int saturated(long bytes) {
        return (int) Math.min(bytes, Integer.MAX_VALUE);
    }

    static long ofPacked(PackedJson value) {
        return switch (value.kind()) {
            case NULL, BOOLEAN -> KEYWORD_BYTES;
            case INTEGER -> value.isLong() ? Integers.length(value.asLong()) : UNSIGNED_BYTES;
            case NUMBER -> value.places() < 0 ? DOUBLE_BYTES : ofDecimal(value);
            case STRING -> ofString(value.asBytes());
            case ARRAY -> BRACKETS + ofEntries(value.cursor(), false);
            case OBJECT -> BRACKETS + ofEntries(value.cursor(), true);
        };
    }

    static long ofNode(RopeNode node) {
        if (node instanceof RopeLeaf leaf) {
            return ofEntries(new JsonCursor(leaf, leaf.named), leaf.named);
        }
        long bytes = 0;
        for (RopeNode child : ((RopeBranch) node).children) {
            bytes += child.maxTextBytes();
        }
        return bytes;
    }

    /** Each entry counts a comma, and each name a colon. */
    private static long ofEntries(JsonCursor entry, boolean named) {
        long bytes = 0;
        while (entry.next()) {
            bytes += (named ? ofString(entry.name()) + 1 : 0) + entry.value().maxTextBytes() + 1;
        }
        return bytes;
    }

    /** Besides the digits there is a point, and perhaps some leading zeros or an exponent. */
    private static int ofDecimal(PackedJson number) {
        int digits = Integers.length(number.digits());
        return 1 + Math.clamp(number.places() + 2L, digits, digits + SMALL_FRACTION_BYTES);
    }

    private static long ofString(Bytes text) {
        long bytes = QUOTES + (long) text.length();
        for (int at = 0; at < text.length(); at++) {
            int next = text.at(at);
            if (next == '"' || next == '\\' || next == '\n' || next == '\r' || next == '\t') {
                bytes++;
            } else if (next < ' ') {
                bytes += UNICODE_ESCAPE_BYTES - 1;
            }
        }
        return bytes;
    }
}
