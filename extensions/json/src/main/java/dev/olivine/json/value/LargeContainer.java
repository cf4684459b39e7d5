package dev.olivine.json.value;

import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;

/**
 * An array or an object that is too large to be packed. Its entries are in a rope.
 *
 * <p>An object with many members also has a {@link MemberIndex}, which gives positions in the rope.
 * So that those stay true, a member that is removed from such an object leaves a vacant entry.
 */
final class LargeContainer extends JsonValue {
    private static final int OBJECT_BYTES = 32;
    private static final int MAX_UNINDEXED_MEMBERS = 16;

    final RopeNode rope;
    final @Nullable MemberIndex index;
    private final boolean isObject;
    private final int size;

    private LargeContainer(RopeNode rope, boolean isObject, int size, @Nullable MemberIndex index) {
        this.rope = rope;
        this.isObject = isObject;
        this.size = size;
        this.index = index;
    }

    /** Makes a container of entries, none of which is vacant. */
    static LargeContainer of(RopeLeaf entries, LongConsumer memory) {
        List<RopeNode> leaves = new ArrayList<>();
        entries.cutInto(leaves, memory);
        return of(RopeBranch.over(leaves, memory), entries.named, entries.count, null, memory);
    }

    /** Makes a container, and an index for it if it needs one and is given none. */
    static LargeContainer of(
            RopeNode rope,
            boolean isObject,
            int size,
            @Nullable MemberIndex index,
            LongConsumer memory) {
        memory.accept(OBJECT_BYTES);
        boolean lacksIndex = isObject && index == null && rope.count > MAX_UNINDEXED_MEMBERS;
        return new LargeContainer(
                rope, isObject, size, lacksIndex ? MemberIndex.of(rope, memory) : index);
    }

    @Override
    public JsonKind kind() {
        return isObject ? JsonKind.OBJECT : JsonKind.ARRAY;
    }

    @Override
    public int size() {
        return size;
    }

    @Override
    public JsonCursor cursor() {
        return new JsonCursor(rope, isObject);
    }

    @Override
    public long heapBytes() {
        return OBJECT_BYTES + rope.heapBytes + (index == null ? 0 : index.heapBytes());
    }

    @Override
    public long maxTextBytes() {
        return JsonTextSizes.BRACKETS + rope.maxTextBytes();
    }

    @Override
    @Nullable JsonCursor find(Bytes name) {
        JsonCursor member = cursor();
        return (index == null ? member.advanceTo(name) : index.moveTo(name, member, rope.count))
                ? member
                : null;
    }
}
