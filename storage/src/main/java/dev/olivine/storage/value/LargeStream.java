package dev.olivine.storage.value;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.StreamId;
import dev.olivine.storage.stream.ConsumerGroupState;
import dev.olivine.storage.stream.IdempotencyState;
import dev.olivine.storage.stream.StreamEntries;
import dev.olivine.storage.table.CopyOnWriteToken;

import org.jspecify.annotations.Nullable;

import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * The stored state of a stream. Its entries, consumers and pending entries lie in copy-on-write
 * trees, so a fork costs one step for each group, however much they hold.
 */
final class LargeStream implements LargeValue {
    private static final int OBJECT_BYTES = 320;

    final StreamEntries entries;
    final NavigableMap<Bytes, ConsumerGroupState> groups = new TreeMap<>();
    CopyOnWriteToken token;
    StreamId lastId = StreamId.MIN;
    StreamId maxDeletedId = StreamId.MIN;
    long entriesAdded;
    long groupBytes;
    @Nullable IdempotencyState idempotency;

    /** How many pending entries of all groups have no consumer. */
    long releasedEntries;

    LargeStream() {
        token = new CopyOnWriteToken();
        entries = new StreamEntries(token);
    }

    private LargeStream(LargeStream original) {
        token = new CopyOnWriteToken();
        original.token = original.token.successor();
        entries = original.entries.fork(original.token, token);
        original.groups.forEach(
                (name, group) -> groups.put(name, group.fork(original.token, token)));
        lastId = original.lastId;
        maxDeletedId = original.maxDeletedId;
        entriesAdded = original.entriesAdded;
        groupBytes = original.groupBytes;
        idempotency =
                original.idempotency == null
                        ? null
                        : original.idempotency.fork(original.token, token);
        releasedEntries = original.releasedEntries;
    }

    @Override
    public boolean hasRedisOnlyState() {
        return releasedEntries > 0 || (idempotency != null && !idempotency.isBlank());
    }

    @Override
    public int size() {
        return Math.clamp(entries.length(), 0, Integer.MAX_VALUE);
    }

    @Override
    public long heapBytes() {
        return OBJECT_BYTES
                + entries.heapBytes()
                + groupBytes
                + (idempotency == null ? 0 : idempotency.heapBytes());
    }

    @Override
    public long discardedBytes() {
        return token.discardedBytes;
    }

    @Override
    public LargeStream fork() {
        return new LargeStream(this);
    }
}
