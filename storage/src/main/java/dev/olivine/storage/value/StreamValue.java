package dev.olivine.storage.value;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.StreamId;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.stream.ConsumerGroupState;
import dev.olivine.storage.stream.IdempotencyLimits;
import dev.olivine.storage.stream.IdempotencyState;
import dev.olivine.storage.stream.StreamCursor;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * A stream as one command sees it. It is valid until its key changes by other means.
 *
 * <p>An absent key reads as an empty stream, and the first change makes it. But unlike an {@link
 * CollectionValue}, a stream outlives its last entry.
 */
public final class StreamValue {
    /** The most that the names and values of one entry take together, as in Valkey. */
    public static final int MAX_ENTRY_BYTES = 1 << 30;

    private final @Nullable CollectionStore store;
    private final @Nullable Key key;
    private final LargeStream body;
    private boolean exists;

    /** Takes no store for a stream that is only read, and no entry for an absent key. */
    public StreamValue(@Nullable CollectionStore store, @Nullable Key key, @Nullable Entry entry) {
        this.store = store;
        this.key = key;
        exists = entry != null;
        body =
                entry != null && entry.bodyOfType(ValueType.STREAM) instanceof LargeStream stored
                        ? stored
                        : new LargeStream();
    }

    public boolean exists() {
        return exists;
    }

    public long length() {
        return body.entries.length();
    }

    /** Returns the ID of the first entry, or {@link StreamId#MIN} if there is none. */
    public StreamId firstEntry() {
        return body.entries.first();
    }

    /** Returns the ID of the last entry, or {@link StreamId#MIN} if there is none. */
    public StreamId lastEntry() {
        return body.entries.last();
    }

    /** Returns what the next entry's ID must be above, whether or not an entry still has it. */
    public StreamId lastId() {
        return body.lastId;
    }

    /** Returns the highest ID that was deleted, other than by trimming. */
    public StreamId maxDeletedId() {
        return body.maxDeletedId;
    }

    public long entriesAdded() {
        return body.entriesAdded;
    }

    /** Returns whether an entry from this ID on has been deleted, and the stream is not empty. */
    public boolean hasGapFrom(StreamId id) {
        StreamId gap = maxDeletedId();
        return length() > 0 && !gap.equals(StreamId.MIN) && !gap.isBefore(id);
    }

    /**
     * How many entries the stream has ever had up to an ID. It is known only near the ends, and
     * otherwise {@link ConsumerGroup#UNKNOWN}.
     */
    public long ordinal(StreamId id) {
        long added = entriesAdded();
        if (added == 0 || id.equals(lastId())) {
            return added;
        } else if (id.isAfter(lastId())) {
            return ConsumerGroup.UNKNOWN;
        }
        long gone = added - length();
        if (length() == 0) {
            return gone;
        }
        boolean hasGapAhead = !id.equals(StreamId.MIN) && id.isBefore(maxDeletedId());
        if (hasGapAhead || hasGapFrom(firstEntry()) || id.isAfter(firstEntry())) {
            return ConsumerGroup.UNKNOWN;
        }
        return id.equals(firstEntry()) ? gone + 1 : gone;
    }

    /** Returns the entries from one ID up to and including another, from either end of those. */
    public StreamCursor range(StreamId low, StreamId high, boolean backwards) {
        return body.entries.range(low, high, backwards);
    }

    /** Returns a cursor that stands on an entry, or null if there is no such entry. */
    public @Nullable StreamCursor find(StreamId id) {
        StreamCursor cursor = range(id, id, false);
        return cursor.next() ? cursor : null;
    }

    public int pageCount() {
        return body.entries.pageCount();
    }

    /** Returns the entries of one page, which has at least one. */
    public StreamCursor page(int index) {
        return body.entries.page(index);
    }

    /** Returns the most entries that a page takes now, or 0 if only their size counts. */
    public long entriesPerPage() {
        return store().compactLimits().stream().elements();
    }

    /**
     * Returns how many of the first entries a trim may remove.
     *
     * @param keep the number of entries that must stay
     * @param below entries from this ID on must stay
     * @param wholePages whether only whole pages may be removed
     * @param limit the most entries to remove
     */
    public long excess(long keep, @Nullable StreamId below, boolean wholePages, long limit) {
        return body.entries.excess(keep, below, wholePages, limit);
    }

    public int groupCount() {
        return body.groups.size();
    }

    /** In the order of their names. */
    public List<ConsumerGroup> groups() {
        List<ConsumerGroup> groups = new ArrayList<>(groupCount());
        for (ConsumerGroupState each : body.groups.values()) {
            groups.add(new ConsumerGroup(this, each));
        }
        return groups;
    }

