package dev.olivine.json.path;

import dev.olivine.json.value.JsonKind;
import dev.olivine.json.value.JsonValue;
import dev.olivine.storage.Bytes;

import java.util.ArrayList;
import java.util.List;

/** A path, a literal or a function's result within a filter. */
interface FilterOperand {
    /** Takes the value that {@code @} stands for. */
    List<JsonValue> values(JsonValue current, PathWalk walk);

    static FilterOperand literal(JsonValue value) {
        List<JsonValue> values = List.of(value);
        return (current, walk) -> values;
    }

    /**
     * As in Redis, {@code $} in a filter of this path means the value at which this path begins.
     */
    static FilterOperand path(List<PathSegment> segments, boolean isRelative) {
        return (current, walk) -> {
            JsonValue start = isRelative ? current : walk.root;
            return JsonMatch.values(new PathWalk(segments, start, walk.budget).matches(start));
        };
    }

    default FilterTest exists() {
        return (current, walk) -> !values(current, walk).isEmpty();
    }

    /** The function {@code count}. */
    default FilterOperand count() {
        return (current, walk) -> List.of(JsonValue.of(values(current, walk).size()));
    }

    /** The function {@code value}, which gives nothing unless there is exactly one. */
    default FilterOperand single() {
        return (current, walk) -> {
            List<JsonValue> values = values(current, walk);
            return values.size() == 1 ? values : List.of();
        };
    }

    /** The function {@code length}, of a container, or of a string in code points. */
    default FilterOperand length() {
        return (current, walk) -> {
            List<JsonValue> lengths = new ArrayList<>(1);
            for (JsonValue value : values(current, walk)) {
                if (value.kind().isContainer()) {
                    lengths.add(JsonValue.of(value.size()));
                } else if (value.kind() == JsonKind.STRING) {
                    walk.budget.spend(value.heapBytes() / Long.BYTES);
                    lengths.add(JsonValue.of(codePoints(value.asBytes())));
                }
            }
            return lengths;
        };
    }

    private static long codePoints(Bytes utf8) {
        long count = 0;
        for (int at = 0; at < utf8.length(); at++) {
            count += (utf8.at(at) & 0xC0) == 0x80 ? 0 : 1;
        }
        return count;
    }
}
