package dev.olivine.storage.table;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.KeyRange;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * One table's keys in order, and the frozen copies of that order which {@code OrderedSnapshot}s
 * hold.
 *
 * <p>It is built a stretch of positions at a time. A change to a position that the build has passed
 * is applied to the tree; any other, the build will find.
 *
 * <p>A frozen copy shares its entries with the table, so the table must not edit those in place,
 * and one that leaves the table is <em>pinned</em>: it is freed only when no copy holds it. An
 * entry that an older copy holds has been in the table ever since, and so is in the newest too.
 */
public final class OrderedKeyIndex {
    private static final int SLOTS_PER_STEP = 512;

    /** The order at one instant. Its tree and entries can be read with no lock. */
    public final class Frozen {
        public final BTreeNode root = tree.freeze();
        public final IntFunction<PackedEntry> entries = slabs.view();
        private final long number = ++freezes;

        private final AtomicLong allPinnedBytes;

        private Frozen(AtomicLong allPinnedBytes) {
            this.allPinnedBytes = allPinnedBytes;
        }

        /** The caller holds the shard's lock. */
        public void release() {
            frozen.remove(this);
            for (Holders holders : List.copyOf(pinned.keySet())) {
                if (frozen.stream().noneMatch(holders::include)) {
                    Pinned released = Objects.requireNonNull(pinned.remove(holders));
                    allPinnedBytes.addAndGet(-released.bytes);
                    released.addresses.build().forEach(slabs::free);
                }
            }
        }

        private boolean holds(int address) {
            TreeProbe place = placeOf(slabs.entry(address).key());
            BTreeNode leaf = root.leafFor(place);
            int found = leaf.search(place);
            return found >= 0 && leaf.number(found) == address;
        }
    }

    /** A run of frozen copies, by their numbers. */
    private record Holders(long oldest, long newest) {
        boolean include(Frozen copy) {
            return copy.number >= oldest && copy.number <= newest;
        }
    }

    /** Entries that have left the table, and their size. */
    private static final class Pinned {
        final IntStream.Builder addresses = IntStream.builder();
        long bytes;
    }

    private final SlabAllocator slabs;
    private final IntFunction<PackedEntry> entries;
    private CountedBTree tree = new CountedBTree(new CopyOnWriteToken(), false);

    /** Oldest first. */
    private final List<Frozen> frozen = new ArrayList<>();

    private final Map<Holders, Pinned> pinned = new HashMap<>();
    private long freezes;
    private int builtTo;

    /** Creates an index, which is complete if the table is empty, and else has yet to be built. */
    public OrderedKeyIndex(SlabAllocator slabs, boolean empty) {
        this.slabs = slabs;
        this.entries = slabs::entry;
        builtTo = empty ? Key.END_POSITION : 0;
    }

    public boolean isBuilt() {
        return builtTo == Key.END_POSITION;
    }

    /**
     * Adds the next stretch of the table, if there is one, and returns whether the index is built.
     */
    public boolean buildStep(SegmentDirectory table) {
        if (!isBuilt()) {
            builtTo =
                    table.visit(
                            builtTo, SLOTS_PER_STEP, (segment, slot) -> put(segment.address(slot)));
        }
        return isBuilt();
    }

    public BTreeNode root() {
        return tree.root();
    }

    /** Returns a walk over the addresses of the keys in a range. */
    public BTreeCursor walk(KeyRange range) {
        return BTreeCursor.of(tree.root(), entries, range, false);
    }

    public long heapBytes() {
        return tree.heapBytes();
    }

    /** Adds an entry, or puts it in place of one with its key that has not been freed yet. */
    public void put(int position, int address) {
        if (position < builtTo) {
            put(address);
        }
    }

    /** Removes a key whose entry has not been freed yet. */
    public void remove(Key key) {
        if (key.position() < builtTo) {
            tree.remove(placeOf(key));
        }
    }

    public Frozen freeze(AtomicLong allPinnedBytes) {
        frozen.add(new Frozen(allPinnedBytes));
        return frozen.getLast();
    }

    public boolean hasFrozenCopies() {
        return !frozen.isEmpty();
    }

    /** Returns whether a frozen copy holds this entry of the table. */
    public boolean shares(int address) {
        return !frozen.isEmpty() && frozen.getLast().holds(address);
    }

    /** Takes over an entry that it {@link #shares} and that has left the table, with its size. */
    public void pin(int address, long bytes) {
        Frozen oldest =
                frozen.stream().filter(copy -> copy.holds(address)).findFirst().orElseThrow();
        charge(oldest, bytes).addresses.add(address);
    }

    /** Counts a whole table that is leaving the keyspace. The frozen copies keep all its slabs. */
    public void retireAll(long tableBytes) {
        if (!frozen.isEmpty()) {
            charge(frozen.getFirst(), tableBytes);
        }
        tree = new CountedBTree(new CopyOnWriteToken(), false);
    }

    private void put(int address) {
        tree.put(placeOf(slabs.entry(address).key()), address, null);
    }

    private TreeProbe placeOf(Bytes key) {
        return TreeProbe.ofKey(key, entries);
    }

    private Pinned charge(Frozen oldest, long bytes) {
        Pinned held =
                pinned.computeIfAbsent(
                        new Holders(oldest.number, frozen.getLast().number), _ -> new Pinned());
        held.bytes += bytes;
        oldest.allPinnedBytes.addAndGet(bytes);
        return held;
    }
}