    public @Nullable ConsumerGroup group(Bytes name) {
        ConsumerGroupState group = body.groups.get(name);
        return group == null ? null : new ConsumerGroup(this, group);
    }

    /** Returns what it remembers of producers, to be read only, or null if it never had any. */
    public @Nullable IdempotencyState idempotency() {
        return body.idempotency;
    }

    /** Returns whether it has state that Redis 8.8 can hold and Valkey cannot. */
    public boolean hasRedisOnlyState() {
        return body.hasRedisOnlyState();
    }

    /** Sets how much it remembers of producers, and forgets all that it did. */
    public void resetIdempotency(IdempotencyLimits limits) {
        beginEdit();
        if (body.idempotency == null) {
            body.idempotency = new IdempotencyState(body.token, limits);
        } else {
            body.idempotency.reset(limits);
        }
        endGroupEdit(0, false);
    }

    /** Changes the {@link #idempotency}, which must be there. This is no change for WATCH. */
    public void editIdempotency(Consumer<IdempotencyState> edit) {
        beginEdit();
        edit.accept(Objects.requireNonNull(body.idempotency));
        endGroupEdit(0, false);
    }

    /** Adds an entry with an ID above {@link #lastId}. It takes names and values in turns. */
    public void append(StreamId id, List<Bytes> fields) {
        beginEdit();
        body.entries.append(id, fields, store().compactLimits().stream());
        body.lastId = id;
        body.entriesAdded += body.entriesAdded < Long.MAX_VALUE ? 1 : 0;
        endEdit();
    }

    /** Returns false if there is no such entry. */
    public boolean delete(StreamId id) {
        // A queue deletes its first entry, which needs no search and no copy of its page.
        boolean isFirst = length() > 0 && id.equals(firstEntry());
        if (!isFirst && find(id) == null) {
            return false;
        }
        beginEdit();
        if (isFirst) {
            body.entries.dropFirst(1);
        } else {
            body.entries.remove(id);
        }
        if (id.isAfter(body.maxDeletedId)) {
            body.maxDeletedId = id;
        }
        endEdit();
        return true;
    }

    /** Removes so many of the first entries. */
    public void trim(long count) {
        if (count > 0) {
            beginEdit();
            body.entries.dropFirst(count);
            endEdit();
        }
    }

    /**
     * Sets the counters. No entry may be above {@code lastId}. This does not count as a change for
     * WATCH.
     */
    public void setCounters(StreamId lastId, long entriesAdded, StreamId maxDeletedId) {
        beginEdit();
        if (lastId.isBefore(body.lastId)) {
            body.entries.forgetRemoved();
        }
        body.lastId = lastId;
        body.entriesAdded = entriesAdded;
        body.maxDeletedId = maxDeletedId;
        endGroupEdit(0, false);
    }

    /** Creates a group, whose name must be new. */
    public ConsumerGroup createGroup(Bytes name, StreamId lastDelivered, long entriesRead) {
        beginEdit();
        ConsumerGroupState group = new ConsumerGroupState(name, body.token);
        group.lastDelivered = lastDelivered;
        group.entriesRead = entriesRead;
        body.groups.put(group.name, group);
        endGroupEdit(group.heapBytes(), false);
        return new ConsumerGroup(this, group);
    }

    /** Returns false if there is no such group. Observers hear of it, for its blocked readers. */
    public boolean destroyGroup(Bytes name) {
        ConsumerGroupState group = body.groups.get(name);
        if (group == null) {
            return false;
        }
        beginEdit();
        body.groups.remove(name);
        body.groupBytes -= group.heapBytes();
        body.releasedEntries -= group.pending.releasedCount();
        body.token.discardedBytes += group.heapBytes();
        endEdit();
        return true;
    }

    void beginEdit() {
        if (exists) {
            store().beginEdit(key());
        }
    }

    void countReleased(int change) {
        body.releasedEntries += change;
    }

    void endGroupEdit(long grownBytes, boolean observed) {
        body.groupBytes += grownBytes;
        if (exists && !observed) {
            store().endEditKeepingKey(key(), false);
        } else {
            endEdit();
        }
    }

    private void endEdit() {
        if (exists) {
            store().endEditKeepingKey(key(), true);
        } else {
            store().put(key(), ValueType.STREAM, body, false);
            exists = true;
        }
    }

    private CollectionStore store() {
        return Objects.requireNonNull(store, "a snapshot cannot change");
    }

    private Key key() {
        return Objects.requireNonNull(key);
    }
}
