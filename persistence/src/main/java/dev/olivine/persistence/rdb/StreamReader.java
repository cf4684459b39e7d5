package dev.olivine.persistence.rdb;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.StreamId;
import dev.olivine.storage.stream.IdempotencyLimits;
import dev.olivine.storage.stream.IdempotencyState;
import dev.olivine.storage.stream.IdempotentMessage;
import dev.olivine.storage.value.StreamValue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Reads a stream: its nodes, its counters and its groups.
 *
 * <p>A node is a base ID and a listpack. That begins with how many of its entries are alive and how
 * many deleted, and the field names that they may share. Each entry has flags, its ID less the
 * base, its strings, and the number of those elements.
 */
final class StreamReader {
    static final int ID_BYTES = 2 * Long.BYTES;
    static final int SHARES_NAMES = 2;

    private static final int DELETED = 1;

    /** The heap for one of an entry's strings while the entry is read. */
    private static final int FIELD_BYTES = 64;

    private static final int FIELDS_PER_CLAIM = 1024;

    /**
     * Shared names may expand an entry to this many times its stored size before the excess is
     * budgeted.
     */
    private static final int USUAL_EXPANSION = 8;

    private final RdbInput in;
    private final int code;
    private final StreamSink sink;
    private StreamId last = StreamId.MIN;
    private long length;

    /** Takes the RDB type code, which is higher for each newer form of stream. */
    StreamReader(RdbInput in, int code, StreamSink sink) {
        this.in = in;
        this.code = code;
        this.sink = sink;
    }

    static long elementsOfEntry(long fields, boolean sharesNames) {
        return sharesNames ? 3 + fields : 4 + 2 * fields;
    }

    void read() throws IOException {
        for (long left = in.length(); left != 0; left--) {
            node();
        }
        counters();
        ConsumerGroupReader groups = new ConsumerGroupReader(in, code, sink);
        for (long left = in.length(); left != 0; left--) {
            groups.readOne();
        }
        if (code >= RdbFormat.STREAM_4) {
            idempotency();
        }
    }

    private void node() throws IOException {
        Bytes key = in.string();
        if (key.length() != ID_BYTES) {
            throw in.unreadable("a stream's node does not begin with an ID");
        }
        ByteBuffer id = ByteBuffer.wrap(key.array(), key.offset(), ID_BYTES);
        StreamId base = new StreamId(id.getLong(), id.getLong());
        ListpackReader node = new ListpackReader(in);
        long alive = node.nextInteger();
        node.nextInteger(); // How many are deleted, which their flags say too.
        List<Bytes> names = strings(node, node.nextInteger());
        node.require(node.nextInteger() == 0);
        long before = length;
        while (node.hasNext()) {
            entry(node, base, names);
        }
        node.require(length - before == alive);
    }

    private void entry(ListpackReader node, StreamId base, List<Bytes> names) throws IOException {
        int start = node.position();
        long flags = node.nextInteger();
        StreamId id =
                new StreamId(
                        base.millis() + node.nextInteger(), base.sequence() + node.nextInteger());
        boolean shared = (flags & SHARES_NAMES) != 0;
        long pairs = shared ? names.size() : node.nextInteger();
        node.require(pairs > 0 && pairs < node.remaining());
        List<Bytes> strings = strings(node, shared ? pairs : 2 * pairs);
        node.require(node.nextInteger() == elementsOfEntry(pairs, shared));
        if ((flags & DELETED) != 0) {
            return;
        } else if (!id.isAfter(last)) {
            throw in.unreadable("the entry " + id + " of a stream is out of order");
        }
        List<Bytes> fields = shared ? interleave(names, strings) : strings;
        long bytes = 0;
        for (Bytes field : fields) {
            bytes += field.length();
        }
        node.require(bytes <= StreamValue.MAX_ENTRY_BYTES);
        long unusual = bytes - (long) USUAL_EXPANSION * (node.position() - start);
        if (unusual > 0) {
            in.expect(unusual);
        }
        sink.entry(id, fields);
        last = id;
        length++;
    }

    private List<Bytes> strings(ListpackReader node, long count) throws IOException {
        List<Bytes> strings = new ArrayList<>();
        while (strings.size() < count) {
            strings.add(node.next());
            if (strings.size() % FIELDS_PER_CLAIM == 0) {
                in.expect((long) FIELD_BYTES * FIELDS_PER_CLAIM);
            }
        }
        return strings;
    }

    private static List<Bytes> interleave(List<Bytes> names, List<Bytes> values) {
        List<Bytes> fields = new ArrayList<>(2 * names.size());
        for (int i = 0; i < names.size(); i++) {
            fields.add(names.get(i));
            fields.add(values.get(i));
        }
        return fields;
    }

    private void counters() throws IOException {
        // The first builds of Redis 5 did not count what XDEL removed, and every later version
        // carries that wrong length along. So the entries decide the length.
        long announced = in.length();
        StreamId lastId = shortId(in);
        StreamId maxDeleted = StreamId.MIN;
        long added = announced;
        if (code >= RdbFormat.STREAM_2) {
            shortId(in); // The first entry's.
            maxDeleted = shortId(in);
            added = in.length();
        }
        if (added < 0 || lastId.isBefore(last)) {
            throw in.unreadable("a stream's counters do not match its entries");
        }
        sink.counters(lastId, Math.max(added, length), maxDeleted);
    }

    /** Redis 8.6 added two settings, what each producer has sent, and two statistics. */
    private void idempotency() throws IOException {
        sink.idempotency(
                new IdempotencyLimits(
                        limit(IdempotencyLimits.MAX_DURATION_SECONDS),
                        limit(IdempotencyLimits.MAX_SIZE)));
        for (long producers = in.length(); producers != 0; producers--) {
            Bytes producer = Bytes.of(in.string().toArray());
            in.expect((long) IdempotencyState.PRODUCER_BYTES + producer.length());
            for (long messages = in.length(); messages != 0; messages--) {
                Bytes name = Bytes.of(in.string().toArray());
                in.expect((long) IdempotencyState.MESSAGE_BYTES + name.length());
                sink.message(new IdempotentMessage(producer, name, shortId(in)));
            }
        }
        sink.messageCounters(in.length(), in.length());
    }

    private int limit(int most) throws IOException {
        long limit = in.length();
        if (limit < 1 || limit > most) {
            throw in.unreadable("a stream's limit on idempotent IDs is out of range");
        }
        return (int) limit;
    }

    static StreamId shortId(RdbInput in) throws IOException {
        return new StreamId(in.length(), in.length());
    }
}
