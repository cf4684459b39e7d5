package dev.olivine.server.commands.streams;

import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.CommandBuilder;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.CommandTip;
import dev.olivine.server.dispatch.api.KeyUse;
import dev.olivine.server.session.Reply;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.StreamId;
import dev.olivine.storage.stream.PendingEntry;
import dev.olivine.storage.stream.StreamCursor;
import dev.olivine.storage.value.ConsumerGroup;
import dev.olivine.storage.value.StreamValue;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/** XCLAIM and XAUTOCLAIM, which transfer pending entries to another consumer. */
public final class ClaimCommands {
    private static final long DEFAULT_COUNT = 100;
    private static final long MAX_COUNT = Long.MAX_VALUE / 16;
    private static final String BAD_COUNT = "COUNT must be > 0";

    /** XAUTOCLAIM examines at most this many pending entries for each one that COUNT allows. */
    private static final int ATTEMPTS_PER_CLAIM = 10;

    /** XAUTOCLAIM also skips at most this many entries of deleted consumers in one call. */
    private static final int MAX_SKIPPED = 10_000;

    private final Call call;
    private final StreamValue stream;
    private final ConsumerGroup group;
    private final ClaimOptions options;
    private final long minIdleMillis;
    private final ConsumerActivity activity;
    private final List<StreamId> deletedIds = new ArrayList<>();
    private int claimed;

    private ClaimCommands(
            Call call,
            StreamValue stream,
            ConsumerGroup group,
            ClaimOptions options,
            long minIdleMillis,
            ConsumerActivity activity) {
        this.call = call;
        this.stream = stream;
        this.group = group;
        this.options = options;
        this.minIdleMillis = minIdleMillis;
        this.activity = activity;
    }

    public static CommandFamily family() {
        return new CommandFamily(
                StreamCommandSupport.GROUP,
                claimer(
                                "xclaim",
                                "entry-id... [IDLE milliseconds] [TIME unix-time-milliseconds]"
                                        + " [RETRYCOUNT count] [FORCE] [JUSTID] [LASTID last-id]",
                                KeyUse.UPDATE)
                        .summary("Gives a consumer those of some pending entries that are idle.")
                        .runs(ClaimCommands::claimNamed),
                claimer("xautoclaim", "start-id [COUNT count] [JUSTID]", KeyUse.REMOVE)
                        .summary("Gives a consumer the next pending entries that are idle.")
                        .runs(ClaimCommands::claimNext));
    }

    private static CommandBuilder claimer(String name, String rest, KeyUse use) {
        return StreamCommandSupport.onKey(
                        Command.write(name + " key group consumer min-idle-time " + rest), use)
                .minArity(6)
                .fast()
                .tips(CommandTip.NONDETERMINISTIC);
    }

    private static void claimNamed(Call call) {
        Key key = call.nextKey();
        StreamValue stream = call.db().reading().stream(key);
        ConsumerGroup group = StreamCommandSupport.group(stream, key, call.nextBytes(), "");
        Bytes consumer = call.nextBytes();
        long minIdle = call.nextLong("Invalid min-idle-time argument for XCLAIM");
        List<StreamId> ids = leadingIds(call);
        ClaimOptions options = new ClaimOptions(call);
        options.parse(call);
        ConsumerActivity.reserveMemory(call, group, consumer, options.force ? ids.size() : 0);
        ConsumerActivity activity = new ConsumerActivity(call, key, group, consumer, options.now);
        if (options.lastId.isAfter(group.lastDelivered())) {
            activity.moveGroupTo(options.lastId, group.entriesRead());
        }
        if (ids.isEmpty() && options.replayedActiveMillis != null) {
            activity.setActive(options.replayedActiveMillis);
        }
        ClaimCommands claims = new ClaimCommands(call, stream, group, options, minIdle, activity);
        int start = call.reply().size();
        ids.forEach(claims::claim);
        call.reply().wrapInArray(start, claims.claimed);
        activity.endAndMarkActive(options.words());
    }

