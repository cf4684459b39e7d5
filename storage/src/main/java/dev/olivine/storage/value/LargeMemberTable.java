package dev.olivine.storage.value;

import static dev.olivine.storage.table.SlabAllocator.NULL;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.KeyHasher;
import dev.olivine.storage.table.BTreeCursor;
import dev.olivine.storage.table.BTreeNode;
import dev.olivine.storage.table.CopyOnWriteToken;
import dev.olivine.storage.table.CountedBTree;
import dev.olivine.storage.table.EntryLayout;
import dev.olivine.storage.table.EntryTable;
import dev.olivine.storage.table.PackedEntry;
import dev.olivine.storage.table.SegmentDirectory;
import dev.olivine.storage.table.SlabAllocator;
import dev.olivine.storage.table.TableSegment;
import dev.olivine.storage.table.TreeProbe;

import org.jspecify.annotations.Nullable;

import java.util.Objects;
import java.util.random.RandomGenerator;

/**
 * A large hash, set or sorted set: a table whose entries have a field or member as the key, a value
 * or score as the value, and a field's deadline as the deadline. A sorted set also keeps their
 * addresses in a tree, by score.
 *
 * <p>It has slabs of its own, so that it moves to another shard, or is dropped, in constant time.
 * An address, or a view of an entry, is valid until the table next changes.
 */
public final class LargeMemberTable extends EntryTable implements LargeValue {
    private static final int FIXED_BYTES = 432;

    /** Fewer idle bytes than this are not worth moving entries for. */
    private static final int MIN_IDLE_BYTES = 2048;

    /** A pop from a sorted set fetches so many members at its end, for the pops that follow. */
    private static final int LOOKAHEAD = 16;

    /** A smaller collection that is popped or drawn from often stays in the cache anyway. */
    private static final int MIN_SIZE_FOR_LOOKAHEAD = 4096;

    public final @Nullable CountedBTree tree;
    private final NameOrder nameOrder = new NameOrder();
    private CopyOnWriteToken token;

    /** What is prefetched is summed here, or the compiler would remove the reads. */
    int digest;

    /** How many more pops will find their members fetched already. */
    private int popsFetched;

    private @Nullable PrefetchedDraws draws;

    LargeMemberTable(KeyHasher hasher, boolean byScore) {
        this(hasher, byScore, new CopyOnWriteToken());
    }

    private LargeMemberTable(KeyHasher hasher, boolean byScore, CopyOnWriteToken token) {
        super(hasher, token);
        this.token = token;
        this.tree = byScore ? new CountedBTree(token, false) : null;
    }

    private LargeMemberTable(
            LargeMemberTable original, boolean withDirectory, CopyOnWriteToken token) {
        super(
                original,
                withDirectory ? original.directory.copyFor(token) : new SegmentDirectory(token));
        this.token = token;
        this.tree = original.tree == null ? null : original.tree.copyFor(token);
    }

    @Override
    public long heapBytes() {
        long treeBytes = tree == null ? 0 : tree.heapBytes();
        return FIXED_BYTES + slabs.heapBytes() + directory.heapBytes() + treeBytes;
    }

    @Override
    public long discardedBytes() {
        return token.discardedBytes + slabs.discardedBytes();
    }

    @Override
    public LargeMemberTable fork() {
        return fork(true);
    }

    /** A sorted set is read by its tree, so its directory can go on changing in place. */
    @Override
    public LargeMemberTable forkToRead() {
        return fork(tree == null);
    }

    @Override
    public void release() {
        slabs.release();
    }

    /** Returns whether the name is new. */
    boolean put(Key name, Bytes value, long deadline) {
        int slot = slotOf(segmentOf(name), name);
        put(name.position(), slot, name, value, deadline);
        return slot < 0;
    }

    /** Stores a member that has been looked up, in its slot or with -1 in a new one. */
    void put(int position, int formerSlot, Bytes name, Bytes value, long deadline) {
        TableSegment segment = directory.ownedAt(position);
        int slot = formerSlot;
        int old = slot < 0 ? NULL : segment.address(slot);
        boolean inPlace =
                old != NULL
                        && !SlabAllocator.isLone(old)
                        && entry(old).canBecome(EntryLayout.MEMBER, value.length(), deadline);
        // Whatever may find the table full comes before any change.
        if (old == NULL) {
            segment = directory.withSpaceAt(position);
        }
        int kind = EntryLayout.memberKind(name, value);
        int address =
                inPlace
                        ? old
                        : EntryLayout.allocate(slabs, kind, name, value.length(), 0, deadline);
        if (old == NULL) {
            slot = segment.add(position, address, false);
            size++;
        } else {
            forget(old);
        }
        if (inPlace) {
            slabs.writable(old).setValueLength(value.length());
            entry(old).setDeadline(deadline);
        }
        entry(address).write(0, value);
        segment.noteDeadline(slot, deadline);
        deadlines.add(deadline);
        if (tree != null) {
            tree.put(placeOf(address), address, null);
        }
        if (old != NULL && old != address) {
            segment.setAddress(slot, address);
            free(old);
            compactIfSparse();
        }
    }

