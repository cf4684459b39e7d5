package dev.olivine.storage.stream;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.StreamId;
import dev.olivine.storage.table.CopyOnWriteToken;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.SequencedMap;

/**
 * The messages that a stream remembers, by producer.
 *
 * <p>A message expires with no change to the stream: lookups and counts take the time, and pass
 * over what has expired. So expiry needs no effect in the log. A producer's next message frees its
 * expired ones, and a {@link #sweep} those of producers that have gone quiet.
 *
 * <p>A replica forks a stream for each transaction. So the producers are spread over partitions,
 * and a change after a fork copies only one partition and one producer's ring.
 */
@SuppressWarnings("ReferenceEquality") // Tokens are compared by identity.
public final class IdempotencyState {
    /** The most heap for a message, apart from the bytes of its name. */
    public static final int MESSAGE_BYTES = 80;

    /** The heap for a producer with no messages, apart from the bytes of its name. */
    public static final int PRODUCER_BYTES = 240;

    /** How many producers have messages that have not expired, and how many such messages. */
    public record TrackedCounts(int producers, int messages) {}

    /** Some of the producers, the one that has been quiet for longest first. */
    private record ProducerPartition(
            CopyOnWriteToken token, SequencedMap<Bytes, ProducerMessages> producers) {}

    private static final int PARTITIONS = 64;
    private static final int OBJECT_BYTES = 336;
    private static final int PARTITION_BYTES = 168;
    private static final int MAP_ENTRY_BYTES = 48;
    private static final int SWEPT_AT_ONCE = 128;

    private @Nullable ProducerPartition[] partitions = new ProducerPartition[PARTITIONS];
    private CopyOnWriteToken token;
    private IdempotencyLimits limits;
    private long contentBytes;
    private long added;
    private long duplicates;
    private int sweptPartition;

    public IdempotencyState(CopyOnWriteToken token, IdempotencyLimits limits) {
        this.token = token;
        this.limits = limits;
    }

    public IdempotencyState fork(CopyOnWriteToken originalToken, CopyOnWriteToken forkToken) {
        token = originalToken;
        IdempotencyState copy = new IdempotencyState(forkToken, limits);
        copy.partitions = partitions.clone();
        copy.contentBytes = contentBytes;
        copy.added = added;
        copy.duplicates = duplicates;
        return copy;
    }

    public long heapBytes() {
        return OBJECT_BYTES + contentBytes;
    }

    public IdempotencyLimits limits() {
        return limits;
    }

    /** Returns how many messages were ever remembered. */
    public long added() {
        return added;
    }

    /** Returns how many duplicates were ever dropped. */
    public long duplicates() {
        return duplicates;
    }

    /** Returns whether it holds no message, not even one that has expired. */
    public boolean isEmpty() {
        return contentBytes == 0;
    }

    /** Returns whether it is what Redis stores for a stream that never had a producer. */
    public boolean isBlank() {
        return isEmpty()
                && added == 0
                && duplicates == 0
                && limits.equals(IdempotencyLimits.DEFAULT);
    }

    /**
     * Returns the entry that was added for a message, or null if that is unknown or has expired.
     */
    public @Nullable StreamId find(Bytes producer, Bytes name, long now) {
        ProducerMessages messages = messagesOrNull(producer);
        StreamId id = messages == null ? null : messages.find(name);
        return id == null || hasExpired(id, now) ? null : id;
    }

    public TrackedCounts tracked(long now) {
        int producers = 0;
        int total = 0;
        for (ProducerMessages messages : all()) {
            int count = messages.countFrom(id -> !hasExpired(id, now));
            producers += count > 0 ? 1 : 0;
            total += count;
        }
        return new TrackedCounts(producers, total);
    }

    /** Returns the producers that have any message, expired or not. */
    public List<Bytes> producers() {
        return all().stream().map(messages -> messages.producer).toList();
    }

    /** Returns the messages of one of the {@link #producers}, expired or not, the oldest first. */
    public List<IdempotentMessage> messagesOf(Bytes producer) {
        return Objects.requireNonNull(messagesOrNull(producer)).list();
    }

