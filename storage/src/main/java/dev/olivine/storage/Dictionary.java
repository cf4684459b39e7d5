package dev.olivine.storage;

import org.jspecify.annotations.Nullable;

import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.Objects;
import java.util.Queue;
import java.util.function.Function;

/**
 * The body of a large hash, set or sorted set. It is built like a table, of the same entries: a
 * field or member for a key, a value or score for a value, and perhaps a deadline. A sorted set
 * also keeps them in a tree.
 */
final class Dictionary implements Paged {
    private static final int FIXED_BYTES = 240;
    private static final int SLOTS_PER_STEP = 64;

    final Directory directory;
    final Deadlines deadlines;
    final @Nullable Tree tree;
    private Owner owner;
    private int size;
    private long entryBytes;

    Dictionary(boolean byScore) {
        owner = new Owner();
        directory = new Directory(owner);
        deadlines = new Deadlines(directory);
        tree = byScore ? new Tree(Scores.ORDER, owner) : null;
    }

    private Dictionary(Dictionary original, boolean withDirectory) {
        owner = new Owner();
        directory = withDirectory ? original.directory.copyFor(owner) : new Directory(owner);
        deadlines = original.deadlines.copyFor(directory);
        tree = original.tree == null ? null : original.tree.copyFor(owner);
        size = original.size;
        entryBytes = original.entryBytes;
    }

    @Override
    public int size() {
        return size;
    }

    @Override
    public long heapBytes() {
        long treeBytes = tree == null ? 0 : Node.HEAP_BYTES + tree.heapBytes();
        return FIXED_BYTES + entryBytes + directory.heapBytes() + treeBytes;
    }

    @Override
    public long shedBytes() {
        return owner.shedBytes;
    }

    @Override
    public Dictionary fork() {
        owner = owner.successor();
        directory.passTo(owner);
        if (tree != null) {
            tree.passTo(owner);
        }
        return new Dictionary(this, true);
    }

    /** A sorted set is read by its tree, so its directory can go on changing in place. */
    @Override
    public Dictionary forkToRead() {
        if (tree == null) {
            return fork();
        }
        owner = owner.successor();
        tree.passTo(owner);
        return new Dictionary(this, false);
    }

    byte @Nullable [] find(Key name) {
        Segment segment = directory.at(name.position());
        int slot = segment.find(name);
        return slot < 0 ? null : segment.entry(slot);
    }

    /** Returns whether the name is new. */
    boolean put(Key name, Bytes value, long deadline) {
        byte[] packed = Packed.of(name, value, deadline);
        Segment segment = directory.ownedAt(name.position());
        int slot = segment.find(name);
        boolean added = slot < 0;
        if (added) {
            segment = directory.withRoomAt(name.position());
            slot = segment.add(name.position(), packed, false);
            size++;
        } else {
            forget(segment.entry(slot));
            unrank(segment.entry(slot));
            segment.replace(slot, packed);
        }
        segment.noteDeadline(slot, deadline);
        deadlines.add(deadline);
        entryBytes += Packed.heapBytes(packed);
        if (tree != null) {
            tree.put(packed);
        }
        return added;
    }

    /** Removes a name that is here. */
    void remove(Key name) {
        unrank(unlist(name));
    }

    /** Removes a sorted set's members from one rank up to but not including another. */
    void removeRange(int from, int to, Function<Bytes, Key> hasher) {
        Tree ranks = Objects.requireNonNull(tree);
        for (Walk walk = new Walk(ranks.root(), from, to, false);
                walk.remaining() > 0;
                walk.advance()) {
            unlist(hasher.apply(Packed.key(walk.current())));
        }
        ranks.removeRange(from, to - from);
    }

    /** Every entry, in the order of their positions. */
    Iterator<byte[]> iterator() {
        Queue<byte[]> ahead = new ArrayDeque<>();
        Segment.Visitor collector = (segment, slot) -> ahead.add(segment.entry(slot));
        return new Iterator<>() {
            private int position;

            @Override
            public boolean hasNext() {
                while (ahead.isEmpty() && position < Table.END) {
                    position = directory.at(position).visit(position, SLOTS_PER_STEP, collector);
                }
                return !ahead.isEmpty();
            }

            @Override
            public byte[] next() {
                var _ = hasNext();
                return ahead.remove();
            }
        };
    }

    /** Takes a name out of all but the tree, and returns its entry. */
    private byte[] unlist(Key name) {
        Segment segment = directory.ownedAt(name.position());
        int slot = segment.find(name);
        byte[] packed = segment.entry(slot);
        forget(packed);
        segment.remove(slot);
        size--;
        directory.shrinkAt(name.position());
        return packed;
    }

    private void forget(byte[] packed) {
        entryBytes -= Packed.heapBytes(packed);
        owner.shedBytes += Packed.heapBytes(packed);
        deadlines.remove(Packed.deadline(packed));
    }

    private void unrank(byte[] packed) {
        if (tree != null) {
            tree.remove(Scores.ORDER.probeFor(packed));
        }
    }
}
