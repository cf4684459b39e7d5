package dev.olivine.storage.stream;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.table.ArraySizes;
import dev.olivine.storage.table.CopyOnWriteToken;
import dev.olivine.storage.table.CountedBTree;
import dev.olivine.storage.table.TreeProbe;

import org.jspecify.annotations.Nullable;

import java.util.Objects;

/** The consumers of one group, by name and by number. A record is three numbers and the name. */
public final class StreamConsumers {
    private static final int NUMBER = 0;
    private static final int SEEN = 1;
    private static final int ACTIVE = 2;
    private static final int NAME_AT = 3 * Long.BYTES;

    private final CountedBTree byName;
    private final CountedBTree byNumber;
    private CopyOnWriteToken token;
    private long numbersUsed;
    private long recordBytes;

    StreamConsumers(CopyOnWriteToken token) {
        this(token, new CountedBTree(token, true), new CountedBTree(token, true));
    }

    private StreamConsumers(CopyOnWriteToken token, CountedBTree byName, CountedBTree byNumber) {
        this.token = token;
        this.byName = byName;
        this.byNumber = byNumber;
    }

    StreamConsumers fork(CopyOnWriteToken originalToken, CopyOnWriteToken forkToken) {
        token = originalToken;
        StreamConsumers copy =
                new StreamConsumers(
                        forkToken,
                        StreamRecords.fork(byName, originalToken, forkToken),
                        StreamRecords.fork(byNumber, originalToken, forkToken));
        copy.numbersUsed = numbersUsed;
        copy.recordBytes = recordBytes;
        return copy;
    }

    public int size() {
        return byName.root().size();
    }

    long heapBytes() {
        return byName.heapBytes() + byNumber.heapBytes() + recordBytes;
    }

    public @Nullable StreamConsumer named(Bytes name) {
        byte[] record = StreamRecords.find(byName, probe(name));
        return record == null ? null : decode(record);
    }

    public StreamConsumer numbered(long number) {
        return decode(Objects.requireNonNull(StreamRecords.find(byNumber, probe(number))));
    }

    /** In the order of their names. */
    public StreamConsumer get(int rank) {
        return decode(StreamRecords.at(byName, rank));
    }

    /** Adds a consumer, or changes its times. */
    public StreamConsumer put(Bytes name, long seenMillis, long activeMillis) {
        byte[] old = StreamRecords.find(byName, probe(name));
        byte[] record = new byte[NAME_AT + name.length()];
        StreamRecords.set(
                record, NUMBER, old == null ? numbersUsed++ : StreamRecords.get(old, NUMBER));
        StreamRecords.set(record, SEEN, seenMillis);
        StreamRecords.set(record, ACTIVE, activeMillis);
        name.copyTo(record, NAME_AT);
        byName.put(probe(name), 0, record);
        byNumber.put(probe(StreamRecords.get(record, NUMBER)), 0, record);
        if (old == null) {
            recordBytes += bytesOf(name);
        } else {
            token.discardedBytes += bytesOf(name);
        }
        return decode(record);
    }

    public void remove(StreamConsumer consumer) {
        byName.remove(probe(consumer.name()));
        byNumber.remove(probe(consumer.number()));
        recordBytes -= bytesOf(consumer.name());
        token.discardedBytes += bytesOf(consumer.name());
    }

    private static long bytesOf(Bytes name) {
        return ArraySizes.heapBytes(NAME_AT + name.length());
    }

    private static StreamConsumer decode(byte[] record) {
        return new StreamConsumer(
                nameOf(record),
                StreamRecords.get(record, NUMBER),
                StreamRecords.get(record, SEEN),
                StreamRecords.get(record, ACTIVE));
    }

    private static Bytes nameOf(byte[] record) {
        return new Bytes(record, NAME_AT, record.length - NAME_AT);
    }

    private static TreeProbe probe(Bytes name) {
        return new TreeProbe(0, (node, index) -> nameOf(node.record(index)).compareTo(name));
    }

    private static TreeProbe probe(long number) {
        return new TreeProbe(number, (_, _) -> 0);
    }
}
