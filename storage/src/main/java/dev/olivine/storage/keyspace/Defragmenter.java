package dev.olivine.storage.keyspace;

import dev.olivine.storage.table.SlabAllocator;

/**
 * Decides when a table evacuates a slab, to give back the space of blocks that were freed and not
 * used again. One step moves at most one slab's entries.
 *
 * <p>Moving is dearer the fuller the slabs are, so a writer does it only to keep its table from
 * growing while much is idle. The rest is left to the background, or until memory is short.
 */
public final class Defragmenter {
    /** How much of a table may lie idle. */
    public enum Tolerance {
        /** For a writer that has made its table grow. */
        HIGH(8, 256 * 1024),
        /** For the background. Less would move blocks that the next writes were going to use. */
        NORMAL(16, 256 * 1024),
        /** For when the heap is nearly full. */
        LOW(64, 16 * 1024);

        /** A table that is more than half idle is worth evacuating from this size on. */
        private static final int MIN_IDLE_BYTES = 16 * 1024;

        private final int usedPerIdleByte;
        private final int extraBytes;

        Tolerance(int usedPerIdleByte, int extraBytes) {
            this.usedPerIdleByte = usedPerIdleByte;
            this.extraBytes = extraBytes;
        }

        private boolean isExceededBy(SlabAllocator slabs) {
            long used = slabs.usedBytes();
            return slabs.idleBytes()
                    > Math.min(used / usedPerIdleByte + extraBytes, used + MIN_IDLE_BYTES);
        }
    }

    private Defragmenter() {}

    /** Evacuates one slab of a locked shard, or returns false if none is worth it. */
    public static boolean step(LockedKeyspace locked, int shardIndex, Tolerance tolerance) {
        Shard shard = locked.shard(shardIndex);
        for (int index = 0; index < locked.keyspace.databases(); index++) {
            KeyTable table = shard.table(index);
            if (table != null && step(table, tolerance)) {
                locked.memory.recount(table);
                return true;
            }
        }
        return false;
    }

    /**
     * Once a table has needed a new slab, each allocation takes a step until few blocks are idle.
     */
    static void beforeAllocation(KeyTable table) {
        if (table.slabs().hasGrown() && !step(table, Tolerance.HIGH)) {
            table.slabs().forgetGrowth();
        }
    }

    private static boolean step(KeyTable table, Tolerance tolerance) {
        // An ordered snapshot reads entries by their addresses, with no lock.
        boolean due = tolerance.isExceededBy(table.slabs()) && !table.hasFrozenOrder();
        if (due) {
            table.defragment();
        }
        return due;
    }
}
