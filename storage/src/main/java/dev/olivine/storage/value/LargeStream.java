package dev.olivine.storage.value;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.StreamId;
import dev.olivine.storage.table.CopyOnWriteToken;

import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * All of a stream. Its entries, consumers and pending entries lie in trees, so a fork costs a step
 * for each group, and nothing for what they hold.
 */
final class LargeStream implements LargeValue {
    private static final int OBJECT_BYTES = 320;

    final StreamEntries entries;
    final NavigableMap<Bytes, ConsumerGroupState> groups = new TreeMap<>();
    CopyOnWriteToken owner;
    StreamId lastId = StreamId.MIN;
    StreamId maxDeletedId = StreamId.MIN;
    long entriesAdded;
    long groupBytes;

    LargeStream() {
        owner = new CopyOnWriteToken();
        entries = new StreamEntries(owner);
    }

    private LargeStream(LargeStream original) {
        owner = new CopyOnWriteToken();
        original.owner = original.owner.successor();
        entries = original.entries.fork(original.owner, owner);
        original.groups.forEach(
                (name, group) -> groups.put(name, group.fork(original.owner, owner)));
        lastId = original.lastId;
        maxDeletedId = original.maxDeletedId;
        entriesAdded = original.entriesAdded;
        groupBytes = original.groupBytes;
    }

    @Override
    public int size() {
        return Math.clamp(entries.length(), 0, Integer.MAX_VALUE);
    }

    @Override
    public long heapBytes() {
        return OBJECT_BYTES + entries.heapBytes() + groupBytes;
    }

    @Override
    public long shedBytes() {
        return owner.shedBytes;
    }

    @Override
    public LargeStream fork() {
        return new LargeStream(this);
    }
}
