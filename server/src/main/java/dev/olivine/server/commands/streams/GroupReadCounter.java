package dev.olivine.server.commands.streams;

import static dev.olivine.storage.value.ConsumerGroup.UNKNOWN;

import dev.olivine.storage.StreamId;
import dev.olivine.storage.value.ConsumerGroup;
import dev.olivine.storage.value.StreamValue;

import org.jspecify.annotations.Nullable;

/**
 * Computes a consumer group's {@code entries-read} and {@code lag}. A stream records only how many
 * entries were ever added and the highest deleted ID, so a deletion ahead of the group can make
 * both unknown.
 */
final class GroupReadCounter {
    private GroupReadCounter() {}

    /** Returns a group's {@code entries-read} after the entry {@code given} is delivered to it. */
    static long after(StreamValue stream, long entriesRead, StreamId previous, StreamId given) {
        boolean skipsNone = !previous.isBefore(stream.firstEntry()) && !stream.hasGapFrom(previous);
        return entriesRead != UNKNOWN && skipsNone
                ? Math.max(entriesRead + 1, entriesRead)
                : stream.ordinal(given);
    }

    /** Returns how many entries have yet to be delivered to a group, or null if that is unknown. */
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
