package dev.olivine.json.value;

import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

/**
 * A JSON value, to be read. Each method that is for one {@link #kind} must be called only for it.
 *
 * <p>One that came from {@link JsonDocument#root} is a view, which is good until the document next
 * changes. Any other is immutable.
 */
public abstract sealed class JsonValue permits PackedJson, LargeContainer {
    /** The most containers that may lie within one another, as in Redis. */
    public static final int MAX_DEPTH = 127;

    JsonValue() {}

    public abstract JsonKind kind();

    /** Returns the number of a container's elements or members. */
    public abstract int size();

    /** Returns a cursor that stands before a container's first element or member. */
    public abstract JsonCursor cursor();

    /** Returns the heap that the value takes, in constant time. */
    public abstract long heapBytes();

    /**
     * Returns a close upper bound on the length of the value's text with no white space. That can
     * be six times its heap. Large parts remember theirs, so after an edit only what is new is
     * read.
     */
    public abstract long maxTextBytes();

    /** Returns a cursor that stands on an object's member, or null if it has none of that name. */
    abstract @Nullable JsonCursor find(Bytes name);

    /** Returns the element of an array, whose index must be below its size. */
    public final JsonValue element(int index) {
        return cursor().moveTo(index).value();
    }

    /** Returns a member, or null if there is none or this is not an object. */
    public final @Nullable JsonValue member(Bytes name) {
        JsonCursor found = kind() == JsonKind.OBJECT ? find(name) : null;
        return found == null ? null : found.value();
    }

    public final boolean asBoolean() {
        return packed().tag() == JsonEncoding.TRUE;
    }

    /** Returns whether this is an integer within the range of a long. */
    public final boolean isLong() {
        return kind() == JsonKind.INTEGER && packed().tag() != JsonEncoding.UNSIGNED;
    }

    /** Returns an integer's 64 bits, which are unsigned unless it {@link #isLong}. */
    public final long asLong() {
        return packed().digits();
    }

    /** Returns the double that is nearest to an integer or a number. */
    public final double asDouble() {
        return packed().toDouble();
    }

    /**
     * Returns by how many decimal places {@link #asLong} is shifted, for a number that is kept as
     * its digits, and otherwise -1. Such a number is printed with no conversion from binary.
     */
    public final int decimalPlaces() {
        return packed().places();
    }

    /** Returns a view of a string's UTF-8, with no quotes or escapes. */
    public final Bytes asBytes() {
        return JsonEncoding.text(packed().data, packed().start);
    }

    /** Returns how many containers lie within one another here. It visits the whole value. */
    public final int depth() {
        if (!kind().isContainer()) {
            return 0;
        }
        int deepest = 0;
        for (JsonCursor child = cursor(); child.next(); ) {
            deepest = Math.max(deepest, child.value().depth());
        }
        return deepest + 1;
    }

    /**
     * Compares by content. The order of members does not matter.
     *
     * @param acrossKinds whether an integer can equal a number, as 1 and 1.0
     */
    public final boolean isEqualTo(JsonValue other, boolean acrossKinds) {
        JsonKind kind = kind();
        if (kind != other.kind()) {
            return acrossKinds
                    && kind.isNumeric()
                    && other.kind().isNumeric()
                    && compareNumber(other) == 0;
        }
        return switch (kind) {
            case NULL -> true;
            case BOOLEAN -> asBoolean() == other.asBoolean();
            case INTEGER -> isLong() == other.isLong() && asLong() == other.asLong();
            case NUMBER -> compareNumber(other) == 0;
            case STRING -> asBytes().equals(other.asBytes());
            case ARRAY, OBJECT -> size() == other.size() && hasChildrenOf(other, acrossKinds);
        };
    }

    /** Orders two numeric values. Two longs are compared exactly, and the two zeros are equal. */
    public final int compareNumber(JsonValue other) {
        return isLong() && other.isLong()
                ? Long.compare(asLong(), other.asLong())
                : Double.compare(asDouble() + 0.0, other.asDouble() + 0.0);
    }

    public static JsonValue of(boolean value) {
        return new JsonBuilder().bool(value).build();
    }

    public static JsonValue of(long value) {
        return new JsonBuilder().integer(value).build();
    }

    /** Takes a finite number. */
    public static JsonValue of(double value) {
        return new JsonBuilder().number(value).build();
    }

    /** Takes valid UTF-8. */
    public static JsonValue of(Bytes text) {
        return new JsonBuilder().string(text).build();
    }

    /** Returns an array or an object with nothing in it. */
    public static JsonValue empty(JsonKind kind) {
        JsonBuilder builder = new JsonBuilder();
        return builder.end(builder.begin(), kind, 0).build();
    }

    private boolean hasChildrenOf(JsonValue other, boolean acrossKinds) {
        JsonCursor theirs = other.cursor();
        for (JsonCursor mine = cursor(); mine.next() && theirs.next(); ) {
            JsonValue peer = kind() == JsonKind.ARRAY ? theirs.value() : other.member(mine.name());
            if (peer == null || !mine.value().isEqualTo(peer, acrossKinds)) {
                return false;
            }
        }
        return true;
    }

    private PackedJson packed() {
        return (PackedJson) this;
    }
}
