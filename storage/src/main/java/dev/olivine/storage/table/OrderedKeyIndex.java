package dev.olivine.storage.table;

import dev.olivine.storage.Key;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;

/**
 * One table's keys in order, and the frozen copies of that order which {@code OrderedSnapshot}s
 * hold.
 *
 * <p>It is built a stretch of positions at a time. A change to a position that the build has passed
 * is applied to the tree; any other, the build will find.
 *
 * <p>A frozen copy shares its entries with the table, so the table must not edit those in place. An
 * entry that an older copy holds has been in the table ever since, and so is in the newest too.
 */
public final class OrderedKeyIndex {
    private static final int SLOTS_PER_STEP = 512;

    /** The order at one instant. */
    public final class Frozen {
        public final BTreeNode root = tree.freeze();
        private final long number = ++freezes;
        private final long tableBytes;
        private final AtomicLong allPinnedBytes;

        private Frozen(long tableBytes, AtomicLong allPinnedBytes) {
            this.tableBytes = tableBytes;
            this.allPinnedBytes = allPinnedBytes;
        }

        /** The caller holds the shard's lock. */
        public void release() {
            frozen.remove(this);
            for (Holders holders : List.copyOf(pinned.keySet())) {
                if (frozen.stream().noneMatch(holders::include)) {
                    allPinnedBytes.addAndGet(-Objects.requireNonNull(pinned.remove(holders)));
                }
            }
        }
    }

    /** A run of frozen copies, by their numbers. */
    private record Holders(long oldest, long newest) {
        boolean include(Frozen copy) {
            return copy.number >= oldest && copy.number <= newest;
        }
    }

    private CountedBTree tree = new CountedBTree(EntryComparator.BY_KEY, new CopyOnWriteToken());

    /** Oldest first. */
    private final List<Frozen> frozen = new ArrayList<>();

    /** The size of the entries that have left the table, by the copies that still hold them. */
    private final Map<Holders, Long> pinned = new HashMap<>();

    private long freezes;
    private int builtTo;

    /**
     * Creates an index, which is complete if the table is empty, and otherwise has yet to be built.
     */
    public OrderedKeyIndex(boolean empty) {
        builtTo = empty ? Key.END_POSITION : 0;
    }

    public boolean isBuilt() {
        return builtTo == Key.END_POSITION;
    }

    public void buildStep(SegmentDirectory table) {
        builtTo =
                table.visit(
                        builtTo, SLOTS_PER_STEP, (segment, slot) -> tree.put(segment.entry(slot)));
    }

    public BTreeNode root() {
        return tree.root();
    }

    public long heapBytes() {
        return tree.heapBytes();
    }

    public void put(int position, byte[] packed) {
        if (position < builtTo) {
            tree.put(packed);
        }
    }

    public void remove(Key key) {
        if (key.position() < builtTo) {
            tree.remove(EntryComparator.keyProbe(key));
        }
    }

    public Frozen freeze(long tableBytes, AtomicLong allPinnedBytes) {
        frozen.add(new Frozen(tableBytes, allPinnedBytes));
        return frozen.getLast();
    }

    /** Returns whether a frozen copy holds this entry of the table. */
    public boolean shares(byte[] packed) {
        return !frozen.isEmpty() && frozen.getLast().root.holds(packed);
    }

    /** Counts an entry that is leaving the table, if it lives on in a frozen copy. */
    public void retire(byte[] packed) {
        if (shares(packed)) {
            Frozen oldest =
                    frozen.stream()
                            .filter(copy -> copy.root.holds(packed))
                            .findFirst()
                            .orElseThrow();
            pin(oldest, EntryLayout.heapBytes(packed));
        }
    }

    /** Counts a whole table that is leaving the keyspace. */
    public void retireAll(long tableBytes) {
        if (!frozen.isEmpty()) {
            pin(frozen.getFirst(), Math.min(tableBytes, frozen.getLast().tableBytes));
        }
        // The copies refer to this order, and must not keep what was written after them.
        tree = new CountedBTree(EntryComparator.BY_KEY, new CopyOnWriteToken());
    }

    private void pin(Frozen oldest, long bytes) {
        pinned.merge(new Holders(oldest.number, frozen.getLast().number), bytes, Long::sum);
        oldest.allPinnedBytes.addAndGet(bytes);
    }
}
