package dev.olivine.storage.value;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.StreamId;
import dev.olivine.storage.stream.ConsumerGroupState;
import dev.olivine.storage.stream.PendingEntry;
import dev.olivine.storage.stream.PendingList;
import dev.olivine.storage.stream.StreamConsumer;

import org.jspecify.annotations.Nullable;

import java.util.Iterator;

/**
 * A consumer group as one command sees it. It is valid for as long as its {@link StreamValue}, and
 * its iterators until it changes.
 *
 * <p>As in Valkey, a change to a group is no change for WATCH, and implies no keyspace event.
 */
public final class ConsumerGroup {
    /** Stands for a number of entries read that cannot be known. */
    public static final long UNKNOWN = ConsumerGroupState.UNKNOWN;

    /** What a pending entry takes in the heap. */
    public static final int PENDING_BYTES = PendingList.ENTRY_BYTES;

    private final StreamValue stream;
    private final ConsumerGroupState body;

    ConsumerGroup(StreamValue stream, ConsumerGroupState body) {
        this.stream = stream;
        this.body = body;
    }

    public Bytes name() {
        return body.name;
    }

    public StreamId lastDelivered() {
        return body.lastDelivered;
    }

    /**
     * Returns how many entries the stream has ever had up to the last delivered, or {@link
     * #UNKNOWN}.
     */
    public long entriesRead() {
        return body.entriesRead;
    }

    public int consumerCount() {
        return body.consumers.size();
    }

    /** Returns the consumer at a place in the order of their names. */
    public StreamConsumer consumer(int rank) {
        return body.consumers.get(rank);
    }

    public @Nullable StreamConsumer consumer(Bytes name) {
        return body.consumers.named(name);
    }

    /** Returns the name of an entry's consumer, which is empty if the entry has been released. */
    public Bytes ownerOf(PendingEntry entry) {
        return entry.isReleased() ? Bytes.EMPTY : body.consumers.numbered(entry.consumer()).name();
    }

    public int pendingCount() {
        return body.pending.size();
    }

    public int pendingCount(StreamConsumer consumer) {
        return body.pending.sizeOf(consumer.number());
    }

    public @Nullable PendingEntry pending(StreamId id) {
        return body.pending.find(id);
    }

    /** Returns the pending entries from one ID up to and including another. */
    public Iterator<PendingEntry> pending(StreamId low, StreamId high) {
        return body.pending.range(low, high);
    }

    public Iterator<PendingEntry> pending(StreamConsumer consumer, StreamId low, StreamId high) {
        return body.pending.range(consumer.number(), low, high);
    }

    public int releasedCount() {
        return body.pending.releasedCount();
    }

    /** Returns the pending entries that have no consumer, in the order of their release. */
    public Iterator<PendingEntry> released() {
        return body.pending.released();
    }

    /** Returns the pending entries that have a consumer. The first call builds an index. */
    public Iterator<PendingEntry> longestIdleFirst() {
        return body.pending.longestIdleFirst();
    }

    /** Returns the heap that {@link #longestIdleFirst} would take for its index. */
    public long timeIndexCost() {
        return body.pending.hasTimeIndex()
                ? 0
                : (long) PendingList.TIME_INDEX_BYTES * pendingCount();
    }

    public Iterator<PendingEntry> pendingBackwards() {
        return body.pending.backwards();
    }

    /**
     * Returns the ID that is {@code steps} pending entries further on, or null if there are fewer.
     * Entries of a deleted consumer may still count as steps.
     */
    public @Nullable StreamId pendingIdAfter(StreamId from, long steps) {
        return body.pending.ahead(from, steps);
    }

    public void moveTo(StreamId lastDelivered, long entriesRead) {
        long before = begin();
        body.lastDelivered = lastDelivered;
        body.entriesRead = entriesRead;
        end(before);
    }

    /** Adds a consumer, or changes its times. */
    public StreamConsumer putConsumer(Bytes name, long seenMillis, long activeMillis) {
        long before = begin();
        StreamConsumer consumer = body.consumers.put(name, seenMillis, activeMillis);
        body.pending.sweep();
        end(before);
        return consumer;
    }

    /** Removes a consumer with its pending entries, in a time that their number does not affect. */
    public void removeConsumer(StreamConsumer consumer) {
        long before = begin();
        body.consumers.remove(consumer);
        body.pending.abandon(consumer.number());
        body.pending.sweep();
        end(before);
    }

    /** Adds a pending entry, or puts it in place of the one with its ID. */
    public void putPending(PendingEntry entry) {
        long before = begin();
        body.pending.put(entry);
        end(before);
    }

    /** Makes an entry pending for no consumer. Observers hear of it, for the blocked readers. */
    public void release(StreamId id, long deliveries) {
        long before = begin();
        body.pending.put(PendingEntry.released(id, deliveries));
        end(before, true);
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
        stream.countReleased(-releasedCount());
        return body.heapBytes();
    }

    private void end(long bytesBefore) {
        end(bytesBefore, false);
    }

    private void end(long bytesBefore, boolean observed) {
        stream.countReleased(releasedCount());
        stream.endGroupEdit(body.heapBytes() - bytesBefore, observed);
    }
}
