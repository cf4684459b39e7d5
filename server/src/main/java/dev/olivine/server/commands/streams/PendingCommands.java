package dev.olivine.server.commands.streams;

import static dev.olivine.server.dispatch.api.Command.read;
import static dev.olivine.server.dispatch.api.Command.write;

import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.CommandTip;
import dev.olivine.server.dispatch.api.KeyUse;
import dev.olivine.server.session.Reply;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.StreamId;
import dev.olivine.storage.stream.PendingEntry;
import dev.olivine.storage.stream.StreamConsumer;
import dev.olivine.storage.value.ConsumerGroup;

import java.util.Collections;
import java.util.Iterator;

/** The commands that list and acknowledge a group's pending entries. */
public final class PendingCommands {
    /**
     * The most arguments that follow XPENDING's group: IDLE, its value, two IDs, count, consumer.
     */
    private static final int MAX_LISTING_WORDS = 6;

    private PendingCommands() {}

    public static CommandFamily family() {
        return new CommandFamily(
                StreamCommandSupport.GROUP,
                StreamCommandSupport.onKey(write("xack key group entry-id..."), KeyUse.UPDATE)
                        .minArity(4)
                        .fast()
                        .neverGrows()
                        .summary("Acknowledges pending entries, and returns how many there were.")
                        .runs(PendingCommands::acknowledge),
                StreamCommandSupport.onKey(
                                read(
                                        "xpending key group [[IDLE min-idle-time] start-id end-id"
                                                + " count [consumer]]"),
                                KeyUse.READ)
                        .minArity(3)
                        .tips(CommandTip.NONDETERMINISTIC)
                        .summary("Sums up or lists a group's pending entries.")
                        .runs(PendingCommands::pending));
    }

    /** Returns the time elapsed since a moment, or 0 if the clock has been set back before it. */
    static long idleMillis(Call call, long since) {
        return Math.max(call.now() - since, 0);
    }

    private static void acknowledge(Call call) {
        ConsumerGroup group = call.db().reading().stream(call.nextKey()).group(call.nextBytes());
        int acknowledged = 0;
        if (group != null) {
            for (StreamId id : StreamIdSyntax.rest(call)) {
                acknowledged += group.acknowledge(id) ? 1 : 0;
            }
        }
        call.reply().integer(acknowledged);
    }

    private static void pending(Call call) {
        Key key = call.nextKey();
        Bytes name = call.nextBytes();
        if (call.hasNext()) {
            list(call, key, name);
        } else {
            summarize(call.reply(), group(call, key, name));
        }
    }

    private static void summarize(Reply reply, ConsumerGroup group) {
        reply.array(4);
        reply.integer(group.pendingCount());
        if (group.pendingCount() == 0) {
            reply.nil();
            reply.nil();
            reply.nilArray();
            return;
        }
        reply.bulk(StreamIdSyntax.text(group.pending(StreamId.MIN, StreamId.MAX).next().id()));
        reply.bulk(StreamIdSyntax.text(group.pendingBackwards().next().id()));
        int start = reply.size();
        int busy = 0;
        for (int rank = 0; rank < group.consumerCount(); rank++) {
            StreamConsumer consumer = group.consumer(rank);
            int count = group.pendingCount(consumer);
            if (count > 0) {
                reply.array(2);
                reply.bulk(consumer.name());
                reply.bulk(StreamCommandSupport.number(count));
                busy++;
            }
        }
        reply.wrapInArray(start, busy);
    }

    private static void list(Call call, Key key, Bytes groupName) {
        if (call.remaining() < 3 || call.remaining() > MAX_LISTING_WORDS) {
            throw CommandException.syntax();
        }
        long minIdle = call.accept("IDLE") ? call.nextLong() : 0;
        Bytes from = call.nextBytes();
        Bytes to = call.nextBytes();
        long most = call.nextLong();
        StreamId low = StreamIdSyntax.start(from);
        StreamId high = StreamIdSyntax.end(to);
        ConsumerGroup group = group(call, key, groupName);
        Iterator<PendingEntry> entries;
        if (call.hasNext()) {
            StreamConsumer consumer = group.consumer(call.nextBytes());
            entries =
                    consumer == null
                            ? Collections.emptyIterator()
                            : group.pending(consumer, low, high);
        } else {
            entries = group.pending(low, high);
        }
        Reply reply = call.reply();
        int start = reply.size();
        int count = 0;
        while (count < most && entries.hasNext()) {
            PendingEntry entry = entries.next();
            long idle = entry.isReleased() ? -1 : idleMillis(call, entry.deliveredMillis());
            if (entry.isReleased() || idle >= minIdle) {
                reply.array(4);
                reply.bulk(StreamIdSyntax.text(entry.id()));
                reply.bulk(group.ownerOf(entry));
                reply.integer(idle);
                reply.integer(entry.deliveries());
                call.memory().requireReplyFits();
                count++;
            }
        }
        reply.wrapInArray(start, count);
    }

    private static ConsumerGroup group(Call call, Key key, Bytes name) {
        return StreamCommandSupport.group(call.db().reading().stream(key), key, name, "");
    }
}