    private static List<StreamId> leadingIds(Call call) {
        List<StreamId> ids = new ArrayList<>();
        while (call.hasNext()) {
            StreamId id = StreamIdSyntax.exactOrNull(call.nextBytes());
            if (id == null) {
                call.seek(call.position() - 1);
                break;
            }
            ids.add(id);
        }
        return ids;
    }

    private static void claimNext(Call call) {
        Key key = call.nextKey();
        Bytes groupName = call.nextBytes();
        Bytes consumer = call.nextBytes();
        long minIdle = call.nextLong("Invalid min-idle-time argument for XAUTOCLAIM");
        StreamId from = StreamIdSyntax.start(call.nextBytes());
        ClaimOptions options = new ClaimOptions(call);
        long count = DEFAULT_COUNT;
        while (call.hasNext()) {
            if (call.accept("JUSTID")) {
                options.justId = true;
            } else if (StreamCommandSupport.acceptOption(call, "COUNT")) {
                count = call.nextLong(BAD_COUNT);
                if (count < 1 || count > MAX_COUNT) {
                    throw CommandException.error(BAD_COUNT);
                }
            } else {
                throw CommandException.syntax();
            }
        }
        StreamValue stream = call.db().reading().stream(key);
        ConsumerGroup group = StreamCommandSupport.group(stream, key, groupName, "");
        ConsumerActivity.reserveMemory(call, group, consumer, 0);
        call.memory()
                .requireForLog(
                        ConsumerActivity.LOGGED_ID_BYTES * Math.min(count, group.pendingCount()));
        ConsumerActivity activity = new ConsumerActivity(call, key, group, consumer, options.now);
        new ClaimCommands(call, stream, group, options, minIdle, activity).scan(from, count);
        activity.endAndMarkActive(options.words());
    }

    private void scan(StreamId from, long count) {
        Reply reply = call.reply();
        reply.array(3);
        int start = reply.size();
        long attempts = ATTEMPTS_PER_CLAIM * count;
        StreamId reach = group.pendingIdAfter(from, attempts + MAX_SKIPPED);
        StreamId next = firstPending(from, reach);
        for (; next != null && attempts > 0 && claimed + deletedIds.size() < count; attempts--) {
            claim(next);
            next = firstPending(next.next(), reach);
        }
        reply.wrapInArray(start, claimed);
        int cursor = reply.size();
        reply.bulk(StreamIdSyntax.text(next != null ? next : reach != null ? reach : StreamId.MIN));
        reply.moveBack(cursor, start);
        reply.bulks(deletedIds.size(), deletedIds.stream().map(StreamIdSyntax::text).iterator());
    }

    /**
     * Returns the first pending ID from {@code from} inclusive to {@code until} exclusive, or null.
     */
    private @Nullable StreamId firstPending(@Nullable StreamId from, @Nullable StreamId until) {
        StreamId last = until == null ? StreamId.MAX : until.previous();
        if (from == null || last == null) {
            return null;
        }
        Iterator<PendingEntry> rest = group.pending(from, last);
        return rest.hasNext() ? rest.next().id() : null;
    }

    private void claim(StreamId id) {
        PendingEntry pending = group.pending(id);
        StreamCursor entry = stream.find(id);
        if (entry == null) {
            if (pending != null) {
                activity.drop(id);
                deletedIds.add(id);
            }
        } else if (pending == null ? options.force : isIdle(pending)) {
            long before = pending == null ? 1 : pending.deliveries();
            activity.assign(id, options.deliveredMillis, options.deliveriesAfter(before));
            claimed++;
            if (options.justId) {
                call.reply().bulk(StreamIdSyntax.text(id));
            } else {
                StreamCommandSupport.replyEntry(call.reply(), entry);
            }
        }
    }

    private boolean isIdle(PendingEntry pending) {
        return pending.isReleased()
                || PendingCommands.idleMillis(call, pending.deliveredMillis()) >= minIdleMillis;
    }
}
