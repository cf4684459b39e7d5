package dev.olivine.server.commands.streams;

import static dev.olivine.server.dispatch.api.Command.control;
import static dev.olivine.server.dispatch.api.Command.read;

import dev.olivine.server.dispatch.api.AclCategory;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandBuilder;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.CommandTable;
import dev.olivine.server.dispatch.api.CommandTip;
import dev.olivine.server.dispatch.api.HelpCommand;
import dev.olivine.server.dispatch.api.KeyUse;
import dev.olivine.server.session.Reply;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.StreamId;
import dev.olivine.storage.stream.IdempotencyState;
import dev.olivine.storage.stream.PendingEntry;
import dev.olivine.storage.stream.StreamConsumer;
import dev.olivine.storage.stream.StreamCursor;
import dev.olivine.storage.value.ConsumerGroup;
import dev.olivine.storage.value.StreamValue;

import org.jspecify.annotations.Nullable;

import java.util.Iterator;

/** XINFO, which describes a stream, its groups and their consumers. */
public final class StreamInfoCommands {
    private static final long DEFAULT_COUNT = 10;

    private static final int COUNTERS = 7;
    private static final int IDEMPOTENCY_FIELDS = 6;

    private StreamInfoCommands() {}

    public static CommandFamily family(CommandTable table) {
        return new CommandFamily(
                StreamCommandSupport.GROUP,
                control("xinfo").summary("Describes a stream.").container(),
                subcommand("stream key [FULL [COUNT count]]")
                        .minArity(3)
                        .summary("Describes a stream, and with FULL all that it holds.")
                        .differs(
                                "`radix-tree-keys` is the number of pages, and `radix-tree-nodes`"
                                    + " one more. Redis's fields for idempotency and XNACK appear"
                                    + " only for a stream that uses them.")
                        .runs(StreamInfoCommands::stream),
                subcommand("groups key")
                        .arity(3)
                        .summary("Describes a stream's groups.")
                        .runs(StreamInfoCommands::groups),
                subcommand("consumers key group")
                        .arity(4)
                        .tips(CommandTip.NONDETERMINISTIC)
                        .summary("Describes a group's consumers.")
                        .runs(StreamInfoCommands::consumers),
                HelpCommand.of(table, "xinfo", AclCategory.STREAM));
    }

    private static CommandBuilder subcommand(String usage) {
        return StreamCommandSupport.onSubcommandKey(read("xinfo|" + usage), KeyUse.READ);
    }

    private static void stream(Call call) {
        StreamValue stream =
                StreamCommandSupport.existing(call.db().reading().stream(call.nextKey()));
        if (!call.hasNext()) {
            brief(call, stream);
        } else if (call.accept("FULL") && !call.hasNext()) {
            full(call, stream, DEFAULT_COUNT);
        } else if (call.position() == 4 && call.remaining() == 2 && call.accept("COUNT")) {
            long count = call.nextLong();
            full(call, stream, count < 0 ? DEFAULT_COUNT : count == 0 ? Long.MAX_VALUE : count);
        } else {
            throw StreamCommandSupport.subcommandSyntax(call, "XINFO");
        }
    }

    private static void brief(Call call, StreamValue stream) {
        Reply reply = call.reply();
        startWithCounters(call, stream, 3);
        reply.field("groups", stream.groupCount());
        entry(reply, "first-entry", stream.find(stream.firstEntry()));
        entry(reply, "last-entry", stream.find(stream.lastEntry()));
    }

    private static void full(Call call, StreamValue stream, long most) {
        Reply reply = call.reply();
        startWithCounters(call, stream, 2);
        reply.bulk("entries");
        StreamCommandSupport.replyEntries(
                call, stream.range(StreamId.MIN, StreamId.MAX, false), most);
        reply.bulk("groups");
        reply.array(stream.groupCount());
        for (ConsumerGroup group : stream.groups()) {
            startNamed(reply, stream.hasRedisOnlyState() ? 8 : 7, group.name());
            progress(reply, stream, group);
            reply.field("pel-count", group.pendingCount());
            if (stream.hasRedisOnlyState()) {
                reply.field("nacked-count", group.releasedCount());
            }
            pending(call, group, null, most);
            reply.bulk("consumers");
            reply.array(group.consumerCount());
            for (int rank = 0; rank < group.consumerCount(); rank++) {
                StreamConsumer consumer = group.consumer(rank);
                startNamed(reply, 5, consumer.name());
                reply.field("seen-time", consumer.seenMillis());
                reply.field("active-time", consumer.activeMillis());
                reply.field("pel-count", group.pendingCount(consumer));
                pending(call, group, consumer, most);
            }
        }
    }

