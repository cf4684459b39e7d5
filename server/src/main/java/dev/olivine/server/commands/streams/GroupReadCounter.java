package dev.olivine.server.commands.streams;

import static dev.olivine.storage.value.ConsumerGroup.UNKNOWN;

import dev.olivine.storage.StreamId;
import dev.olivine.storage.value.ConsumerGroup;
import dev.olivine.storage.value.StreamValue;

import org.jspecify.annotations.Nullable;

/**
 * How far a group has read, as a number of entries. A stream counts only how many it has ever had
 * and the highest ID that was deleted, so a gap ahead of the group can make that unknown.
 */
final class GroupReadCounter {
    private GroupReadCounter() {}

    /** What a group's count of entries read becomes when it is given the next one. */
    static long after(StreamValue stream, long entriesRead, StreamId previous, StreamId given) {
        boolean skipsNone = !previous.isBefore(stream.firstEntry()) && !stream.hasGapFrom(previous);
        return entriesRead != UNKNOWN && skipsNone
                ? Math.max(entriesRead + 1, entriesRead)
                : stream.ordinal(given);
    }

    /** How many entries a group has yet to be given, or null if that is unknown. */
    static @Nullable Long lag(StreamValue stream, ConsumerGroup group) {
        long read = group.entriesRead();
        if (read == UNKNOWN
                || stream.entriesAdded() == 0
                || stream.hasGapFrom(group.lastDelivered())) {
            read = stream.ordinal(group.lastDelivered());
        }
        return read == UNKNOWN ? null : stream.entriesAdded() - read;
    }
}
