package dev.olivine.storage;

import org.jspecify.annotations.Nullable;

import java.util.Iterator;

/**
 * A consumer group as one command sees it. It is good for as long as its {@link StreamValue}, and
 * its iterators until it changes.
 *
 * <p>As in Valkey, a change to a group does not trip a WATCH, and implies no keyspace event.
 */
public final class ConsumerGroup {
    /** In place of a number of entries that were read. */
    public static final long UNKNOWN = -1;

    /** What a pending entry takes in the heap. */
    public static final int PENDING_BYTES = PendingList.ENTRY_BYTES;

    private final StreamValue stream;
    private final GroupBody body;

    ConsumerGroup(StreamValue stream, GroupBody body) {
        this.stream = stream;
        this.body = body;
    }

    public Bytes name() {
        return body.name;
    }

    public StreamId lastDelivered() {
        return body.lastDelivered;
    }

    /** How many entries the stream has ever had up to the last delivered, or {@link #UNKNOWN}. */
    public long entriesRead() {
        return body.entriesRead;
    }

    public int readerCount() {
        return body.readers.size();
    }

    /** The consumer at a place in the order of their names. */
    public Reader reader(int rank) {
        return body.readers.get(rank);
    }

    public @Nullable Reader reader(Bytes name) {
        return body.readers.named(name);
    }

    public Reader readerOf(Pending entry) {
        return body.readers.numbered(entry.reader());
    }

    public int pendingCount() {
        return body.pending.size();
    }

    public int pendingCount(Reader reader) {
        return body.pending.sizeOf(reader.number());
    }

    public @Nullable Pending pending(StreamId id) {
        return body.pending.find(id);
    }

    /** The pending entries from one ID up to and including another. */
    public Iterator<Pending> pending(StreamId low, StreamId high) {
        return body.pending.range(low, high);
    }

    public Iterator<Pending> pending(Reader reader, StreamId low, StreamId high) {
        return body.pending.range(reader.number(), low, high);
    }

    public Iterator<Pending> pendingBackwards() {
        return body.pending.backwards();
    }

    /**
     * How far a walk over the pending entries gets in so many steps, or null if it gets to the end.
     * Those of a deleted consumer may still take a step each.
     */
    public @Nullable StreamId reach(StreamId from, long steps) {
        return body.pending.ahead(from, steps);
    }

    public void moveTo(StreamId lastDelivered, long entriesRead) {
        long before = begin();
        body.lastDelivered = lastDelivered;
        body.entriesRead = entriesRead;
        end(before);
    }

    /** Adds a consumer, or changes its times. */
    public Reader putReader(Bytes name, long seenMillis, long activeMillis) {
        long before = begin();
        Reader reader = body.readers.put(name, seenMillis, activeMillis);
        body.pending.sweep();
        end(before);
        return reader;
    }

    /** Removes a consumer with its pending entries, in a time that their number does not affect. */
    public void removeReader(Reader reader) {
        long before = begin();
        body.readers.remove(reader);
        body.pending.abandon(reader.number());
        body.pending.sweep();
        end(before);
    }

    /** Adds a pending entry, or puts it in place of the one with its ID. */
    public void putPending(Pending entry) {
        long before = begin();
        body.pending.put(entry);
        end(before);
    }

    /** Returns false if the entry was not pending. */
    public boolean acknowledge(StreamId id) {
        if (pending(id) == null) {
            return false;
        }
        long before = begin();
        body.pending.remove(id);
        end(before);
        return true;
    }

    private long begin() {
        stream.beginEdit();
        return body.heapBytes();
    }

    private void end(long bytesBefore) {
        stream.endGroupEdit(body.heapBytes() - bytesBefore);
    }
}
