package dev.olivine.server.streams;

import dev.olivine.server.command.Call;
import dev.olivine.server.command.CommandException;
import dev.olivine.server.command.Wish;
import dev.olivine.server.session.Reply;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.ConsumerGroup;
import dev.olivine.storage.Entry;
import dev.olivine.storage.Key;
import dev.olivine.storage.Lookup;
import dev.olivine.storage.Pending;
import dev.olivine.storage.Reader;
import dev.olivine.storage.StreamCursor;
import dev.olivine.storage.StreamId;
import dev.olivine.storage.StreamValue;
import dev.olivine.storage.Type;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;

/** One XREADGROUP. */
final class GroupRead {
    private static final String CONTEXT = " in XREADGROUP with GROUP option";
    private static final List<Bytes> AS_FIRST_DELIVERY =
            List.of(Visit.RETRYCOUNT, Bytes.of("1"), Visit.FORCE, Visit.JUSTID);

    /**
     * One of the streams.
     *
     * @param after what the consumer's pending entries must come after; {@link StreamId#MAX} asks
     *     for new entries instead
     */
    private record Source(Key key, StreamValue stream, ConsumerGroup group, StreamId after) {}

    private final ReadOptions options;
    private final ReadOptions.Member member;

    GroupRead(ReadOptions options) {
        this.options = options;
        this.member = Objects.requireNonNull(options.member());
    }

    Wish wish() {
        return new Wish(
                options.keys(),
                this::endsWait,
                call -> attempt(call, call.db().changing()),
                options.timeoutMillis(),
                key -> Streams.noKeyOrGroup(key, member.group(), CONTEXT));
    }

    /** Replies, or returns false if no stream has anything. Either way the consumer is seen. */
    boolean attempt(Call call, Lookup lookup) {
        List<Source> sources = new ArrayList<>();
        for (int i = 0; i < options.keys().size(); i++) {
            Key key = options.keys().get(i);
            StreamValue stream = lookup.stream(key);
            ConsumerGroup group = Streams.group(stream, key, member.group(), CONTEXT);
            sources.add(new Source(key, stream, group, bound(options.ids().get(i))));
            Visit.requireRoom(call, group, member.consumer(), 0);
        }
        Sections sections = new Sections(call.reply());
        List<Source> unserved = new ArrayList<>();
        for (Source source : sources) {
            if (!serve(call, source, sections)) {
                unserved.add(source);
            }
        }
        unserved.forEach(source -> visit(call, source).end(List.of()));
        return sections.finish();
    }

    private boolean endsWait(Entry entry) {
        if (entry.type() != Type.STREAM) {
            return true;
        }
        StreamValue stream = entry.stream();
        ConsumerGroup group = stream.group(member.group());
        return group == null || hasNews(stream, group);
    }

    /** A stream's section is written before it changes, so no entry goes to a lost reply. */
    private boolean serve(Call call, Source source, Sections sections) {
        StreamId historyStart = source.after().next();
        if (historyStart == null && !hasNews(source.stream(), source.group())) {
            return false;
        }
        List<StreamId> ids = new ArrayList<>();
        try {
            sections.open(source.key());
            if (historyStart == null) {
                replyNews(call, source, ids);
            } else {
                replyHistory(call, source, historyStart, ids);
            }
            call.requireReply();
            call.requireLogMemory((long) Visit.LOGGED_ID_BYTES * ids.size());
        } catch (CommandException outOfMemory) {
            if (sections.isEmpty()) {
                throw outOfMemory;
            }
            // Earlier streams have changed, and their entries must reach the client.
            sections.discard();
            return false;
        }
        sections.close();
        if (historyStart == null) {
            deliver(call, source, ids);
        } else {
            redeliver(call, source, ids);
        }
        return true;
    }

    private void replyNews(Call call, Source source, List<StreamId> ids) {
        StreamId start = Objects.requireNonNull(source.group().lastDelivered().next());
        Streams.replyEntries(
                call,
                source.stream().range(start, StreamId.MAX, false),
                options.count(),
                id -> {
                    call.spend(Visit.LOGGED_ID_BYTES);
                    ids.add(id);
                });
        if (options.needsAck()) {
            Visit.requireRoom(call, source.group(), member.consumer(), ids.size());
        }
    }

    private void deliver(Call call, Source source, List<StreamId> ids) {
        Visit visit = visit(call, source);
        StreamId last = source.group().lastDelivered();
        long entriesRead = source.group().entriesRead();
        for (StreamId id : ids) {
            entriesRead = Progress.after(source.stream(), entriesRead, last, id);
            last = id;
            if (options.needsAck()) {
                visit.give(id, call.unit().now(), 1);
            }
        }
        visit.endActively(AS_FIRST_DELIVERY);
        visit.moveGroupTo(last, entriesRead);
    }

    /** Notes the IDs of those entries that the stream still has. */
    private void replyHistory(Call call, Source source, StreamId start, List<StreamId> ids) {
        Reply reply = call.reply();
        Reader reader = source.group().reader(member.consumer());
        Iterator<Pending> history =
                reader == null
                        ? Collections.emptyIterator()
                        : source.group().pending(reader, start, StreamId.MAX);
        int offset = reply.size();
        int count = 0;
        for (; count < options.count() && history.hasNext(); count++) {
            StreamId id = history.next().id();
            StreamCursor entry = source.stream().find(id);
            if (entry == null) {
                reply.array(2);
                reply.bulk(Ids.text(id));
                reply.nilArray();
            } else {
                Streams.replyEntry(reply, entry);
                call.spend(Visit.LOGGED_ID_BYTES);
                ids.add(id);
            }
            call.requireReply();
        }
        reply.enclose(offset, count);
    }

    private void redeliver(Call call, Source source, List<StreamId> ids) {
        Visit visit = visit(call, source);
        for (StreamId id : ids) {
            Pending pending = Objects.requireNonNull(source.group().pending(id));
            visit.give(id, call.unit().now(), pending.deliveries() + 1);
        }
        visit.end(List.of());
    }

    private Visit visit(Call call, Source source) {
        return new Visit(call, source.key(), source.group(), member.consumer(), call.unit().now());
    }

    private static boolean hasNews(StreamValue stream, ConsumerGroup group) {
        return stream.lastEntry().isAfter(group.lastDelivered());
    }

    private static StreamId bound(Bytes id) {
        if (Ids.is(id, '$') || Ids.is(id, '+')) {
            throw CommandException.error(
                    "The %1$s ID is meaningless in the context of XREADGROUP: you want to read the history of this consumer by specifying a proper ID, or use the > ID to get new messages. The %1$s ID would just return an empty result set."
                            .formatted(id));
        }
        return Ids.is(id, '>') ? StreamId.MAX : Ids.exact(id);
    }
}
