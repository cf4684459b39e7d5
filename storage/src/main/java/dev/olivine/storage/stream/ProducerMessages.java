package dev.olivine.storage.stream;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.StreamId;
import dev.olivine.storage.table.ArraySizes;
import dev.olivine.storage.table.CopyOnWriteToken;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;

/**
 * One producer's remembered messages: a ring in the order of arrival, and hash chains through it.
 *
 * <p>Messages are numbered as they arrive. A chain runs from newer to older ones, and ends at any
 * number that has left the ring, so dropping the oldest message changes no chain. A record is the
 * entry's ID and the message's name, and never changes, so copies share the records.
 */
final class ProducerMessages {
    private static final int NAME_AT = StreamRecords.ID_WIDTH * Long.BYTES;
    private static final int SLOT_BYTES = 3 * Integer.BYTES;

    /** This object, the headers of its arrays, and its place in a map. */
    private static final int OBJECT_BYTES = 176;

    /** An odd number with well-mixed bits: 2^32 over the golden ratio. */
    static final int HASH_MULTIPLIER = 0x9E37_79B9;

    final Bytes producer;
    final CopyOnWriteToken token;

    /** A slot is null if its message was dropped, or replaced by a later one of that name. */
    private byte[] @Nullable [] ring = new byte[2][];

    private int[] newestInChain = new int[2];
    private int[] olderInChain = new int[2];

    // The numbers of the oldest message and of the next to come. Zero is no message's.
    private int first = 1;
    private int end = 1;
    private int size;
    private long recordBytes;

    ProducerMessages(Bytes producer, CopyOnWriteToken token) {
        this.producer = producer;
        this.token = token;
    }

    /** Returns a copy that may be changed under another token. */
    ProducerMessages copyFor(CopyOnWriteToken other) {
        ProducerMessages copy = new ProducerMessages(producer, other);
        copy.ring = ring.clone();
        copy.newestInChain = newestInChain.clone();
        copy.olderInChain = olderInChain.clone();
        copy.first = first;
        copy.end = end;
        copy.size = size;
        copy.recordBytes = recordBytes;
        other.discardedBytes += heapBytes() - recordBytes;
        return copy;
    }

    int size() {
        return size;
    }

    long heapBytes() {
        return OBJECT_BYTES
                + ArraySizes.heapBytes(producer.length())
                + (long) SLOT_BYTES * ring.length
                + recordBytes;
    }

    @Nullable StreamId find(Bytes name) {
        int number = numberOf(name);
        return number == 0 ? null : StreamRecords.id(record(number));
    }

    /** Returns the entry of the oldest message. There must be one. */
    StreamId oldest() {
        return StreamRecords.id(record(first));
    }

    /** Returns the entry of the latest message. There must be one. */
    StreamId latest() {
        return StreamRecords.id(record(end - 1));
    }

    /** Returns how many messages there are from the first whose entry passes a test. */
    int countFrom(Predicate<StreamId> test) {
        int count = size;
        for (int number = first; number < end; number++) {
            byte[] record = ring[slot(number)];
            if (record != null && test.test(StreamRecords.id(record))) {
                break;
            }
            count -= record == null ? 0 : 1;
        }
        return count;
    }

    /** Returns the messages, the oldest first. */
    List<IdempotentMessage> list() {
        List<IdempotentMessage> messages = new ArrayList<>(size);
        for (int number = first; number < end; number++) {
            byte[] record = ring[slot(number)];
            if (record != null) {
                messages.add(
                        new IdempotentMessage(producer, nameOf(record), StreamRecords.id(record)));
            }
        }
        return messages;
    }

    /** Adds a message, in place of any with its name. */
    void add(Bytes name, StreamId id) {
        int old = numberOf(name);
        if (old != 0) {
            drop(old);
        }
        if (end - first == ring.length || size < ring.length / 8 || end == Integer.MAX_VALUE) {
            rebuild();
        }
        byte[] record = new byte[NAME_AT + name.length()];
        StreamRecords.setId(record, id);
        name.copyTo(record, NAME_AT);
        link(record);
        size++;
        recordBytes += ArraySizes.heapBytes(record.length);
    }

    void dropOldest() {
        drop(first);
    }

    private void drop(int number) {
        long bytes = ArraySizes.heapBytes(record(number).length);
        recordBytes -= bytes;
        token.discardedBytes += bytes;
        ring[slot(number)] = null;
        size--;
        while (first < end && ring[slot(first)] == null) {
            first++;
        }
    }

    /** Numbers the messages afresh, in a ring that has room for half as many again. */
    private void rebuild() {
        byte[] @Nullable [] old = ring;
        int oldFirst = first;
        int oldEnd = end;
        int capacity = 2 * Integer.highestOneBit(size + size / 2 + 1);
        ring = new byte[capacity][];
        newestInChain = new int[capacity];
        olderInChain = new int[capacity];
        first = 1;
        end = 1;
        for (int number = oldFirst; number < oldEnd; number++) {
            byte[] record = old[number & (old.length - 1)];
            if (record != null) {
                link(record);
            }
        }
    }

    private void link(byte[] record) {
        int chain = chainOf(nameOf(record));
        ring[slot(end)] = record;
        olderInChain[slot(end)] = newestInChain[chain];
        newestInChain[chain] = end++;
    }

    /** Returns the number of the message with a name, or 0. */
    private int numberOf(Bytes name) {
        for (int number = newestInChain[chainOf(name)];
                number >= first;
                number = olderInChain[slot(number)]) {
            byte[] record = ring[slot(number)];
            if (record != null && name.matches(record, NAME_AT, record.length - NAME_AT)) {
                return number;
            }
        }
        return 0;
    }

    private byte[] record(int number) {
        return Objects.requireNonNull(ring[slot(number)]);
    }

    private int slot(int number) {
        return number & (ring.length - 1);
    }

    private int chainOf(Bytes name) {
        return slot((name.hashCode() * HASH_MULTIPLIER) >>> Short.SIZE);
    }

    private static Bytes nameOf(byte[] record) {
        return new Bytes(record, NAME_AT, record.length - NAME_AT);
    }
}
