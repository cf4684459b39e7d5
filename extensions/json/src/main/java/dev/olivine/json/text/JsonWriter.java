package dev.olivine.json.text;

import dev.olivine.json.value.JsonBuilder;
import dev.olivine.json.value.JsonCursor;
import dev.olivine.json.value.JsonDocument;
import dev.olivine.json.value.JsonException;
import dev.olivine.json.value.JsonValue;
import dev.olivine.protocol.Integers;
import dev.olivine.storage.Bytes;

import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.function.LongConsumer;

/** Writes values as one JSON text, byte for byte as RedisJSON does. */
public final class JsonWriter {
    /** The longest text, which is the longest string that Redis's clients expect. */
    public static final int MAX_BYTES = 512 << 20;

    private static final int INITIAL_BYTES = 64;
    private static final int MAX_NUMBER_BYTES = 48;

    /** A larger value is measured first, since doubling a buffer takes up to thrice the text. */
    private static final int MEASURED_BYTES = 256 << 10;

    /** A number is printed with an exponent unless its point falls within these places. */
    private static final int MAX_WHOLE_DIGITS = 16;

    private static final int MAX_LEADING_ZEROS = 4;

    private final JsonLayout layout;
    private final boolean hasLines;
    private final LongConsumer memory;
    private byte[] buffer = new byte[INITIAL_BYTES];
    private int size;
    private int depth;

    /** Whether the innermost open container has an entry. */
    private boolean hasEntry;

    /** Takes what to tell of each allocation. That may throw. */
    public JsonWriter(JsonLayout layout, LongConsumer memory) {
        this.layout = layout;
        this.hasLines = layout.newline().length() + layout.indent().length() > 0;
        this.memory = memory;
    }

    /** Returns a value's text with no white space, in UTF-8. */
    public static Bytes compact(JsonValue value) {
        JsonWriter writer = new JsonWriter(JsonLayout.COMPACT, JsonBuilder.UNMETERED);
        if (value.heapBytes() > MEASURED_BYTES) {
            writer.ensure((int) Math.min(value.maxTextBytes(), MAX_BYTES));
        }
        return writer.value(value).text();
    }

    /** Throws if a value could not be saved, because its text might be too long. */
    public static void requireWritable(JsonValue value) {
        if (value.heapBytes() > JsonDocument.MAX_BYTES
                && value.maxTextBytes() > MAX_BYTES - MAX_NUMBER_BYTES) {
            throw new JsonException(
                    "ERR a JSON document's text may be at most " + (MAX_BYTES >> 20) + " MB");
        }
    }

    private static JsonException tooLong() {
        return new JsonException("ERR a JSON reply may be at most " + (MAX_BYTES >> 20) + " MB");
    }

    /** Returns a view of what has been written. */
    public Bytes text() {
        return new Bytes(buffer, 0, size);
    }

    public JsonWriter value(JsonValue value) {
        switch (value.kind()) {
            case NULL -> ascii("null");
            case BOOLEAN -> ascii(value.asBoolean() ? "true" : "false");
            case INTEGER -> integer(value);
            case NUMBER -> number(value);
            case STRING -> string(value.asBytes());
            case ARRAY -> {
                begin('[');
                for (JsonCursor element = value.cursor(); element.next(); ) {
                    element().value(element.value());
                }
                end(']');
            }
            case OBJECT -> {
                begin('{');
                for (JsonCursor member = value.cursor(); member.next(); ) {
                    member(member.name()).value(member.value());
                }
                end('}');
            }
        }
        return this;
    }

    /** Writes values as the elements of an array. */
    public JsonWriter array(List<JsonValue> elements) {
        begin('[');
        for (int i = 0; i < elements.size(); i++) {
            element().value(elements.get(i));
        }
        return end(']');
    }

    /** Opens a container with its bracket. */
    public JsonWriter begin(char bracket) {
        put(bracket);
        depth++;
        hasEntry = false;
        return this;
    }

    /** Begins an object's member. Its value comes next. */
    public JsonWriter member(Bytes name) {
        element().string(name);
        put(':');
        put(layout.space());
        return this;
    }

    public JsonWriter end(char bracket) {
        depth--;
        if (hasEntry) {
            newLine();
        }
        put(bracket);
        hasEntry = true;
        return this;
    }

