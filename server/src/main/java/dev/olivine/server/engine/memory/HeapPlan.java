package dev.olivine.server.engine.memory;

/**
 * The shares of a heap of a given size. The figures in docs/operate/memory.md come from here.
 *
 * <p>A fixed part is for the server itself and its clients. Of the rest, data may take two fifths:
 * a collector needs room to copy into, and can waste as much again as a large array holds.
 */
public record HeapPlan(long heapBytes, boolean valuesOnDisk) {
    private static final long FIXED_BYTES = 256L << 20;

    /**
     * It is smaller, because values that pass through memory make the collector use all the heap
     * that it is given.
     */
    private static final long FIXED_BYTES_WITH_VALUES_ON_DISK = 48L << 20;

    /** Returns the plan of a heap whose {@link #dataBytes} is at least this. */
    public static HeapPlan forData(long dataBytes, boolean valuesOnDisk) {
        long rest = Math.ceilDiv(Math.min(dataBytes, 1L << 60), 2) * 5;
        return new HeapPlan(fixedBytes(valuesOnDisk) + Math.max(rest, FIXED_BYTES), valuesOnDisk);
    }

    /**
     * Returns the limit on data when {@code maxmemory} is not set. With values on disk, it leaves
     * as much again for a cursor to keep.
     */
    public long defaultLimitBytes() {
        return valuesOnDisk ? dataBytes() / 2 : dataBytes();
    }

    /**
     * Returns the length of the longest string. One on disk must fit in the clients' share twice:
     * fetched, and as a reply.
     */
    public long maxStringBytes() {
        return valuesOnDisk ? clientBytes() / 5 * 2 : Long.MAX_VALUE;
    }

    /** Returns the highest {@code maxmemory} that the heap can hold. */
    public long dataBytes() {
        return (heapBytes - fixedBytes()) / 5 * 2;
    }

    /** Returns the share for the requests, replies and transactions of all clients together. */
    public long clientBytes() {
        return fixedBytes() / 2 + dataBytes() / 4;
    }

    /**
     * Returns the size that data may never pass. It leaves room for the write that crosses
     * maxmemory, and for old values that a snapshot has yet to read.
     */
    public long ceilingBytes() {
        return dataBytes() + clientBytes() / 2;
    }

    /** Returns how much may be loaded, when there are no clients to leave room for. */
    public long loadBytes() {
        return ceilingBytes() + clientBytes();
    }

    private long fixedBytes() {
        return Math.min(fixedBytes(valuesOnDisk), heapBytes / 2);
    }

    private static long fixedBytes(boolean valuesOnDisk) {
        return valuesOnDisk ? FIXED_BYTES_WITH_VALUES_ON_DISK : FIXED_BYTES;
    }
}
