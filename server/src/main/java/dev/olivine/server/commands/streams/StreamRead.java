package dev.olivine.server.commands.streams;

import dev.olivine.server.dispatch.api.BlockingRequest;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.StreamId;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.value.StreamValue;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Runs one XREAD, both at first and each time that a blocked client is woken. */
final class StreamRead {
    private final ReadOptions options;

    /**
     * For each key, the ID to read after. Null stands for "+", the last entry at the time of
     * reading.
     */
    private final List<@Nullable StreamId> bounds = new ArrayList<>();

    StreamRead(Call call, ReadOptions options) {
        this.options = options;
        for (int i = 0; i < options.keys().size(); i++) {
            StreamValue stream = call.db().reading().stream(options.keys().get(i));
            Bytes id = options.ids().get(i);
            if (StreamIdSyntax.is(id, '>')) {
                throw CommandException.error(
                        "The > ID can be specified only when calling XREADGROUP using the GROUP"
                                + " <group> <consumer> option.");
            }
            bounds.add(
                    StreamIdSyntax.is(id, '+')
                            ? null
                            : StreamIdSyntax.is(id, '$')
                                    ? stream.lastId()
                                    : StreamIdSyntax.exact(id));
        }
    }

    BlockingRequest blockingRequest() {
        Map<Bytes, List<@Nullable StreamId>> byKey = new HashMap<>();
        for (int i = 0; i < bounds.size(); i++) {
            byKey.computeIfAbsent(options.keys().get(i), _ -> new ArrayList<>(1))
                    .add(bounds.get(i));
        }
        return new BlockingRequest(
                options.keys(),
                entry ->
                        entry.type() == ValueType.STREAM
                                && byKey.getOrDefault(entry.key(), List.of()).stream()
                                        .anyMatch(bound -> start(entry.stream(), bound) != null),
                this::attempt,
                options.timeoutMillis());
    }

    /** Replies, or returns false if there is nothing to read. */
    boolean attempt(Call call) {
        StreamReadReply sections = new StreamReadReply(call.reply());
        for (int i = 0; i < bounds.size(); i++) {
            Key key = options.keys().get(i);
            StreamValue stream = call.db().changing().stream(key);
            StreamId start = start(stream, bounds.get(i));
            if (start != null) {
                sections.open(key);
                StreamCommandSupport.replyEntries(
                        call, stream.range(start, StreamId.MAX, false), options.count());
                sections.close();
            }
        }
        return sections.finish();
    }

    /** Returns the ID to start reading at, or null if no entry follows the bound. */
    private static @Nullable StreamId start(StreamValue stream, @Nullable StreamId bound) {
        StreamId start = bound == null ? stream.lastId() : bound.next();
        return start == null || stream.length() == 0 || start.isAfter(stream.lastEntry())
                ? null
                : start;
    }
}