    /** Writes {@code pending} for one consumer, or for the group if it is null. */
    private static void pending(
            Call call, ConsumerGroup group, @Nullable StreamConsumer consumer, long most) {
        Reply reply = call.reply();
        int count = consumer == null ? group.pendingCount() : group.pendingCount(consumer);
        Iterator<PendingEntry> entries =
                consumer == null
                        ? group.pending(StreamId.MIN, StreamId.MAX)
                        : group.pending(consumer, StreamId.MIN, StreamId.MAX);
        int shown = (int) Math.min(count, most);

        reply.bulk("pending");
        reply.array(shown);
        for (int i = 0; i < shown; i++) {
            PendingEntry entry = entries.next();
            reply.array(consumer == null ? 4 : 3);
            reply.bulk(StreamIdSyntax.text(entry.id()));
            if (consumer == null) {
                reply.bulk(group.ownerOf(entry));
            }
            reply.integer(entry.deliveredMillis());
            reply.integer(entry.deliveries());
            call.memory().requireReplyFits();
        }
    }

    private static void groups(Call call) {
        StreamValue stream =
                StreamCommandSupport.existing(call.db().reading().stream(call.nextKey()));
        Reply reply = call.reply();
        reply.array(stream.groupCount());
        for (ConsumerGroup group : stream.groups()) {
            startNamed(reply, 6, group.name());
            reply.field("consumers", group.consumerCount());
            reply.field("pending", group.pendingCount());
            progress(reply, stream, group);
        }
    }

    private static void consumers(Call call) {
        Key key = call.nextKey();
        StreamValue stream = StreamCommandSupport.existing(call.db().reading().stream(key));
        ConsumerGroup group = StreamCommandSupport.groupOfExisting(stream, key, call.nextBytes());
        Reply reply = call.reply();
        reply.array(group.consumerCount());
        for (int rank = 0; rank < group.consumerCount(); rank++) {
            StreamConsumer consumer = group.consumer(rank);
            long active = consumer.activeMillis();
            startNamed(reply, 4, consumer.name());
            reply.field("pending", group.pendingCount(consumer));
            reply.field("idle", PendingCommands.idleMillis(call, consumer.seenMillis()));
            reply.field(
                    "inactive",
                    active == StreamConsumer.NEVER
                            ? active
                            : PendingCommands.idleMillis(call, active));
        }
    }

    /**
     * Begins the map of XINFO STREAM. Only a stream that uses idempotency has Redis's fields for
     * it, because clients that were written for Valkey may refuse a field that they do not know.
     */
    private static void startWithCounters(Call call, StreamValue stream, int laterFields) {
        Reply reply = call.reply();
        IdempotencyState idempotency = stream.idempotency();
        reply.map(COUNTERS + (idempotency == null ? 0 : IDEMPOTENCY_FIELDS) + laterFields);
        reply.field("length", stream.length());
        reply.field("radix-tree-keys", stream.pageCount());
        reply.field("radix-tree-nodes", stream.pageCount() + 1L);
        reply.field("last-generated-id", stream.lastId().toString());
        reply.field("max-deleted-entry-id", stream.maxDeletedId().toString());
        reply.field("entries-added", stream.entriesAdded());
        reply.field("recorded-first-entry-id", stream.firstEntry().toString());
        if (idempotency != null) {
            IdempotencyState.TrackedCounts tracked = idempotency.tracked(call.now());
            reply.field("idmp-duration", idempotency.limits().durationSeconds());
            reply.field("idmp-maxsize", idempotency.limits().maxSize());
            reply.field("pids-tracked", tracked.producers());
            reply.field("iids-tracked", tracked.messages());
            reply.field("iids-added", idempotency.added());
            reply.field("iids-duplicates", idempotency.duplicates());
        }
    }

    private static void progress(Reply reply, StreamValue stream, ConsumerGroup group) {
        long read = group.entriesRead();
        reply.field("last-delivered-id", group.lastDelivered().toString());
        numberOrNil(reply, "entries-read", read == ConsumerGroup.UNKNOWN ? null : read);
        numberOrNil(reply, "lag", GroupReadCounter.lag(stream, group));
    }

    private static void startNamed(Reply reply, int fields, Bytes name) {
        reply.map(fields);
        reply.bulk("name");
        reply.bulk(name);
    }

    private static void numberOrNil(Reply reply, String name, @Nullable Long number) {
        reply.bulk(name);
        if (number == null) {
            reply.nil();
        } else {
            reply.integer(number);
        }
    }

    private static void entry(Reply reply, String name, @Nullable StreamCursor entry) {
        reply.bulk(name);
        if (entry == null) {
            reply.nil();
        } else {
            StreamCommandSupport.replyEntry(reply, entry);
        }
    }
}
