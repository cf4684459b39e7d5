package dev.olivine.server.streams;

import dev.olivine.server.command.Call;
import dev.olivine.server.command.CommandException;
import dev.olivine.server.command.Wish;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.StreamId;
import dev.olivine.storage.StreamValue;
import dev.olivine.storage.Type;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One XREAD. */
final class PlainRead {
    private final ReadOptions options;

    /** For each key, what its entries must come after. Null stands for "+", which moves. */
    private final List<@Nullable StreamId> bounds = new ArrayList<>();

    PlainRead(Call call, ReadOptions options) {
        this.options = options;
        for (int i = 0; i < options.keys().size(); i++) {
            StreamValue stream = call.db().reading().stream(options.keys().get(i));
            Bytes id = options.ids().get(i);
            if (Ids.is(id, '>')) {
                throw CommandException.error(
                        "The > ID can be specified only when calling XREADGROUP using the GROUP"
                                + " <group> <consumer> option.");
            }
            bounds.add(Ids.is(id, '+') ? null : Ids.is(id, '$') ? stream.lastId() : Ids.exact(id));
        }
    }

    Wish wish() {
        Map<Bytes, List<@Nullable StreamId>> byKey = new HashMap<>();
        for (int i = 0; i < bounds.size(); i++) {
            byKey.computeIfAbsent(options.keys().get(i), _ -> new ArrayList<>(1))
                    .add(bounds.get(i));
        }
        return new Wish(
                options.keys(),
                entry ->
                        entry.type() == Type.STREAM
                                && byKey.getOrDefault(entry.key(), List.of()).stream()
                                        .anyMatch(bound -> start(entry.stream(), bound) != null),
                this::attempt,
                options.timeoutMillis());
    }

    /** Replies, or returns false if no stream has anything. */
    boolean attempt(Call call) {
        Sections sections = new Sections(call.reply());
        for (int i = 0; i < bounds.size(); i++) {
            Key key = options.keys().get(i);
            StreamValue stream = call.db().changing().stream(key);
            StreamId start = start(stream, bounds.get(i));
            if (start != null) {
                sections.open(key);
                Streams.replyEntries(
                        call, stream.range(start, StreamId.MAX, false), options.count());
                sections.close();
            }
        }
        return sections.finish();
    }

    /** Where to read from, or null if no entry lies beyond. */
    private static @Nullable StreamId start(StreamValue stream, @Nullable StreamId bound) {
        StreamId start = bound == null ? stream.lastId() : bound.next();
        return start == null || stream.length() == 0 || start.isAfter(stream.lastEntry())
                ? null
                : start;
    }
}
