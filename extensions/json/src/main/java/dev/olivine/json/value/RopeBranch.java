package dev.olivine.json.value;

import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;

/** An inner node of a rope. */
final class RopeBranch extends RopeNode {
    private static final int OBJECT_BYTES = 40;
    private static final int MAX_CHILDREN = 16;

    final RopeNode[] children;

    /** For each child, the position after its last entry. A search then reads no other child. */
    private final int[] ends;

    private RopeBranch(RopeNode[] children, int[] ends, long heapBytes) {
        super(ends[ends.length - 1], heapBytes);
        this.children = children;
        this.ends = ends;
    }

    /** Returns the lowest rope that has these nodes, which are of one height and at least one. */
    static RopeNode over(List<RopeNode> nodes, LongConsumer memory) {
        List<RopeNode> level = nodes;
        while (level.size() > 1) {
            List<RopeNode> above = new ArrayList<>();
            groupInto(above, level, memory);
            level = above;
        }
        RopeNode root = level.getFirst();
        while (root instanceof RopeBranch branch && branch.children.length == 1) {
            root = branch.children[0];
        }
        return root;
    }

    /** Returns the child that has a position, or the last one for the position after the end. */
    int childAt(int position) {
        int child = 0;
        while (child < ends.length - 1 && ends[child] <= position) {
            child++;
        }
        return child;
    }

    int startOf(int child) {
        return child == 0 ? 0 : ends[child - 1];
    }

    @Override
    void spliceInto(List<RopeNode> result, int from, int to, RopeLeaf added, LongConsumer memory) {
        int first = childAt(from);
        int last = to > from ? childAt(to - 1) : first;
        List<RopeNode> kept = new ArrayList<>(children.length + 1);
        for (int child = 0; child < children.length; child++) {
            int start = startOf(child);
            if (child < first || child > last) {
                kept.add(children[child]);
            } else if (child == first) {
                children[child].spliceInto(
                        kept, from - start, Math.min(to, ends[child]) - start, added, memory);
            } else if (child == last) {
                children[child].spliceInto(kept, 0, to - start, RopeLeaf.NO_ENTRIES, memory);
            }
        }
        groupInto(result, kept, memory);
    }

    private static void groupInto(
            List<RopeNode> result, List<RopeNode> nodes, LongConsumer memory) {
        int next = 0;
        for (int left = Math.ceilDiv(nodes.size(), MAX_CHILDREN); left > 0; left--) {
            RopeNode[] children = new RopeNode[(nodes.size() - next) / left];
            int[] ends = new int[children.length];
            long bytes = OBJECT_BYTES + 2 * bytesOfRow(children.length);
            memory.accept(bytes);
            for (int i = 0; i < children.length; i++) {
                children[i] = nodes.get(next++);
                ends[i] = (i == 0 ? 0 : ends[i - 1]) + children[i].count;
                bytes += children[i].heapBytes;
            }
            result.add(new RopeBranch(children, ends, bytes));
        }
    }
}
