package dev.olivine.json.path;

import dev.olivine.json.value.JsonCursor;
import dev.olivine.json.value.JsonKind;
import dev.olivine.json.value.JsonValue;
import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** A value that a path has selected, and its place in the document. */
public final class JsonMatch {
    private final JsonValue value;
    private final @Nullable JsonMatch parent;
    private final @Nullable Bytes name;
    private final int index;
    private final int depth;

    private JsonMatch(
            JsonValue value, @Nullable JsonMatch parent, @Nullable Bytes name, int index) {
        this.value = value;
        this.parent = parent;
        this.name = name;
        this.index = index;
        this.depth = parent == null ? 0 : parent.depth + 1;
    }

    public static JsonMatch root(JsonValue value) {
        return new JsonMatch(value, null, null, 0);
    }

    public static List<JsonValue> values(List<JsonMatch> matches) {
        if (matches.size() == 1) {
            return List.of(matches.getFirst().value);
        }
        List<JsonValue> values = new ArrayList<>(matches.size());
        for (JsonMatch match : matches) {
            values.add(match.value);
        }
        return values;
    }

    /**
     * Orders places so that no edit moves one that comes later: what is inside a container comes
     * before it, and an array's elements come last to first.
     */
    public static int compareForEditing(JsonMatch a, JsonMatch b) {
        int common = Math.min(a.depth, b.depth);
        int order = compareAtOneDepth(a.ancestorAt(common), b.ancestorAt(common));
        return order != 0 ? order : b.depth - a.depth;
    }

    public JsonMatch member(Bytes memberName, JsonValue member) {
        return new JsonMatch(member, this, memberName, 0);
    }

    JsonMatch element(int elementIndex, JsonValue element) {
        return new JsonMatch(element, this, null, elementIndex);
    }

    /** Returns the place of the entry on which a cursor over this container stands. */
    JsonMatch child(JsonCursor cursor) {
        return value.kind() == JsonKind.OBJECT
                ? member(cursor.name(), cursor.value())
                : element(cursor.position(), cursor.value());
    }

    public JsonValue value() {
        return value;
    }

    /** Returns the container's place. The root has none. */
    public JsonMatch parent() {
        return Objects.requireNonNull(parent);
    }

    /** Returns the name of a member, or null for an element. */
    public @Nullable Bytes name() {
        return name;
    }

    public int index() {
        return index;
    }

    /** Returns how many containers it lies within. */
    public int depth() {
        return depth;
    }

    /** Returns whether this is the same place as another, or lies inside it. */
    public boolean isWithin(JsonMatch other) {
        return depth >= other.depth && compareAtOneDepth(ancestorAt(other.depth), other) == 0;
    }

    /** Returns a path that selects only this place, in a syntax that Redis reads. */
    public Bytes toPath() {
        return Bytes.of(appendPath(new StringBuilder()).toString());
    }

    private StringBuilder appendPath(StringBuilder path) {
        if (parent == null) {
            return path.append('$');
        } else if (name == null) {
            return parent.appendPath(path).append('[').append(index).append(']');
        }
        String escaped = name.toString().replace("\\", "\\\\").replace("\"", "\\\"");
        return parent.appendPath(path).append("[\"").append(escaped).append("\"]");
    }

    /** Returns the place of the container at a depth, or this place at its own. */
    public JsonMatch ancestorAt(int wantedDepth) {
        return depth == wantedDepth ? this : parent().ancestorAt(wantedDepth);
    }

    private static int compareAtOneDepth(JsonMatch a, JsonMatch b) {
        if (a == b || a.depth == 0) {
            return 0;
        }
        int order = compareAtOneDepth(a.parent(), b.parent());
        if (order != 0) {
            return order;
        }
        return a.name != null && b.name != null ? a.name.compareTo(b.name) : b.index - a.index;
    }
}
