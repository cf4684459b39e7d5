package dev.olivine.server.commands.streams;

import dev.olivine.server.dispatch.api.Call;
import dev.olivine.storage.StreamId;
import dev.olivine.storage.stream.StreamCursor;
import dev.olivine.storage.value.ConsumerGroup;
import dev.olivine.storage.value.StreamValue;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.List;

/**
 * Redis 8's options for trimming or deleting entries that a consumer group has not yet read or
 * acknowledged. Valkey lacks them, so they are accepted only when replaying what Redis wrote.
 */
enum GroupReferencePolicy {
    /** Deletes the entries, and leaves them in the groups' pending lists. */
    KEEPREF,
    /** Deletes the entries, and removes them from the groups' pending lists. */
    DELREF,
    /** Deletes only entries that every group has read and acknowledged. */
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
        List<StreamId> toDelete = new ArrayList<>();
        StreamCursor entries = stream.range(StreamId.MIN, StreamId.MAX, false);
        while (stream.length() - toDelete.size() > keep
                && entries.next()
                && (below == null || entries.id().isBefore(below))) {
            if (allowsDeleting(stream, entries.id())) {
                toDelete.add(entries.id());
            }
        }
        if (!toDelete.isEmpty()) {
            StreamId maxDeleted = stream.maxDeletedId();
            for (StreamId id : toDelete) {
                delete(stream, id);
            }
            stream.setCounters(stream.lastId(), stream.entriesAdded(), maxDeleted);
        }
        return toDelete.size();
    }

    /** Returns whether this policy allows the entry to be deleted. */
    boolean allowsDeleting(StreamValue stream, StreamId id) {
        return this != ACKED || !isUnacknowledged(stream, id);
    }

    void delete(StreamValue stream, StreamId id) {
        stream.delete(id);
        if (this == DELREF) {
            stream.groups().forEach(group -> group.acknowledge(id));
        }
    }

    private static boolean isUnacknowledged(StreamValue stream, StreamId id) {
        for (ConsumerGroup group : stream.groups()) {
            if (id.isAfter(group.lastDelivered()) || group.pending(id) != null) {
                return true;
            }
        }
        return false;
    }
}
