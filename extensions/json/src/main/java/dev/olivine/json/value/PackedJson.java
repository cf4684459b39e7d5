package dev.olivine.json.value;

import static dev.olivine.json.value.JsonEncoding.ARRAY;
import static dev.olivine.json.value.JsonEncoding.CONTAINER_HEADER_BYTES;
import static dev.olivine.json.value.JsonEncoding.DECIMAL;
import static dev.olivine.json.value.JsonEncoding.DOUBLE;
import static dev.olivine.json.value.JsonEncoding.FALSE;
import static dev.olivine.json.value.JsonEncoding.INTEGER;
import static dev.olivine.json.value.JsonEncoding.LONG_STRING;
import static dev.olivine.json.value.JsonEncoding.MAX_PACKED_BYTES;
import static dev.olivine.json.value.JsonEncoding.OBJECT;
import static dev.olivine.json.value.JsonEncoding.TRUE;
import static dev.olivine.json.value.JsonEncoding.UNSIGNED;
import static dev.olivine.json.value.JsonEncoding.WIDTH_MASK;
import static dev.olivine.json.value.JsonEncoding.read;
import static dev.olivine.json.value.JsonEncoding.valueEnd;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.table.ArraySizes;

import org.jspecify.annotations.Nullable;

import java.util.stream.DoubleStream;

/**
 * A value in the form of {@link JsonEncoding}: a scalar, or a small container with all within it.
 */
final class PackedJson extends JsonValue {
    private static final int OBJECT_BYTES = 24;

    /** Each is exact, as are digits below 2^53, so one division gives the nearest double. */
    private static final double[] POWERS_OF_TEN =
            DoubleStream.iterate(1, power -> 10 * power)
                    .limit(JsonBuilder.MAX_PLACES + 1)
                    .toArray();

    final byte[] data;
    final int start;

    /** Zero until it is asked for. Threads that race to set it find the same number. */
    private int maxTextBytes;

    PackedJson(byte[] data, int start) {
        this.data = data;
        this.start = start;
    }

    @Override
    public JsonKind kind() {
        int tag = tag();
        if (tag < 0) {
            return JsonKind.STRING;
        } else if (tag >= INTEGER) {
            return tag >= DECIMAL ? JsonKind.NUMBER : JsonKind.INTEGER;
        }
        return switch (tag) {
            case OBJECT -> JsonKind.OBJECT;
            case ARRAY -> JsonKind.ARRAY;
            case FALSE, TRUE -> JsonKind.BOOLEAN;
            case DOUBLE -> JsonKind.NUMBER;
            case UNSIGNED -> JsonKind.INTEGER;
            case LONG_STRING -> JsonKind.STRING;
            default -> JsonKind.NULL;
        };
    }

    @Override
    public int size() {
        return data[start + 1];
    }

    @Override
    public JsonCursor cursor() {
        return new JsonCursor(this);
    }

    /** Only a long string has an object and an array to itself. */
    @Override
    public long heapBytes() {
        return isSmall() ? length() : OBJECT_BYTES + ArraySizes.heapBytesOfCopy(length());
    }

    @Override
    public long maxTextBytes() {
        if (maxTextBytes == 0) {
            maxTextBytes = JsonTextSizes.saturated(JsonTextSizes.ofPacked(this));
        }
        return maxTextBytes;
    }

    @Override
    @Nullable JsonCursor find(Bytes name) {
        JsonCursor member = cursor();
        return member.advanceTo(name) ? member : null;
    }

    byte tag() {
        return data[start];
    }

    int length() {
        return valueEnd(data, start) - start;
    }

    /** Returns whether a container holds a copy of this value's bytes, rather than a reference. */
    boolean isSmall() {
        return length() <= MAX_PACKED_BYTES;
    }

    /** Returns a view of a container's entries. */
    RopeLeaf entries() {
        return new RopeLeaf(
                data,
                start + CONTAINER_HEADER_BYTES,
                valueEnd(data, start),
                size(),
                tag() == OBJECT,
                RopeLeaf.NONE_LARGE);
    }

    long digits() {
        int tag = tag();
        return tag < INTEGER
                ? read(data, start + 1, Long.BYTES)
                : read(data, start + (tag >= DECIMAL ? 2 : 1), tag & WIDTH_MASK);
    }

    int places() {
        return tag() >= DECIMAL ? data[start + 1] : -1;
    }

    double toDouble() {
        long digits = digits();
        return switch (tag()) {
            case DOUBLE -> Double.longBitsToDouble(digits);
            // The lowest bit is kept through the halving, since it can decide the rounding.
            case UNSIGNED -> 2 * (double) ((digits >>> 1) | (digits & 1));
            default -> (double) digits / POWERS_OF_TEN[Math.max(places(), 0)];
        };
    }
}