    /** Removes a name that is here. */
    public void remove(Key name) {
        remove(name.position(), slotOf(segmentOf(name), name));
    }

    /** Removes a member that has been looked up. */
    void remove(int position, int slot) {
        int address = removeFromDirectory(position, slot);
        forget(address);
        free(address);
        compactIfSparse();
    }

    /** Removes a sorted set's members from one rank up to but not including another. */
    void removeRange(int from, int to) {
        CountedBTree ranks = Objects.requireNonNull(tree);
        for (BTreeCursor walk = new BTreeCursor(ranks.root(), from, to, false);
                walk.remaining() > 0;
                walk.advance()) {
            int address = walk.number();
            int position = hasher.key(entry(address).key()).position();
            free(
                    removeFromDirectory(
                            position, directory.at(position).slotHolding(position, address)));
        }
        ranks.removeRange(from, to - from);
        compactIfSparse();
        if (size >= MIN_SIZE_FOR_LOOKAHEAD && (from == 0 || from == size) && --popsFetched < 0) {
            int first = from == 0 ? 0 : size - LOOKAHEAD;
            digest =
                    MemberPrefetch.byRanks(
                            this,
                            hasher,
                            new BTreeCursor(ranks.root(), first, first + LOOKAHEAD, false));
            popsFetched = LOOKAHEAD - 1;
        }
    }

    /** Returns how many members of a sorted set come before the one at an address. */
    int rank(int address) {
        return Objects.requireNonNull(tree).root().rank(placeOf(address));
    }

    /** Gives a field that is here a deadline, or none. A long value is copied only for a fork. */
    void setDeadline(Key name, long deadline) {
        TableSegment segment = directory.ownedAt(name.position());
        int slot = slotOf(segment, name);
        int address = segment.address(slot);
        PackedEntry field = entry(address);
        if (!field.canHold(deadline) || slabs.mayShareLone(address)) {
            put(name, field.value(), deadline);
            return;
        }
        deadlines.remove(field.deadline());
        slabs.writable(address).setDeadline(deadline);
        segment.noteDeadline(slot, deadline);
        deadlines.add(deadline);
    }

    /** Reads the members with some hashes, ahead of their lookups. */
    void prefetch(long[] hashes) {
        digest = MemberPrefetch.byHashes(this, hashes);
    }

    /** Draws the address of a member, of which there must be one. */
    int random(RandomGenerator random) {
        if (draws == null && size >= MIN_SIZE_FOR_LOOKAHEAD) {
            draws = new PrefetchedDraws(this, random);
        }
        return directory.random(draws == null ? random : draws);
    }

    long slabBytes() {
        return slabs.usedBytes() + slabs.unusedBytes();
    }

    boolean hasLongValues() {
        return slabs.hasLoneBlocks();
    }

    /**
     * Returns the bytes of a long value that {@link #setDeadline} would copy, perhaps after a fork.
     */
    long deadlineCost(Key name, boolean afterFork) {
        int address = find(name);
        return SlabAllocator.isLone(address) && (afterFork || slabs.mayShareLone(address))
                ? entry(address).heapBytes()
                : 0;
    }

    @Override
    protected void entryMoved(int position, int address) {
        if (tree != null) {
            tree.put(placeOf(address), address, null);
        }
    }

    private LargeMemberTable fork(boolean withDirectory) {
        token = token.successor();
        if (withDirectory) {
            directory.switchToken(token);
        }
        if (tree != null) {
            tree.switchToken(token);
        }
        return new LargeMemberTable(this, withDirectory, new CopyOnWriteToken());
    }

    /** Returns a member's place in the tree, which is valid until the next call. */
    private TreeProbe placeOf(int address) {
        PackedEntry member = entry(address);
        nameOrder.address = address;
        nameOrder.offset = member.keyOffset();
        nameOrder.length = member.keyLength();
        return new TreeProbe(
                ScoreEncoding.sortKey(ScoreEncoding.decode(member.value())), nameOrder);
    }

    private int removeFromDirectory(int position, int slot) {
        TableSegment segment = directory.ownedAt(position);
        int address = segment.address(slot);
        segment.remove(slot);
        size--;
        directory.shrinkAt(position);
        return address;
    }

    /** Takes an entry out of the deadlines and the tree. */
    private void forget(int address) {
        deadlines.remove(entry(address).deadline());
        if (tree != null) {
            tree.remove(placeOf(address));
        }
    }

    private void free(int address) {
        token.discardedBytes += slabs.free(address);
    }

    /** With two thirds of the slabs idle, two removals pay for moving at most one entry. */
    private void compactIfSparse() {
        while (size > 0 && slabs.idleBytes() > 2 * slabs.usedBytes() + MIN_IDLE_BYTES) {
            evacuateSlab();
        }
    }

    /** Compares rows of one score with the member at an address. */
    private final class NameOrder implements TreeProbe.Ties {
        int address;

        // These say where its name lies in its slab.
        int offset;
        int length;

        @Override
        public int compare(BTreeNode node, int index) {
            int other = node.number(index);
            return other == address
                    ? 0
                    : entry(other).compareKey(new Bytes(entry(address).array(), offset, length));
        }
    }
}