    private JsonWriter element() {
        if (hasEntry) {
            put(',');
        }
        hasEntry = true;
        newLine();
        return this;
    }

    private void newLine() {
        if (hasLines) {
            put(layout.newline());
            for (int level = 0; level < depth; level++) {
                put(layout.indent());
            }
        }
    }

    private void string(Bytes text) {
        put('"');
        int plainFrom = 0;
        for (int at = 0; at < text.length(); at++) {
            int next = text.at(at);
            if (next < ' ' || next == '"' || next == '\\') {
                put(text.slice(plainFrom, at));
                escape(next);
                plainFrom = at + 1;
            }
        }
        put(text.slice(plainFrom, text.length()));
        put('"');
    }

    private void escape(int character) {
        int known = JsonStringRules.ESCAPED_CHARACTERS.indexOf(character);
        put('\\');
        if (known >= 0 || character == '"') {
            put(known < 0 ? '"' : JsonStringRules.ESCAPE_LETTERS.charAt(known));
        } else {
            ascii("u00" + HexFormat.of().toHexDigits((byte) character));
        }
    }

    private void integer(JsonValue value) {
        if (value.isLong()) {
            ensure(Integers.MAX_LENGTH);
            size = Integers.writeOver(value.asLong(), buffer, size);
        } else {
            ascii(Long.toUnsignedString(value.asLong()));
        }
    }

    private void number(JsonValue value) {
        if (value.decimalPlaces() >= 0) {
            decimal(value.asLong() < 0, Math.abs(value.asLong()), -value.decimalPlaces());
            return;
        }
        // Java prints the shortest digits that give the double back, in another layout.
        String text = Double.toString(value.asDouble());
        int exponentAt = text.indexOf('E');
        int end = exponentAt < 0 ? text.length() : exponentAt;
        long digits = 0;
        for (int at = 0; at < end; at++) {
            digits = text.charAt(at) < '0' ? digits : 10 * digits + text.charAt(at) - '0';
        }
        int exponent = exponentAt < 0 ? 0 : Integer.parseInt(text, end + 1, text.length(), 10);
        decimal(text.charAt(0) == '-', digits, exponent - (end - 1 - text.indexOf('.')));
    }

    /** Writes digits times ten to a power. */
    private void decimal(boolean isNegative, long allDigits, int power) {
        long digits = allDigits;
        int scale = digits == 0 ? 0 : power;
        for (; digits != 0 && digits % 10 == 0; digits /= 10) {
            scale++;
        }
        ensure(MAX_NUMBER_BYTES);
        if (isNegative) {
            put('-');
        }
        int point = Integers.length(digits) + scale;
        if (point > MAX_WHOLE_DIGITS || point < -MAX_LEADING_ZEROS) {
            digits(digits, 1);
            put('e');
            size = Integers.write(point - 1, buffer, size);
        } else if (point <= 0) {
            ascii("0.");
            zeros(-point);
            size = Integers.write(digits, buffer, size);
        } else {
            digits(digits, point);
            if (scale >= 0) {
                zeros(scale);
                ascii(".0");
            }
        }
    }

    /** Writes digits, with a point after so many of them unless no more follow. */
    private void digits(long digits, int whole) {
        int point = size + whole;
        size = Integers.write(digits, buffer, size);
        if (point < size) {
            System.arraycopy(buffer, point, buffer, point + 1, size++ - point);
            buffer[point] = '.';
        }
    }

    private void zeros(int count) {
        for (int i = 0; i < count; i++) {
            put('0');
        }
    }

    private void ascii(String text) {
        for (int i = 0; i < text.length(); i++) {
            put(text.charAt(i));
        }
    }

    private void put(char character) {
        ensure(1);
        buffer[size++] = (byte) character;
    }

    private void put(Bytes bytes) {
        ensure(bytes.length());
        bytes.copyTo(buffer, size);
        size += bytes.length();
    }

    private void ensure(int more) {
        if (more > buffer.length - size) {
            if (more > MAX_BYTES - size) {
                throw tooLong();
            }
            // A long string is followed by a quote and brackets, which should not double the
            // buffer.
            int capacity =
                    Math.min(Math.max(size + more + INITIAL_BYTES, 2 * buffer.length), MAX_BYTES);
            memory.accept(capacity - buffer.length);
            buffer = Arrays.copyOf(buffer, capacity);
        }
    }
}
