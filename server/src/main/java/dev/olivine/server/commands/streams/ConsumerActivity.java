package dev.olivine.server.commands.streams;

import dev.olivine.server.dispatch.api.Call;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.StreamId;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.stream.PendingEntry;
import dev.olivine.storage.stream.StreamConsumer;
import dev.olivine.storage.table.ArraySizes;
import dev.olivine.storage.value.ConsumerGroup;

import java.util.ArrayList;
import java.util.List;

/**
 * Applies and logs what one command does to a consumer group on behalf of one consumer.
 *
 * <p>The log holds only commands that Valkey can replay, and none of those sets a consumer's seen
 * time or active time. However, XCLAIM accepts any number of TIME options and Valkey uses only the
 * last, so the extra ones can carry those times. In a replay, the first TIME is when the original
 * command ran. In an XCLAIM with no IDs, the last TIME is when the consumer was last active.
 */
final class ConsumerActivity {
    /** Estimated heap bytes for each ID that is held until it is logged. */
    static final int LOGGED_ID_BYTES = 64;

    static final Bytes FORCE = Bytes.of("FORCE");
    static final Bytes JUSTID = Bytes.of("JUSTID");
    static final Bytes RETRYCOUNT = Bytes.of("RETRYCOUNT");
    static final Bytes TIME = Bytes.of("TIME");
    static final Bytes XACK = Bytes.of("XACK");

    private static final int CONSUMER_BYTES = 64;
    private static final Bytes XCLAIM = Bytes.of("XCLAIM");
    private static final Bytes XGROUP = Bytes.of("XGROUP");
    private static final Bytes SETID = Bytes.of("SETID");
    private static final Bytes ENTRIESREAD = Bytes.of("ENTRIESREAD");
    private static final Bytes ANY_IDLE_TIME = Bytes.of("0");

    private final Call call;
    private final Key key;
    private final ConsumerGroup group;
    private final long now;
    private final List<StreamId> assigned = new ArrayList<>();
    private final List<StreamId> dropped = new ArrayList<>();
    private StreamConsumer consumer;
    private boolean timesChanged;

    /** Updates the consumer's seen time, and creates the consumer if it does not exist. */
    ConsumerActivity(Call call, Key key, ConsumerGroup group, Bytes name, long now) {
        this.call = call;
        this.key = key;
        this.group = group;
        this.now = now;
        StreamConsumer known = group.consumer(name);
        timesChanged = known == null || known.seenMillis() != now;
        long active = known == null ? StreamConsumer.NEVER : known.activeMillis();
        consumer = known == null || timesChanged ? group.putConsumer(name, now, active) : known;
        if (known == null) {
            call.events().announce(ValueType.STREAM, "xgroup-createconsumer", key);
        }
    }

    /** Reserves memory for a new consumer and new pending entries. Call it before any change. */
    static void reserveMemory(Call call, ConsumerGroup group, Bytes name, long newlyPending) {
        long consumerBytes =
                group.consumer(name) == null
                        ? CONSUMER_BYTES + ArraySizes.heapBytes(name.length())
                        : 0;
        call.memory().require(consumerBytes + newlyPending * ConsumerGroup.PENDING_BYTES);
    }

    /** Makes an entry pending for this consumer, taking it from any previous owner. */
    void assign(StreamId id, long deliveredMillis, long deliveries) {
        group.putPending(new PendingEntry(id, consumer.number(), deliveredMillis, deliveries));
        assigned.add(id);
    }

    /** Removes a pending entry whose stream entry has been deleted. */
    void drop(StreamId id) {
        group.acknowledge(id);
        dropped.add(id);
    }

    void moveGroupTo(StreamId lastDelivered, long entriesRead) {
        group.moveTo(lastDelivered, entriesRead);
        if (!call.effects().areWanted()) {
            return;
        }
        call.effects()
                .logAs(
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
            consumer = group.putConsumer(consumer.name(), now, millis);
            timesChanged = true;
        }
    }

    /**
     * Like {@link #end}, but first updates the consumer's active time if it was assigned any entry.
     */
    void endAndMarkActive(List<Bytes> options) {
        if (!assigned.isEmpty()) {
            setActive(now);
        }
        end(options);
    }

    /** Logs the changes. {@code options} are the XCLAIM options that reproduce the assignments. */
    void end(List<Bytes> options) {
        if (!call.effects().areWanted()) {
            return;
        }
        if (!dropped.isEmpty()) {
            StreamCommandSupport.log(
                    call, new Bytes[] {XACK, key, group.name()}, dropped, List.of());
        }
        if (!assigned.isEmpty()) {
            logClaim(assigned, options);
        }
        if (assigned.isEmpty() ? timesChanged : consumer.activeMillis() != now) {
            logClaim(
                    List.of(), List.of(TIME, StreamCommandSupport.number(consumer.activeMillis())));
        }
    }

    private void logClaim(List<StreamId> ids, List<Bytes> options) {
        List<Bytes> tail = new ArrayList<>(2 + options.size());
        tail.add(TIME);
        tail.add(StreamCommandSupport.number(now));
        tail.addAll(options);
        StreamCommandSupport.log(
                call,
                new Bytes[] {XCLAIM, key, group.name(), consumer.name(), ANY_IDLE_TIME},
                ids,
                tail);
    }
}
