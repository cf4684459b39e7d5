package dev.olivine.server.commands.streams;

import dev.olivine.server.dispatch.api.Call;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.StreamId;
import dev.olivine.storage.value.ConsumerGroup;
import dev.olivine.storage.value.StreamValue;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Acknowledges and deletes entries of one stream for one command, and logs that as XACK and XDEL.
 * Valkey can replay those, and they do not depend on how the stream is laid out in pages.
 */
final class EntryRemovals {
    private static final Bytes XDEL = Bytes.of("XDEL");

    private final Call call;
    private final Key key;
    private final StreamValue stream;
    private final List<ConsumerGroup> groups;
    private final Map<Bytes, List<StreamId>> acknowledgedByGroup = new LinkedHashMap<>();
    private final List<StreamId> deleted = new ArrayList<>();

    EntryRemovals(Call call, Key key, StreamValue stream, GroupReferencePolicy policy) {
        this.call = call;
        this.key = key;
        this.stream = stream;
        groups = policy == GroupReferencePolicy.KEEPREF ? List.of() : stream.groups();
    }

    /** Returns the groups that the policy looks at, which for KEEPREF are none. */
    List<ConsumerGroup> groups() {
        return groups;
    }

    /** Returns whether any group has yet to read or to acknowledge an ID. */
    boolean isNeeded(StreamId id) {
        for (ConsumerGroup group : groups) {
            if (id.isAfter(group.lastDelivered()) || group.pending(id) != null) {
                return true;
            }
        }
        return false;
    }

    /** Returns false if the entry was not pending. */
    boolean acknowledge(ConsumerGroup group, StreamId id) {
        boolean wasPending = group.acknowledge(id);
        if (wasPending && call.effects().areWanted()) {
            acknowledgedByGroup.computeIfAbsent(group.name(), _ -> new ArrayList<>()).add(id);
        }
        return wasPending;
    }

    void acknowledgeEverywhere(StreamId id) {
        for (ConsumerGroup group : groups) {
            acknowledge(group, id);
        }
    }

    /** Returns false if there is no such entry. */
    boolean delete(StreamId id) {
        boolean existed = stream.delete(id);
        if (existed && call.effects().areWanted()) {
            deleted.add(id);
        }
        return existed;
    }

    void log() {
        acknowledgedByGroup.forEach(
                (group, ids) ->
                        StreamCommandSupport.log(
                                call,
                                new Bytes[] {ConsumerActivity.XACK, key, group},
                                ids,
                                List.of()));
        if (!deleted.isEmpty()) {
            StreamCommandSupport.log(call, new Bytes[] {XDEL, key}, deleted, List.of());
        }
    }
}
