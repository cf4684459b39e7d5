package dev.olivine.server.commands.streams;

import dev.olivine.server.dispatch.api.Call;
import dev.olivine.storage.StreamId;
import dev.olivine.storage.value.ConsumerGroup;
import dev.olivine.storage.value.StreamCursor;
import dev.olivine.storage.value.StreamValue;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.List;

/**
 * What a trim or a deletion in Redis 8 does about entries that consumer groups still want. Valkey
 * has no such option, so only a replay of what Redis wrote takes one.
 */
enum GroupReferencePolicy {
    /** They go, and stay pending. */
    KEEPREF,
    /** They go, and are no longer pending. */
    DELREF,
    /** They stay, and later ones go instead. */
    ACKED;

    static @Nullable GroupReferencePolicy accept(Call call) {
        for (GroupReferencePolicy each : values()) {
            if (call.accept(each.name())) {
                return each;
            }
        }
        return null;
    }

    /** Trims exactly, an entry at a time, and returns how many it removed. */
    long trim(StreamValue stream, long keep, @Nullable StreamId below) {
        List<StreamId> going = new ArrayList<>();
        StreamCursor entries = stream.range(StreamId.MIN, StreamId.MAX, false);
        while (stream.length() - going.size() > keep
                && entries.next()
                && (below == null || entries.id().isBefore(below))) {
            if (releases(stream, entries.id())) {
                going.add(entries.id());
            }
        }
        if (!going.isEmpty()) {
            StreamId maxDeleted = stream.maxDeletedId();
            for (StreamId id : going) {
                delete(stream, id);
            }
            stream.setCounters(stream.lastId(), stream.entriesAdded(), maxDeleted);
        }
        return going.size();
    }

    /** Whether an entry may go. */
    boolean releases(StreamValue stream, StreamId id) {
        return this != ACKED || !isWanted(stream, id);
    }

    void delete(StreamValue stream, StreamId id) {
        stream.delete(id);
        if (this == DELREF) {
            stream.groups().forEach(group -> group.acknowledge(id));
        }
    }

    private static boolean isWanted(StreamValue stream, StreamId id) {
        for (ConsumerGroup group : stream.groups()) {
            if (id.isAfter(group.lastDelivered()) || group.pending(id) != null) {
                return true;
            }
        }
        return false;
    }
}
