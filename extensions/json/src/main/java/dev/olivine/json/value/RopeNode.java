package dev.olivine.json.value;

import dev.olivine.storage.table.ArraySizes;

import java.util.List;
import java.util.function.LongConsumer;

/**
 * A run of a container's entries, as an immutable B-tree that is searched by position. An edit
 * copies the nodes from the root to one leaf, and shares the rest. Nodes are split when they
 * overflow and dropped when they are empty, but never merged.
 */
abstract sealed class RopeNode permits RopeLeaf, RopeBranch {
    /** The number of entries, with the vacant ones. */
    final int count;

    /** The heap that this node takes, with all that is below it. */
    final long heapBytes;

    /** Zero until it is asked for. Threads that race to set it find the same number. */
    private int maxTextBytes;

    RopeNode(int count, long heapBytes) {
        this.count = count;
        this.heapBytes = heapBytes;
    }

    /**
     * Replaces the entries from one position up to another, and adds the result to a list as any
     * number of nodes of this one's height.
     */
    abstract void spliceInto(
            List<RopeNode> result, int from, int to, RopeLeaf added, LongConsumer memory);

    /** Returns the entries' part of {@link JsonValue#maxTextBytes}. */
    final long maxTextBytes() {
        if (maxTextBytes == 0) {
            maxTextBytes = JsonTextSizes.saturated(JsonTextSizes.ofNode(this));
        }
        return maxTextBytes;
    }

    /** Returns the heap that an array of so many references or ints takes. */
    static long bytesOfRow(int length) {
        return ArraySizes.heapBytesOfCopy((long) Integer.BYTES * length);
    }
}
