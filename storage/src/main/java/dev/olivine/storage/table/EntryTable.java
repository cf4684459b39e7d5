package dev.olivine.storage.table;

import dev.olivine.storage.Key;
import dev.olivine.storage.KeyHasher;

import java.util.ArrayList;
import java.util.List;

/**
 * A hash table of entries: what the keys of a shard and the members of a large collection have in
 * common. Its {@link SegmentDirectory} holds addresses, and its {@link SlabAllocator} the bytes.
 *
 * <p>Each key has a position: the top bits of its hash. Positions never change, whatever splits or
 * merges, so SCAN, expiry and snapshots can use one as a cursor, release the lock, and go on later
 * without missing a key.
 */
public abstract class EntryTable {
    /** How far into its entry a short name reaches, which may be into the next cache line. */
    private static final int USUAL_NAME_END = 24;

    /**
     * Most searches for an empty slot end within this many, which may be in the next cache line.
     */
    private static final int USUAL_PROBE = 5;

    /** Three reads cover this much, however it lies across cache lines. */
    private static final int MAX_TOUCHED_BYTES = 128;

    public final SegmentDirectory directory;
    public final DeadlineIndex deadlines;
    protected final SlabAllocator slabs;
    protected final KeyHasher hasher;
    protected int size;

    protected EntryTable(KeyHasher hasher, CopyOnWriteToken token) {
        this.hasher = hasher;
        this.directory = new SegmentDirectory(token);
        this.deadlines = new DeadlineIndex(directory);
        this.slabs = new SlabAllocator();
    }

    /** Makes a fork that shares the original's slabs, and uses the given directory. */
    protected EntryTable(EntryTable original, SegmentDirectory directory) {
        this.hasher = original.hasher;
        this.directory = directory;
        this.deadlines = original.deadlines.copyFor(directory);
        this.slabs = original.slabs.fork();
        this.size = original.size;
    }

    public final int size() {
        return size;
    }

    /** Returns the address of a key's entry, or {@link SlabAllocator#NULL}. */
    public final int find(Key key) {
        TableSegment segment = segmentOf(key);
        int slot = segment.find(key, slabs);
        return slot < 0 ? SlabAllocator.NULL : segment.address(slot);
    }

    public final TableSegment segmentOf(Key key) {
        return directory.at(key.position());
    }

    /** Returns a key's slot in its segment, or -1. */
    public final int slotOf(TableSegment segment, Key key) {
        return segment.find(key, slabs);
    }

    public final PackedEntry entry(int address) {
        return slabs.entry(address);
    }

    public final PackedEntry entry(TableSegment segment, int slot) {
        return slabs.entry(segment.address(slot));
    }

    /**
     * Reads the start of some entries, so that their cache misses overlap. Store the result, or the
     * compiler would drop the reads.
     */
    public final int touchEntries(int[] addresses, int count) {
        int sum = 0;
        for (int i = 0; i < count; i++) {
            PackedEntry entry = entry(addresses[i]);
            byte[] slab = entry.array();
            sum += slab[entry.at()] + slab[Math.min(entry.at() + USUAL_NAME_END, slab.length - 1)];
        }
        return sum;
    }

    /** As {@link #touchEntries}, for a caller that will read the entries whole. */
    public final int touchWholeEntries(int[] addresses, int count) {
        int last = Math.clamp(slabs.usedBytes() / Math.max(size, 1), 1, MAX_TOUCHED_BYTES) - 1;
        int sum = 0;
        for (int i = 0; i < count; i++) {
            byte[] slab = slabs.guessSlab(addresses[i]);
            int at = SlabAllocator.offset(addresses[i]);
            if (at + last < slab.length) {
                sum += slab[at] + slab[at + last / 2] + slab[at + last];
            }
        }
        return sum;
    }

    /** Returns copies of the next sample of keys that are due. The caller must remove them all. */
    public final List<Key> sampleDue(long now) {
        List<PackedEntry> due = new ArrayList<>();
        deadlines.sampleDue(now, slabs, due);
        List<Key> keys = new ArrayList<>(due.size());
        for (PackedEntry entry : due) {
            keys.add(hasher.key(entry.key()).copy());
        }
        return keys;
    }

    /**
     * Reads the slots that adding some keys would probe, so that their cache misses overlap. Store
     * the result, or the compiler would drop the reads.
     */
    public final int touchSlots(long[] hashes, int count) {
        int sum = 0;
        for (int i = 0; i < count; i++) {
            sum += directory.at(Key.position(hashes[i])).slots();
        }
        for (int i = 0; i < count; i++) {
            int position = Key.position(hashes[i]);
            TableSegment segment = directory.at(position);
            int home = segment.home(position);
            sum +=
                    segment.address(home)
                            + segment.address((home + USUAL_PROBE) & (segment.slots() - 1));
        }
        return sum;
    }

    /**
     * Moves the entries out of the sparsest slab, drops it, and returns how many they were. Some
     * block must be idle.
     */
    protected final int evacuateSlab() {
        return slabs.evacuate(
                (from, to) -> {
                    int position = hasher.key(entry(to).key()).position();
                    TableSegment segment = directory.ownedAt(position);
                    segment.setAddress(segment.slotHolding(position, from), to);
                    entryMoved(position, to);
                });
    }

    /** Is told of an entry's new address, while its old one can still be read. */
    protected abstract void entryMoved(int position, int address);
}
