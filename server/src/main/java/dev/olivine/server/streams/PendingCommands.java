package dev.olivine.server.streams;

import static dev.olivine.server.command.Command.read;
import static dev.olivine.server.command.Command.write;

import dev.olivine.server.command.Call;
import dev.olivine.server.command.CommandException;
import dev.olivine.server.command.Family;
import dev.olivine.server.command.KeyUse;
import dev.olivine.server.command.Tip;
import dev.olivine.server.session.Reply;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.ConsumerGroup;
import dev.olivine.storage.Key;
import dev.olivine.storage.Pending;
import dev.olivine.storage.Reader;
import dev.olivine.storage.StreamId;

import java.util.Collections;
import java.util.Iterator;

/** The commands that list and acknowledge a group's pending entries. */
public final class PendingCommands {
    /** The words of IDLE, its value, a range, a count and a consumer. */
    private static final int MAX_LISTING_WORDS = 6;

    private PendingCommands() {}

    public static Family family() {
        return new Family(
                Streams.GROUP,
                Streams.onKey(write("xack key group entry-id..."), KeyUse.UPDATE)
                        .minArity(4)
                        .fast()
                        .summary("Acknowledges pending entries, and returns how many there were.")
                        .runs(PendingCommands::acknowledge),
                Streams.onKey(
                                read(
                                        "xpending key group [[IDLE min-idle-time] start-id end-id"
                                                + " count [consumer]]"),
                                KeyUse.READ)
                        .minArity(3)
                        .tips(Tip.NONDETERMINISTIC)
                        .summary("Sums up or lists a group's pending entries.")
                        .runs(PendingCommands::pending));
    }

    /** A clock that was set back makes no time negative. */
    static long idleMillis(Call call, long since) {
        return Math.max(call.unit().now() - since, 0);
    }

    private static void acknowledge(Call call) {
        ConsumerGroup group = call.db().reading().stream(call.nextKey()).group(call.nextBytes());
        int acknowledged = 0;
        if (group != null) {
            for (StreamId id : Ids.rest(call)) {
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
            sumUp(call.reply(), group(call, key, name));
        }
    }

    private static void sumUp(Reply reply, ConsumerGroup group) {
        reply.array(4);
        reply.integer(group.pendingCount());
        if (group.pendingCount() == 0) {
            reply.nil();
            reply.nil();
            reply.nilArray();
            return;
        }
        reply.bulk(Ids.text(group.pending(StreamId.MIN, StreamId.MAX).next().id()));
        reply.bulk(Ids.text(group.pendingBackwards().next().id()));
        int start = reply.size();
        int busy = 0;
        for (int rank = 0; rank < group.readerCount(); rank++) {
            Reader reader = group.reader(rank);
            int count = group.pendingCount(reader);
            if (count > 0) {
                reply.array(2);
                reply.bulk(reader.name());
                reply.bulk(Streams.number(count));
                busy++;
            }
        }
        reply.enclose(start, busy);
    }

    private static void list(Call call, Key key, Bytes groupName) {
        if (call.remaining() < 3 || call.remaining() > MAX_LISTING_WORDS) {
            throw CommandException.syntax();
        }
        long minIdle = call.accept("IDLE") ? call.nextLong() : 0;
        Bytes from = call.nextBytes();
        Bytes to = call.nextBytes();
        long most = call.nextLong();
        StreamId low = Ids.start(from);
        StreamId high = Ids.end(to);
        ConsumerGroup group = group(call, key, groupName);
        Iterator<Pending> entries;
        if (call.hasNext()) {
            Reader reader = group.reader(call.nextBytes());
            entries =
                    reader == null ? Collections.emptyIterator() : group.pending(reader, low, high);
        } else {
            entries = group.pending(low, high);
        }
        Reply reply = call.reply();
        int start = reply.size();
        int count = 0;
        while (count < most && entries.hasNext()) {
            Pending entry = entries.next();
            long idle = idleMillis(call, entry.deliveredMillis());
            if (idle >= minIdle) {
                reply.array(4);
                reply.bulk(Ids.text(entry.id()));
                reply.bulk(group.readerOf(entry).name());
                reply.integer(idle);
                reply.integer(entry.deliveries());
                call.requireReply();
                count++;
            }
        }
        reply.enclose(start, count);
    }

    private static ConsumerGroup group(Call call, Key key, Bytes name) {
        return Streams.group(call.db().reading().stream(key), key, name, "");
    }
}
