package dev.olivine.storage.value;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.table.BTreeCursor;
import dev.olivine.storage.table.BTreeNode;
import dev.olivine.storage.table.CopyOnWriteToken;
import dev.olivine.storage.table.CountedBTree;
import dev.olivine.storage.table.DeadlineIndex;
import dev.olivine.storage.table.EntryLayout;
import dev.olivine.storage.table.SegmentDirectory;
import dev.olivine.storage.table.TableSegment;

import org.jspecify.annotations.Nullable;

import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.Objects;
import java.util.Queue;
import java.util.function.Function;

/**
 * A large hash, set or sorted set. It reuses the key table's segments and entry layout, with a
 * field or member as the key, a value or score as the value, and a field's deadline as the
 * deadline. A sorted set also keeps the same entries in a tree, by score.
 */
public final class LargeMemberTable implements LargeValue {
    private static final int FIXED_BYTES = 240;
    private static final int SLOTS_PER_STEP = 64;

    public final SegmentDirectory directory;
    public final DeadlineIndex deadlines;
    public final @Nullable CountedBTree tree;
    private CopyOnWriteToken token;
    private int size;
    private long entryBytes;

    LargeMemberTable(boolean byScore) {
        token = new CopyOnWriteToken();
        directory = new SegmentDirectory(token);
        deadlines = new DeadlineIndex(directory);
        tree = byScore ? new CountedBTree(ScoreEncoding.ORDER, token) : null;
    }

    private LargeMemberTable(LargeMemberTable original, boolean withDirectory) {
        token = new CopyOnWriteToken();
        directory = withDirectory ? original.directory.copyFor(token) : new SegmentDirectory(token);
        deadlines = original.deadlines.copyFor(directory);
        tree = original.tree == null ? null : original.tree.copyFor(token);
        size = original.size;
        entryBytes = original.entryBytes;
    }

    @Override
    public int size() {
        return size;
    }

    @Override
    public long heapBytes() {
        long treeBytes = tree == null ? 0 : BTreeNode.HEAP_BYTES + tree.heapBytes();
        return FIXED_BYTES + entryBytes + directory.heapBytes() + treeBytes;
    }

    @Override
    public long discardedBytes() {
        return token.discardedBytes;
    }

    @Override
    public LargeMemberTable fork() {
        token = token.successor();
        directory.switchToken(token);
        if (tree != null) {
            tree.switchToken(token);
        }
        return new LargeMemberTable(this, true);
    }

    /** A sorted set is read by its tree, so its directory can go on changing in place. */
    @Override
    public LargeMemberTable forkToRead() {
        if (tree == null) {
            return fork();
        }
        token = token.successor();
        tree.switchToken(token);
        return new LargeMemberTable(this, false);
    }

    public byte @Nullable [] find(Key name) {
        TableSegment segment = directory.at(name.position());
        int slot = segment.find(name);
        return slot < 0 ? null : segment.entry(slot);
    }

    /** Returns whether the name is new. */
    boolean put(Key name, Bytes value, long deadline) {
        byte[] packed = EntryLayout.of(name, value, deadline);
        TableSegment segment = directory.ownedAt(name.position());
        int slot = segment.find(name);
        boolean added = slot < 0;
        if (added) {
            segment = directory.withSpaceAt(name.position());
            slot = segment.add(name.position(), packed, false);
            size++;
        } else {
            forget(segment.entry(slot));
            removeFromTree(segment.entry(slot));
            segment.replace(slot, packed);
        }
        segment.noteDeadline(slot, deadline);
        deadlines.add(deadline);
        entryBytes += EntryLayout.heapBytes(packed);
        if (tree != null) {
            tree.put(packed);
        }
        return added;
    }

    /** Removes a name that is here. */
    public void remove(Key name) {
        removeFromTree(removeFromTable(name));
    }

    /** Removes a sorted set's members from one rank up to but not including another. */
    void removeRange(int from, int to, Function<Bytes, Key> hasher) {
        CountedBTree ranks = Objects.requireNonNull(tree);
        for (BTreeCursor walk = new BTreeCursor(ranks.root(), from, to, false);
                walk.remaining() > 0;
                walk.advance()) {
            removeFromTable(hasher.apply(EntryLayout.key(walk.current())));
        }
        ranks.removeRange(from, to - from);
    }

    /** Returns every entry, in the order of their positions. */
    public Iterator<byte[]> iterator() {
        Queue<byte[]> ahead = new ArrayDeque<>();
        TableSegment.Visitor collector = (segment, slot) -> ahead.add(segment.entry(slot));
        return new Iterator<>() {
            private int position;

            @Override
            public boolean hasNext() {
                while (ahead.isEmpty() && position < Key.END_POSITION) {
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

    /** Removes a name from the hash table but not from the tree, and returns its entry. */
    private byte[] removeFromTable(Key name) {
        TableSegment segment = directory.ownedAt(name.position());
        int slot = segment.find(name);
        byte[] packed = segment.entry(slot);
        forget(packed);
        segment.remove(slot);
        size--;
        directory.shrinkAt(name.position());
        return packed;
    }

    private void forget(byte[] packed) {
        entryBytes -= EntryLayout.heapBytes(packed);
        token.discardedBytes += EntryLayout.heapBytes(packed);
        deadlines.remove(EntryLayout.deadline(packed));
    }

    private void removeFromTree(byte[] packed) {
        if (tree != null) {
            tree.remove(ScoreEncoding.ORDER.probeFor(packed));
        }
    }
}
