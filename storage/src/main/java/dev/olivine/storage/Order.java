package dev.olivine.storage;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/**
 * One table's keys in order, and the frozen copies of that order which {@link View}s hold.
 *
 * <p>It is built a stretch of positions at a time. A change to a position that the build has passed
 * is applied to the tree; any other, the build will find.
 *
 * <p>A frozen copy shares its entries with the table, so the table must not edit those in place. An
 * entry that an older copy holds has been in the table ever since, and so is in the newest too.
 */
final class Order {
    private static final int SLOTS_PER_STEP = 512;

    /** The order at one instant. */
    final class Frozen {
        final Node root = tree.freeze();
        private final long tableBytes;
        private final AtomicLong allPinnedBytes;

        /** At least what has left the table since, and no newer copy answers for. */
        private long pinnedBytes;

        private Frozen(long tableBytes, AtomicLong allPinnedBytes) {
            this.tableBytes = tableBytes;
            this.allPinnedBytes = allPinnedBytes;
        }

        /** The caller holds the shard's lock. */
        void release() {
            int index = frozen.indexOf(this);
            frozen.remove(index);
            allPinnedBytes.addAndGet(-pinnedBytes);
            if (index > 0) {
                frozen.get(index - 1).pin(pinnedBytes);
            }
        }

        private void pin(long bytes) {
            long more = Math.min(bytes, tableBytes - pinnedBytes);
            pinnedBytes += more;
            allPinnedBytes.addAndGet(more);
        }
    }

    private final Tree tree = new Tree();

    /** Oldest first. */
    private final List<Frozen> frozen = new ArrayList<>();

    private int builtTo;

    /** Makes an order that is complete for an empty table, and otherwise has yet to be built. */
    Order(boolean empty) {
        builtTo = empty ? Table.END : 0;
    }

    boolean isBuilt() {
        return builtTo == Table.END;
    }

    void buildStep(Table table) {
        builtTo =
                table.visit(
                        builtTo, SLOTS_PER_STEP, (segment, slot) -> tree.put(segment.entry(slot)));
    }

    Node root() {
        return tree.root();
    }

    long heapBytes() {
        return tree.heapBytes();
    }

    void put(int position, byte[] packed) {
        if (position < builtTo) {
            tree.put(packed);
        }
    }

    void remove(Key key) {
        if (key.position() < builtTo) {
            tree.remove(key);
        }
    }

    Frozen freeze(long tableBytes, AtomicLong allPinnedBytes) {
        frozen.add(new Frozen(tableBytes, allPinnedBytes));
        return frozen.getLast();
    }

    /** Whether a frozen copy holds this entry of the table. */
    boolean shares(byte[] packed) {
        return !frozen.isEmpty() && frozen.getLast().root.holds(packed);
    }

    /** Counts an entry that is leaving the table, if it lives on in a frozen copy. */
    void retire(byte[] packed) {
        if (shares(packed)) {
            frozen.getLast().pin(Packed.heapBytes(packed));
        }
    }

    /** Counts a whole table that is leaving the keyspace. */
    void retireAll() {
        if (!frozen.isEmpty()) {
            frozen.getLast().pin(Long.MAX_VALUE);
        }
    }
}
