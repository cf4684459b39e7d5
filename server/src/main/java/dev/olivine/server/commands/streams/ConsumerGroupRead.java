package dev.olivine.server.commands.streams;

import dev.olivine.server.dispatch.api.BlockingRequest;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.session.Reply;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.StreamId;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.keyspace.CollectionLookup;
import dev.olivine.storage.stream.PendingEntry;
import dev.olivine.storage.stream.StreamConsumer;
import dev.olivine.storage.stream.StreamCursor;
import dev.olivine.storage.value.ConsumerGroup;
import dev.olivine.storage.value.Entry;
import dev.olivine.storage.value.StreamValue;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;

/** Runs one XREADGROUP, both at first and each time that a blocked client is woken. */
final class ConsumerGroupRead {
    private static final String CONTEXT = " in XREADGROUP with GROUP option";

    /** How often a reader with a very short CLAIM looks again, while nothing is pending. */
    private static final long MIN_POLL_MILLIS = 100;

    private static final List<Bytes> AS_FIRST_DELIVERY =
            List.of(
                    ConsumerActivity.RETRYCOUNT,
                    Bytes.of("1"),
                    ConsumerActivity.FORCE,
                    ConsumerActivity.JUSTID);

    /**
     * One stream that the command reads.
     *
     * @param after the ID after which to re-read the consumer's pending entries, or {@link
     *     StreamId#MAX} to read new entries
     */
    private record GroupSource(Key key, StreamValue stream, ConsumerGroup group, StreamId after) {}

    private final ReadOptions options;
    private final ReadOptions.ConsumerName member;

    ConsumerGroupRead(ReadOptions options) {
        this.options = options;
        this.member = Objects.requireNonNull(options.member());
    }

    /**
     * No write tells a reader that an entry has become idle. So a wait with CLAIM lasts only until
     * one can be, and the command is then run again for the rest of its timeout.
     */
    BlockingRequest blockingRequest(Call call) {
        long timeout = options.timeoutMillis();
        BlockingRequest request =
                new BlockingRequest(
                        options.keys(),
                        this::endsWait,
                        woken -> attempt(woken, woken.db().changing()),
                        timeout,
                        key -> StreamCommandSupport.noKeyOrGroup(key, member.group(), CONTEXT));
        if (!options.claims()) {
            return request;
        }
        long wait = millisUntilIdle(call);
        return timeout != 0 && timeout <= wait
                ? request
                : request.retryingAfter(wait, options.withTimeout(Math.max(timeout - wait, 0)));
    }

    /** Returns the least time until an entry can be claimed, even one that is delivered later. */
    private long millisUntilIdle(Call call) {
        long wait = Math.max(options.claimIdleMillis(), MIN_POLL_MILLIS);
        for (Key key : options.keys()) {
            StreamValue stream = call.db().changing().stream(key);
            ConsumerGroup group = Objects.requireNonNull(stream.group(member.group()));
            PendingEntry oldest = new ClaimableEntries(stream, group).next(call.now(), 0);
            if (oldest != null) {
                long idle = PendingCommands.idleMillis(call, oldest.deliveredMillis());
                wait = Math.clamp(options.claimIdleMillis() - idle, 1, wait);
            }
        }
        return wait;
    }

    /** Replies, or returns false if there is nothing to read. It always updates the seen time. */
    boolean attempt(Call call, CollectionLookup lookup) {
        List<GroupSource> sources = new ArrayList<>();
        for (int i = 0; i < options.keys().size(); i++) {
            Key key = options.keys().get(i);
            StreamValue stream = lookup.stream(key);
            ConsumerGroup group = StreamCommandSupport.group(stream, key, member.group(), CONTEXT);
            sources.add(new GroupSource(key, stream, group, bound(options.ids().get(i))));
            ConsumerActivity.reserveMemory(call, group, member.consumer(), 0);
            call.memory().require(options.claims() ? group.timeIndexCost() : 0);
        }
        StreamReadReply sections = new StreamReadReply(call.reply());
        List<GroupSource> unserved = new ArrayList<>();
        for (GroupSource source : sources) {
            if (!serve(call, source, sections)) {
                unserved.add(source);
            }
        }
        unserved.forEach(source -> activity(call, source).end(List.of()));
        return sections.finish();
    }

    private boolean endsWait(Entry entry) {
        if (entry.type() != ValueType.STREAM) {
            return true;
        }
        StreamValue stream = entry.stream();
        ConsumerGroup group = stream.group(member.group());
        return group == null
                || hasNewEntries(stream, group)
                || (options.claims() && new ClaimableEntries(stream, group).nextReleased() != null);
    }

