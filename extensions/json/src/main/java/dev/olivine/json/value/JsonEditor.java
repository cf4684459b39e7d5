package dev.olivine.json.value;

import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;

/**
 * Makes changed copies of containers. Each copies about a kilobyte, and in a large container also
 * the few nodes above that. Now and then an object's index is rebuilt, at a cost that is constant
 * for each of the insertions or removals since the last time.
 */
public final class JsonEditor {
    private final LongConsumer memory;

    /** Takes what to tell of each allocation. That may throw. */
    public JsonEditor(LongConsumer memory) {
        this.memory = memory;
    }

    /** Replaces an array's elements from one index up to another. */
    public JsonValue splice(JsonValue array, int from, int to, List<JsonValue> elements) {
        JsonBuilder added = new JsonBuilder(0, memory);
        for (JsonValue element : elements) {
            added.value(element);
        }
        int size = array.size() - (to - from) + elements.size();
        return replace(
                array,
                from,
                to,
                added.entriesSince(0, JsonKind.ARRAY, elements.size()),
                size,
                null);
    }

    /** Sets an object's member. A new one comes last. */
    public JsonValue put(JsonValue object, Bytes name, JsonValue value) {
        int expectedBytes =
                name.length() + (int) Math.min(value.heapBytes(), JsonEncoding.MAX_PACKED_BYTES);
        RopeLeaf member =
                new JsonBuilder(expectedBytes, memory)
                        .name(name)
                        .value(value)
                        .entriesSince(0, JsonKind.OBJECT, 1);
        MemberIndex index = indexOf(object);
        JsonCursor old = object.find(name);
        if (old != null) {
            return replace(
                    object, old.position(), old.position() + 1, member, object.size(), index);
        }
        int end = object instanceof LargeContainer large ? large.rope.count : object.size();
        return replace(
                object,
                end,
                end,
                member,
                object.size() + 1,
                index != null && index.add(name, end) ? index : null);
    }

    /** Removes an object's member, if it has it. */
    public JsonValue remove(JsonValue object, Bytes name) {
        JsonCursor old = object.find(name);
        if (old == null) {
            return object;
        }
        MemberIndex index = indexOf(object);
        JsonValue rest =
                replace(
                        object,
                        old.position(),
                        old.position() + 1,
                        index == null ? RopeLeaf.NO_ENTRIES : RopeLeaf.VACANCY,
                        object.size() - 1,
                        index);
        return rest instanceof LargeContainer large && large.rope.count > 2 * large.size()
                ? withoutVacancies(rest)
                : rest;
    }

    /** Applies a merge patch, as RFC 7396 defines it. An absent target is null. */
    public JsonValue merge(@Nullable JsonValue target, JsonValue patch) {
        if (patch.kind() != JsonKind.OBJECT) {
            return patch;
        }
        JsonValue merged =
                target != null && target.kind() == JsonKind.OBJECT
                        ? target
                        : JsonValue.empty(JsonKind.OBJECT);
        for (JsonCursor member = patch.cursor(); member.next(); ) {
            Bytes name = member.name();
            merged =
                    member.value().kind() == JsonKind.NULL
                            ? remove(merged, name)
                            : put(merged, name, merge(merged.member(name), member.value()));
        }
        return merged;
    }

    /** Replaces entries. The result has this size, and this index if one is still true for it. */
    private JsonValue replace(
            JsonValue container,
            int from,
            int to,
            RopeLeaf added,
            int size,
            @Nullable MemberIndex index) {
        if (container instanceof PackedJson packed) {
            RopeLeaf entries = packed.entries().spliced(from, to, added, memory);
            return entries.isPackable() ? entries.pack() : LargeContainer.of(entries, memory);
        } else if (size == 0) {
            return JsonValue.empty(container.kind());
        }
        List<RopeNode> nodes = new ArrayList<>(2);
        ((LargeContainer) container).rope.spliceInto(nodes, from, to, added, memory);
        RopeNode rope = RopeBranch.over(nodes, memory);
        if (rope instanceof RopeLeaf leaf && leaf.count == size && leaf.isPackable()) {
            return leaf.spliced(0, 0, RopeLeaf.NO_ENTRIES, memory).pack();
        }
        return LargeContainer.of(rope, container.kind() == JsonKind.OBJECT, size, index, memory);
    }

    private JsonValue withoutVacancies(JsonValue object) {
        JsonBuilder copy = new JsonBuilder(0, memory);
        long mark = copy.begin();
        for (JsonCursor member = object.cursor(); member.next(); ) {
            copy.name(member.name()).value(member.value());
        }
        return copy.end(mark, JsonKind.OBJECT, object.size()).build();
    }

    private static @Nullable MemberIndex indexOf(JsonValue object) {
        return object instanceof LargeContainer large ? large.index : null;
    }
}