    /** Remembers a message in place of any with its name, and drops those that it pushes out. */
    public void remember(IdempotentMessage message, long now) {
        SequencedMap<Bytes, ProducerMessages> producers = owned(partitionOf(message.producer()));
        ProducerMessages messages = producers.get(message.producer());
        if (messages == null) {
            messages = new ProducerMessages(Bytes.of(message.producer().toArray()), token);
        } else {
            contentBytes -= messages.heapBytes();
            messages = messages.token == token ? messages : messages.copyFor(token);
        }
        while (messages.size() > 0 && hasExpired(messages.oldest(), now)) {
            messages.dropOldest();
        }
        messages.add(message.name(), message.id());
        if (messages.size() > limits.maxSize()) {
            messages.dropOldest();
        }
        producers.putLast(messages.producer, messages);
        contentBytes += messages.heapBytes();
        added++;
    }

    /**
     * Turns to the next partition, and returns whether a {@link #sweep} would free anything there.
     * That is no change to the stream.
     */
    public boolean advanceSweep(long now) {
        sweptPartition = (sweptPartition + 1) % PARTITIONS;
        ProducerPartition partition = partitions[sweptPartition];
        return partition != null && hasGoneQuiet(partition.producers(), now);
    }

    /** Removes some of the current partition's producers whose latest message has expired. */
    public void sweep(long now) {
        SequencedMap<Bytes, ProducerMessages> producers = owned(sweptPartition);
        for (int step = 0; step < SWEPT_AT_ONCE && hasGoneQuiet(producers, now); step++) {
            long bytes = producers.pollFirstEntry().getValue().heapBytes();
            contentBytes -= bytes;
            token.discardedBytes += bytes;
        }
        if (producers.isEmpty()) {
            partitions[sweptPartition] = null;
            contentBytes -= PARTITION_BYTES;
        }
    }

    /** Changes the limits and, as Redis does, forgets every message. */
    public void reset(IdempotencyLimits newLimits) {
        limits = newLimits;
        token.discardedBytes += heapBytes();
        partitions = new ProducerPartition[PARTITIONS];
        contentBytes = 0;
    }

    public void countDuplicate() {
        duplicates++;
    }

    public void setCounters(long added, long duplicates) {
        this.added = added;
        this.duplicates = duplicates;
    }

    private boolean hasExpired(StreamId id, long now) {
        return id.millis() >= 0 && id.millis() <= now - 1000L * limits.durationSeconds();
    }

    private boolean hasGoneQuiet(SequencedMap<Bytes, ProducerMessages> producers, long now) {
        return !producers.isEmpty() && hasExpired(producers.firstEntry().getValue().latest(), now);
    }

    private @Nullable ProducerMessages messagesOrNull(Bytes producer) {
        ProducerPartition partition = partitions[partitionOf(producer)];
        return partition == null ? null : partition.producers().get(producer);
    }

    private List<ProducerMessages> all() {
        List<ProducerMessages> all = new ArrayList<>();
        for (ProducerPartition partition : partitions) {
            if (partition != null) {
                partition.producers().forEach((_, messages) -> all.add(messages));
            }
        }
        return all;
    }

    /** Returns a partition's producers for a change, having made or copied it if need be. */
    private SequencedMap<Bytes, ProducerMessages> owned(int index) {
        ProducerPartition partition = partitions[index];
        if (partition == null) {
            partition = new ProducerPartition(token, new LinkedHashMap<>());
            contentBytes += PARTITION_BYTES;
        } else if (partition.token() != token) {
            partition = new ProducerPartition(token, new LinkedHashMap<>(partition.producers()));
            token.discardedBytes +=
                    PARTITION_BYTES + (long) MAP_ENTRY_BYTES * partition.producers().size();
        }
        partitions[index] = partition;
        return partition.producers();
    }

    /** A map goes by the low bits of a hash, so this takes others. */
    private static int partitionOf(Bytes producer) {
        return (producer.hashCode() * ProducerMessages.HASH_MULTIPLIER)
                >>> Integer.numberOfLeadingZeros(PARTITIONS - 1);
    }
}
