package dev.olivine.server.commands.streams;

import dev.olivine.server.dispatch.api.Call;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.StreamId;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.value.ConsumerGroup;
import dev.olivine.storage.value.PendingEntry;
import dev.olivine.storage.value.StreamConsumer;

import java.util.ArrayList;
import java.util.List;

/**
 * What one command does to a group on behalf of one consumer, and how that is logged.
 *
 * <p>The log has only commands that Valkey can replay, and none of those sets a consumer's times.
 * But XCLAIM takes any number of TIME options and heeds the last. So in a replay the first is the
 * time at which the command ran; and in an XCLAIM of no entries, the last is when the consumer was
 * active.
 */
final class ConsumerActivity {
    /** An ID as a word of the log, with the objects that hold it until then. */
    static final int LOGGED_ID_BYTES = 64;

    static final Bytes FORCE = Bytes.of("FORCE");
    static final Bytes JUSTID = Bytes.of("JUSTID");
    static final Bytes RETRYCOUNT = Bytes.of("RETRYCOUNT");
    static final Bytes TIME = Bytes.of("TIME");

    private static final int READER_BYTES = 64;
    private static final Bytes XACK = Bytes.of("XACK");
    private static final Bytes XCLAIM = Bytes.of("XCLAIM");
    private static final Bytes XGROUP = Bytes.of("XGROUP");
    private static final Bytes SETID = Bytes.of("SETID");
    private static final Bytes ENTRIESREAD = Bytes.of("ENTRIESREAD");
    private static final Bytes ANY_IDLE_TIME = Bytes.of("0");

    private final Call call;
    private final Key key;
    private final ConsumerGroup group;
    private final long now;
    private final List<Bytes> given = new ArrayList<>();
    private final List<Bytes> dropped = new ArrayList<>();
    private StreamConsumer consumer;
    private boolean timesChanged;

    /** Notes that the consumer was seen, and makes it if need be. */
    ConsumerActivity(Call call, Key key, ConsumerGroup group, Bytes name, long now) {
        this.call = call;
        this.key = key;
        this.group = group;
        this.now = now;
        StreamConsumer known = group.reader(name);
        timesChanged = known == null || known.seenMillis() != now;
        long active = known == null ? StreamConsumer.NEVER : known.activeMillis();
        consumer = known == null || timesChanged ? group.putReader(name, now, active) : known;
        if (known == null) {
            call.announce(ValueType.STREAM, "xgroup-createconsumer", key);
        }
    }

    /** Makes sure, before any change, of the memory that a visit adds to a group. */
    static void requireRoom(Call call, ConsumerGroup group, Bytes name, long newlyPending) {
        long forReader = group.reader(name) == null ? (long) READER_BYTES + name.length() : 0;
        call.requireMemory(forReader + newlyPending * ConsumerGroup.PENDING_BYTES);
    }

    /** Makes an entry pending for this consumer, whoever had it. */
    void give(StreamId id, long deliveredMillis, long deliveries) {
        group.putPending(new PendingEntry(id, consumer.number(), deliveredMillis, deliveries));
        given.add(StreamIdSyntax.text(id));
    }

    /** Gives up on a pending entry that the stream no longer has. */
    void drop(StreamId id) {
        group.acknowledge(id);
        dropped.add(StreamIdSyntax.text(id));
    }

    void moveGroupTo(StreamId lastDelivered, long entriesRead) {
        group.moveTo(lastDelivered, entriesRead);
        call.logAs(
                XGROUP,
                SETID,
                key,
                group.name(),
                StreamIdSyntax.text(lastDelivered),
                ENTRIESREAD,
                StreamCommandSupport.number(entriesRead));
    }

    void setActive(long millis) {
        if (consumer.activeMillis() != millis) {
            consumer = group.putReader(consumer.name(), now, millis);
            timesChanged = true;
        }
    }

    /** As {@link #end}, for a command that makes the consumer active if it gives it anything. */
    void endActively(List<Bytes> options) {
        if (!given.isEmpty()) {
            setActive(now);
        }
        end(options);
    }

    /** Logs the visit. It takes the options with which XCLAIM would give what was given. */
    void end(List<Bytes> options) {
        if (!dropped.isEmpty()) {
            log(List.of(XACK, key, group.name()), dropped, List.of());
        }
        if (!given.isEmpty()) {
            logClaim(given, options);
        }
        if (given.isEmpty() ? timesChanged : consumer.activeMillis() != now) {
            logClaim(
                    List.of(), List.of(TIME, StreamCommandSupport.number(consumer.activeMillis())));
        }
    }

    private void logClaim(List<Bytes> ids, List<Bytes> options) {
        List<Bytes> tail = new ArrayList<>(List.of(TIME, StreamCommandSupport.number(now)));
        tail.addAll(options);
        log(List.of(XCLAIM, key, group.name(), consumer.name(), ANY_IDLE_TIME), ids, tail);
    }

    /** The stored names of groups and consumers can be logged, as they are never edited. */
    private void log(List<Bytes> head, List<Bytes> ids, List<Bytes> tail) {
        List<Bytes> words = new ArrayList<>(head.size() + ids.size() + tail.size());
        words.addAll(head);
        words.addAll(ids);
        words.addAll(tail);
        call.logAs(words.toArray(Bytes[]::new));
    }
}