    /**
     * Reads one stream, and returns whether it added a section to the reply. The reply is written
     * before the group changes, so that running out of memory cannot mark unsent entries as
     * delivered.
     */
    private boolean serve(Call call, GroupSource source, StreamReadReply sections) {
        StreamId historyStart = source.after().next();
        boolean hasNew = historyStart == null && hasNewEntries(source.stream(), source.group());
        if (historyStart == null && !hasNew && !options.claims()) {
            return false;
        }
        List<StreamId> again = new ArrayList<>();
        List<StreamId> fresh = new ArrayList<>();
        try {
            sections.open(source.key());
            if (historyStart != null) {
                replyHistory(call, source, historyStart, again);
            } else {
                int start = call.reply().size();
                if (options.claims()) {
                    replyClaimed(call, source, again);
                }
                if (hasNew) {
                    replyNewEntries(call, source, options.count() - again.size(), fresh);
                } else if (again.isEmpty()) {
                    sections.discard();
                    return false;
                }
                call.reply().wrapInArray(start, again.size() + fresh.size());
            }
            call.memory().requireReplyFits();
            call.memory()
                    .requireForLog(
                            (long) ConsumerActivity.LOGGED_ID_BYTES
                                    * (again.size() + fresh.size()));
        } catch (CommandException outOfMemory) {
            if (sections.isEmpty()) {
                throw outOfMemory;
            }
            // Entries of earlier streams are already marked as delivered, so reply with those
            // instead of an error.
            sections.discard();
            return false;
        }
        sections.close();
        if (historyStart != null) {
            redeliver(call, source, again).end(List.of());
        } else if (!again.isEmpty()) {
            redeliver(call, source, again).endAndMarkActive(List.of());
        }
        if (!fresh.isEmpty()) {
            deliver(call, source, fresh);
        }
        return true;
    }

    private void replyClaimed(Call call, GroupSource source, List<StreamId> ids) {
        ClaimableEntries claimable = new ClaimableEntries(source.stream(), source.group());
        while (ids.size() < options.count()) {
            PendingEntry pending = claimable.next(call.now(), options.claimIdleMillis());
            if (pending == null) {
                break;
            }
            long idle = PendingCommands.idleMillis(call, pending.deliveredMillis());
            replyEntry(call, claimable.entry(), idle, pending.deliveries());
            ids.add(pending.id());
        }
    }

    /** With CLAIM, an entry also says how long it was idle and how often it had been delivered. */
    private void replyEntry(Call call, StreamCursor entry, long idleMillis, long deliveries) {
        Reply reply = call.reply();
        reply.array(options.claims() ? 4 : 2);
        StreamCommandSupport.replyIdAndFields(reply, entry);
        if (options.claims()) {
            reply.integer(idleMillis);
            reply.integer(deliveries);
        }
        call.memory().requireReplyFits();
        call.memory().spend(ConsumerActivity.LOGGED_ID_BYTES);
    }

    private void replyNewEntries(Call call, GroupSource source, long most, List<StreamId> ids) {
        StreamId start = Objects.requireNonNull(source.group().lastDelivered().next());
        StreamCursor entries = source.stream().range(start, StreamId.MAX, false);
        while (ids.size() < most && entries.next()) {
            replyEntry(call, entries, 0, 0);
            ids.add(entries.id());
        }
        if (options.needsAck()) {
            ConsumerActivity.reserveMemory(call, source.group(), member.consumer(), ids.size());
        }
    }

    private void deliver(Call call, GroupSource source, List<StreamId> ids) {
        ConsumerActivity activity = activity(call, source);
        StreamId last = source.group().lastDelivered();
        long entriesRead = source.group().entriesRead();
        for (StreamId id : ids) {
            entriesRead = GroupReadCounter.after(source.stream(), entriesRead, last, id);
            last = id;
            if (options.needsAck()) {
                activity.assign(id, call.now(), 1);
            }
        }
        activity.endAndMarkActive(AS_FIRST_DELIVERY);
        activity.moveGroupTo(last, entriesRead);
    }

    /** Writes the consumer's pending entries, and adds those that still exist to {@code ids}. */
    private void replyHistory(Call call, GroupSource source, StreamId start, List<StreamId> ids) {
        Reply reply = call.reply();
        StreamConsumer consumer = source.group().consumer(member.consumer());
        Iterator<PendingEntry> history =
                consumer == null
                        ? Collections.emptyIterator()
                        : source.group().pending(consumer, start, StreamId.MAX);
        int offset = reply.size();
        int count = 0;
        for (; count < options.count() && history.hasNext(); count++) {
            StreamId id = history.next().id();
            StreamCursor entry = source.stream().find(id);
            if (entry == null) {
                reply.array(2);
                reply.bulk(StreamIdSyntax.text(id));
                reply.nilArray();
            } else {
                StreamCommandSupport.replyEntry(reply, entry);
                call.memory().spend(ConsumerActivity.LOGGED_ID_BYTES);
                ids.add(id);
            }
            call.memory().requireReplyFits();
        }
        reply.wrapInArray(offset, count);
    }

    private ConsumerActivity redeliver(Call call, GroupSource source, List<StreamId> ids) {
        ConsumerActivity activity = activity(call, source);
        for (StreamId id : ids) {
            PendingEntry pending = Objects.requireNonNull(source.group().pending(id));
            activity.assign(id, call.now(), pending.nextDeliveries());
        }
        return activity;
    }

    private ConsumerActivity activity(Call call, GroupSource source) {
        return new ConsumerActivity(
                call, source.key(), source.group(), member.consumer(), call.now());
    }

    private static boolean hasNewEntries(StreamValue stream, ConsumerGroup group) {
        return stream.lastEntry().isAfter(group.lastDelivered());
    }

    private static StreamId bound(Bytes id) {
        if (StreamIdSyntax.is(id, '$') || StreamIdSyntax.is(id, '+')) {
            throw CommandException.error(
                    "The %1$s ID is meaningless in the context of XREADGROUP: you want to read the history of this consumer by specifying a proper ID, or use the > ID to get new messages. The %1$s ID would just return an empty result set."
                            .formatted(id));
        }
        return StreamIdSyntax.is(id, '>') ? StreamId.MAX : StreamIdSyntax.exact(id);
    }
}
