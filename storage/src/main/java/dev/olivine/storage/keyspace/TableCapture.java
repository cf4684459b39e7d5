package dev.olivine.storage.keyspace;

import dev.olivine.storage.Key;
import dev.olivine.storage.ValueSupplier;
import dev.olivine.storage.table.PackedEntry;
import dev.olivine.storage.table.TableSegment;
import dev.olivine.storage.value.Entry;
import dev.olivine.storage.value.LargeValue;

import java.util.ArrayList;
import java.util.List;
import java.util.Queue;

/**
 * One table's part of a {@link Snapshot}.
 *
 * <p>The table and each of its entries have a parity bit. Starting a snapshot flips the table's
 * bit. From then on an entry whose bit differs is <em>owed</em>: it is as it was at the start, and
 * the snapshot does not have it yet. Whoever comes to it first, the snapshot's thread or a writer,
 * hands it over and flips its bit. New entries get the table's parity. So each entry that existed
 * at the start is taken exactly once, and nothing later is.
 *
 * <p>The shard's lock guards every field but the forks being read, which only the snapshot's thread
 * uses.
 */
final class TableCapture {
    private static final int PAGE_BYTES = 64 * 1024;
    private static final int SLOTS_PER_STEP = 128;
    private static final int STEPS_PER_PAGE = 8;

    /** The snapshot's own version of a large value, and the memory that keeping it costs. */
    private record Fork(LargeValue value, SnapshotMemoryCharge charge) {}

    /** The entries of one step. They are listed first so that their cache misses can overlap. */
    static final class StepEntries implements TableSegment.Visitor {
        private final int[] slots = new int[TableSegment.MAX_SLOTS];
        private final int[] addresses = new int[TableSegment.MAX_SLOTS];
        private int count;

        @Override
        public void accept(TableSegment segment, int slot) {
            slots[count] = slot;
            addresses[count++] = segment.address(slot);
        }
    }

    private final Shard shard;
    private final KeyTable table;
    private final int database;
    private final Keyspace keyspace;
    private final ValueSupplier values;
    private final Queue<TableCapture> handedOverQueue;
    private final StepEntries step;
    private List<Entry> taken = new ArrayList<>();
    private List<Fork> forks = new ArrayList<>();

    /** The forks of the page that is being read. */
    private List<Fork> forksBeingRead = List.of();

    private long handedOverBytes;
    private long tableBytes;
    private int position;
    private long pageBytes;

    /** The prefetching reads are summed here, or the compiler would remove them. */
    int touched;

    /**
     * Begins the capture. The caller holds the shard's lock.
     *
     * @param handedOverQueue the queue that it joins when a writer has handed an entry over
     */
    TableCapture(
            LockedKeyspace locked,
            Shard shard,
            KeyTable table,
            int database,
            Queue<TableCapture> handedOverQueue) {
        this.step = locked.keyspace.captureStep;
        this.handedOverQueue = handedOverQueue;
        this.shard = shard;
        this.table = table;
        this.database = database;
        this.keyspace = locked.keyspace;
        this.values = locked.values;
        table.startCapture(this);
    }

    /**
     * Makes the list that a keyspace's captures share. The call also initializes this class before
     * writes are compiled. Their code would otherwise be thrown away at the first snapshot.
     */
    static StepEntries newStepEntries() {
        return new StepEntries();
    }

    /** Takes an owed entry that nobody will change again. */
    void handOver(PackedEntry packed) {
        if (handedOverBytes == 0) {
            handedOverQueue.add(this);
        }
        take(packed);
        handedOverBytes += packed.heapBytes();
        keyspace.retainedBytes.addAndGet(packed.heapBytes());
    }

    void retainTable(long bytes) {
        tableBytes = bytes;
        keyspace.retainedBytes.addAndGet(tableBytes);
    }

    boolean isDone() {
        return position == Key.END_POSITION;
    }

    /** Returns what writers have handed over, and the next stretch of the table. */
    Snapshot.Page nextPage() {
        return advance(true, STEPS_PER_PAGE);
    }

    /** Returns only what writers have handed over. */
    Snapshot.Page handedOver() {
        return advance(true, 0);
    }

    /** Releases the large values of the last page, which has been read. */
    void endPage() {
        for (Fork fork : forksBeingRead) {
            fork.value().release();
            fork.charge().end();
        }
        forksBeingRead = List.of();
    }

    /**
     * Skips the next page, but flips its entries' bits so that they are ready for another snapshot.
     */
    void skipPage() {
        advance(false, STEPS_PER_PAGE);
        endPage();
    }

    private Snapshot.Page advance(boolean copies, int steps) {
        long shardSet = keyspace.shardSetOf(shard);
        keyspace.busyScriptGate.lock(shardSet, false);
        try {
            pageBytes = 0;
            for (int i = 0; i < steps && !isDone(); i++) {
                int next =
                        copies
                                ? copyStep()
                                : table.visit(position, SLOTS_PER_STEP, table::markCaptured);
                if (pageBytes >= PAGE_BYTES) {
                    break; // The step may have left entries out, so the next page repeats it.
                }
                position = next;
            }
            keyspace.release(handedOverBytes + (isDone() ? tableBytes : 0));
            handedOverBytes = 0;
            if (isDone()) {
                tableBytes = 0;
                table.endCapture();
            }
            Snapshot.Page page = new Snapshot.Page(database, taken);
            taken = new ArrayList<>();
            forksBeingRead = forks;
            forks = new ArrayList<>();
            return page;
        } finally {
            keyspace.locks.unlock(shardSet);
        }
    }

    /** Copies the owed entries among the next slots, and returns the position after those. */
    private int copyStep() {
        TableSegment segment = table.directory.at(position);
        step.count = 0;
        int next = segment.visit(position, SLOTS_PER_STEP, step);
        touched = table.touchWholeEntries(step.addresses, step.count);
        for (int i = 0; i < step.count && pageBytes < PAGE_BYTES; i++) {
            if (table.markCaptured(segment, step.slots[i])) {
                PackedEntry copy = table.entry(step.addresses[i]).copy();
                pageBytes += copy.keyLength() + take(copy).heapBytes();
            }
        }
        return next;
    }

    private Entry take(PackedEntry packed) {
        LargeValue fork = null;
        if (packed.hasBody()) {
            LargeValueTable.Holder holder = table.largeValues().of(packed);
            fork = holder.body.forkToRead();
            holder.charge = new SnapshotMemoryCharge(keyspace, holder.body);
            forks.add(new Fork(fork, holder.charge));
        }
        Entry entry = new Entry(packed, fork, values);
        taken.add(entry);
        return entry;
    }
}
