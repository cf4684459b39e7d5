package dev.olivine.json.value;

import static dev.olivine.json.value.JsonEncoding.CONTAINER_HEADER_BYTES;
import static dev.olivine.json.value.JsonEncoding.LARGE;
import static dev.olivine.json.value.JsonEncoding.OBJECT;
import static dev.olivine.json.value.JsonEncoding.VACANT;
import static dev.olivine.json.value.JsonEncoding.text;
import static dev.olivine.json.value.JsonEncoding.textStart;
import static dev.olivine.json.value.JsonEncoding.valueEnd;
import static dev.olivine.json.value.JsonEncoding.valueStart;

import dev.olivine.storage.Bytes;

/** Walks the elements of an array, or the members of an object in their order. */
public final class JsonCursor {
    private final RopeNode rope;
    private final boolean named;
    private final int count;

    // These describe the packed container, or the current leaf.
    private byte[] data;
    private JsonValue[] large = RopeLeaf.NONE_LARGE;
    private int end;

    private int position = -1;
    private int entryStart;
    private int valueStart;
    private int nextEntry;
    private int largeSeen;

    JsonCursor(PackedJson container) {
        rope = RopeLeaf.NO_ENTRIES;
        named = container.tag() == OBJECT;
        count = container.size();
        data = container.data;
        nextEntry = container.start + CONTAINER_HEADER_BYTES;
        end = valueEnd(data, container.start);
    }

    JsonCursor(RopeNode rope, boolean named) {
        this.rope = rope;
        this.named = named;
        count = rope.count;
        data = RopeLeaf.NO_ENTRIES.data;
    }

    /** Moves on, or returns false at the end. */
    public boolean next() {
        while (position + 1 < count) {
            if (nextEntry == end) {
                enterLeafOf(position + 1);
            }
            step();
            if (data[entryStart] != VACANT) {
                return true;
            }
        }
        return false;
    }

    /** Returns the index of an array's element. */
    public int position() {
        return position;
    }

    /** Returns a view of a member's name, in UTF-8. */
    public Bytes name() {
        return text(data, entryStart);
    }

    public JsonValue value() {
        return data[valueStart] == LARGE ? large[largeSeen - 1] : new PackedJson(data, valueStart);
    }

    /** Moves to a position that exists. In a packed container it can only move forward. */
    JsonCursor moveTo(int target) {
        if (rope.count > 0) {
            enterLeafOf(target);
        }
        while (position < target) {
            step();
        }
        return this;
    }

    /** Moves on to the member with a name, or returns false. */
    boolean advanceTo(Bytes name) {
        while (next()) {
            if (hasName(name)) {
                return true;
            }
        }
        return false;
    }

    boolean hasName(Bytes name) {
        int start = textStart(data, entryStart);
        return data[entryStart] != VACANT && name.matches(data, start, valueStart - start);
    }

    private void step() {
        position++;
        entryStart = nextEntry;
        valueStart = valueStart(data, entryStart, named);
        nextEntry = valueEnd(data, valueStart);
        largeSeen += data[valueStart] == LARGE ? 1 : 0;
    }

    /** Stands before the first entry of the leaf that has a position. */
    private void enterLeafOf(int target) {
        RopeNode node = rope;
        int first = 0;
        while (node instanceof RopeBranch branch) {
            int child = branch.childAt(target - first);
            first += branch.startOf(child);
            node = branch.children[child];
        }
        RopeLeaf leaf = (RopeLeaf) node;
        data = leaf.data;
        large = leaf.large;
        end = leaf.end;
        nextEntry = leaf.start;
        largeSeen = 0;
        position = first - 1;
    }
}
