package dev.olivine.persistence.rdb;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.StreamId;
import dev.olivine.storage.stream.IdempotencyLimits;
import dev.olivine.storage.stream.IdempotencyState;
import dev.olivine.storage.stream.IdempotentMessage;
import dev.olivine.storage.stream.PendingEntry;
import dev.olivine.storage.stream.StreamConsumer;
import dev.olivine.storage.stream.StreamCursor;
import dev.olivine.storage.table.CopyOnWriteToken;
import dev.olivine.storage.value.ConsumerGroup;
import dev.olivine.storage.value.StreamValue;

import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.util.Iterator;
import java.util.List;

/**
 * Writes a stream, a node for each page. It takes the form that both Redis and Valkey read, unless
 * the stream has state that needs Redis 8.8's. See {@link StreamReader}.
 */
final class StreamWriter {
    private final RdbOutput out;
    private final ListpackWriter node = new ListpackWriter();

    private final StreamValue stream;

    StreamWriter(RdbOutput out, StreamValue stream) {
        this.out = out;
        this.stream = stream;
    }

    int code() {
        return stream.hasRedisOnlyState() ? RdbFormat.STREAM_5 : RdbFormat.STREAM_3;
    }

    void write() throws IOException {
        out.length(stream.pageCount());
        for (int page = 0; page < stream.pageCount(); page++) {
            page(stream.page(page));
        }
        out.length(stream.length());
        shortId(stream.lastId());
        shortId(stream.firstEntry());
        shortId(stream.maxDeletedId());
        out.length(stream.entriesAdded());
        out.length(stream.groupCount());
        for (ConsumerGroup group : stream.groups()) {
            group(group);
            if (code() == RdbFormat.STREAM_5) {
                out.length(group.releasedCount());
                ids(group.released());
            }
        }
        if (code() == RdbFormat.STREAM_5) {
            idempotency(stream.idempotency());
        }
    }

    private void idempotency(@Nullable IdempotencyState stored) throws IOException {
        IdempotencyState state =
                stored != null
                        ? stored
                        : new IdempotencyState(new CopyOnWriteToken(), IdempotencyLimits.DEFAULT);
        out.length(state.limits().durationSeconds());
        out.length(state.limits().maxSize());
        List<Bytes> producers = state.producers();
        out.length(producers.size());
        for (Bytes producer : producers) {
            List<IdempotentMessage> messages = state.messagesOf(producer);
            out.string(producer);
            out.length(messages.size());
            for (IdempotentMessage message : messages) {
                out.string(message.name());
                shortId(message.id());
            }
        }
        out.length(state.added());
        out.length(state.duplicates());
    }

    private void page(StreamCursor entries) throws IOException {
        entries.next();
        StreamId base = entries.id();
        List<Bytes> names = entries.namesOfPage();
        node.add(entries.entriesInPage());
        node.add(0);
        node.add(names.size());
        names.forEach(node::add);
        node.add(0);
        do {
            entry(entries, base);
        } while (entries.next());
        out.length(StreamReader.ID_BYTES);
        wideId(base);
        node.writeTo(out);
    }

    private void entry(StreamCursor entry, StreamId base) {
        List<Bytes> fields = entry.fields();
        boolean shared = entry.hasNamesOfPage();
        node.add(shared ? StreamReader.SHARES_NAMES : 0);
        node.add(entry.id().millis() - base.millis());
        node.add(entry.id().sequence() - base.sequence());
        if (!shared) {
            node.add(fields.size() / 2);
        }
        for (int i = shared ? 1 : 0; i < fields.size(); i += shared ? 2 : 1) {
            node.add(fields.get(i));
        }
        node.add(StreamReader.elementsOfEntry(fields.size() / 2, shared));
    }

    private void group(ConsumerGroup group) throws IOException {
        out.string(group.name());
        shortId(group.lastDelivered());
        out.length(group.entriesRead());
        out.length(group.pendingCount());
        for (Iterator<PendingEntry> all = group.pending(StreamId.MIN, StreamId.MAX);
                all.hasNext(); ) {
            PendingEntry entry = all.next();
            wideId(entry.id());
            out.littleEndian(entry.deliveredMillis());
            out.length(entry.deliveries());
        }
        out.length(group.consumerCount());
        for (int rank = 0; rank < group.consumerCount(); rank++) {
            StreamConsumer consumer = group.consumer(rank);
            out.string(consumer.name());
            out.littleEndian(consumer.seenMillis());
            out.littleEndian(consumer.activeMillis());
            out.length(group.pendingCount(consumer));
            ids(group.pending(consumer, StreamId.MIN, StreamId.MAX));
        }
    }

    private void ids(Iterator<PendingEntry> entries) throws IOException {
        while (entries.hasNext()) {
            wideId(entries.next().id());
        }
    }

    private void shortId(StreamId id) throws IOException {
        out.length(id.millis());
        out.length(id.sequence());
    }

    private void wideId(StreamId id) throws IOException {
        out.bigEndian(id.millis());
        out.bigEndian(id.sequence());
    }
}
