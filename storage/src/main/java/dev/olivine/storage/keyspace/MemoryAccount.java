package dev.olivine.storage.keyspace;

/**
 * Counts the memory that one {@link LockedKeyspace} adds or frees, and passes it on to {@link
 * Keyspace#usedBytes}.
 *
 * <p>If every write updated that one counter, all writers would contend for it. So small changes
 * collect in a shard, under its lock, until they exceed a thousandth of that shard's share.
 */
public final class MemoryAccount {
    private static final int LAG_DIVISOR = 1024 * Keyspace.SHARDS;
    private static final int MAX_LAG_BYTES = 16 * 1024;

    private final Keyspace keyspace;

    long grownBytes;

    MemoryAccount(Keyspace keyspace) {
        this.keyspace = keyspace;
    }

    /** Counts what a table has gained or lost since it was last counted. Call it after a change. */
    void recount(KeyTable table) {
        long bytes = table.heapBytes();
        grownBytes += bytes - table.countedBytes;
        table.countedBytes = bytes;
    }

    /** Stops counting a table that leaves the keyspace. */
    void forget(KeyTable table) {
        grownBytes -= table.countedBytes;
        table.countedBytes = 0;
    }

    /** Returns the keyspace's size, including the changes that are not published yet. */
    public long usedBytes() {
        return keyspace.usedBytes() + grownBytes;
    }

    /** Returns by how much the size has changed since {@link #publish}. */
    public long grownBytes() {
        return grownBytes;
    }

    /** Adds the growth to {@link Keyspace#usedBytes} now. Unlocking alone may put that off. */
    public void publish() {
        if (grownBytes != 0) {
            keyspace.usedBytes.addAndGet(grownBytes);
            grownBytes = 0;
        }
    }

    /**
     * Moves the growth to a locked shard, and publishes what that has collected if it is enough.
     */
    void moveTo(Shard shard, boolean publishes) {
        shard.unpublishedBytes += grownBytes;
        grownBytes = 0;
        long allowed = Math.min(keyspace.usedBytes() / LAG_DIVISOR, MAX_LAG_BYTES);
        if (publishes || Math.abs(shard.unpublishedBytes) > allowed) {
            publish(shard);
        } else {
            keyspace.locks.summary.forget();
        }
    }

    /** Publishes what a locked shard has collected. */
    void publish(Shard shard) {
        if (shard.unpublishedBytes != 0) {
            keyspace.usedBytes.addAndGet(shard.unpublishedBytes);
            shard.unpublishedBytes = 0;
        }
    }
}
