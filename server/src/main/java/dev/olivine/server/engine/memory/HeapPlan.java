package dev.olivine.server.engine.memory;

/**
 * The shares of a heap. What they leave over is for the garbage collector and the server's own
 * objects. The figures in docs/operate/memory.md come from here.
 *
 * @param dataBytes the highest {@code maxmemory} that the heap can hold
 * @param fragmentationBytes the free space in slabs that full data may have beside it
 * @param reserveBytes the room above those for the write that crosses {@code maxmemory}, for
 *     commands that run on a full server, and for old values that a snapshot has yet to read
 * @param clientBytes the room that all clients' requests, replies and transactions always have
 * @param maxLoanBytes how much more they may borrow from the data's share, while that is unused
 */
public record HeapPlan(
        long dataBytes,
        long fragmentationBytes,
        long reserveBytes,
        long clientBytes,
        long maxLoanBytes,
        boolean valuesOnDisk) {
    private static final long MEGABYTE = 1 << 20;

    /**
     * Plans a heap that holds nothing else, and whose collector the launcher has set up. Data is in
     * slabs that are seldom garbage, so it can fill most of that.
     */
    public static HeapPlan dedicated(long heapBytes, boolean valuesOnDisk) {
        long rest = Math.min(Math.max(62 * MEGABYTE, heapBytes / 7), heapBytes / 4 * 3);
        long data = heapBytes - rest;
        long clients = rest / 4;
        long mostForClients = Math.min(128 * MEGABYTE + heapBytes / 8, heapBytes / 3);
        long loan = mostForClients - clients;
        // A value on disk is read through the clients' share, which must therefore always be there.
        return valuesOnDisk
                ? new HeapPlan(data - loan, rest / 8, rest / 8, mostForClients, 0, true)
                : new HeapPlan(data, rest / 8, rest / 8, clients, loan, false);
    }

    /**
     * Plans a heap that an application or a cluster's Raft logs use too, under any collector. Data
     * gets two fifths of what is beyond a fixed part.
     */
    public static HeapPlan shared(long heapBytes, boolean valuesOnDisk) {
        long fixed = Math.min((valuesOnDisk ? 48 : 256) * MEGABYTE, heapBytes / 2);
        long data = (heapBytes - fixed) / 5 * 2;
        long clients = fixed / 2 + data / 4;
        return new HeapPlan(data, data / 8, clients / 2, clients, 0, valuesOnDisk);
    }

    /** Returns the plan for a replay, which has no clients and may use so much. */
    public static HeapPlan forReplay(long maxBytes) {
        return new HeapPlan(maxBytes, 0, 0, 0, 0, false);
    }

    /**
     * Returns the limit on data when {@code maxmemory} is not set. With values on disk, it leaves
     * as much again for a cursor to keep.
     */
    public long defaultLimitBytes() {
        return valuesOnDisk ? dataBytes / 2 : dataBytes;
    }

    /**
     * Returns the length of the longest string. One on disk must fit in the clients' share twice:
     * fetched, and as a reply.
     */
    public long maxStringBytes() {
        return valuesOnDisk ? clientBytes / 5 * 2 : Long.MAX_VALUE;
    }

    /** Returns the most that clients can ever hold. */
    public long maxClientBytes() {
        return clientBytes + maxLoanBytes;
    }

    /** Returns the heap that data, with its fragmentation, may never pass. */
    public long ceilingBytes() {
        return dataBytes + fragmentationBytes + reserveBytes;
    }

    /** Returns how much may be loaded, when there are no clients to leave room for. */
    public long loadBytes() {
        return ceilingBytes() + clientBytes;
    }
}
