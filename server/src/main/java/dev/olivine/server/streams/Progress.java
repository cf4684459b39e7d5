package dev.olivine.server.streams;

import static dev.olivine.storage.ConsumerGroup.UNKNOWN;

import dev.olivine.storage.ConsumerGroup;
import dev.olivine.storage.StreamId;
import dev.olivine.storage.StreamValue;

import org.jspecify.annotations.Nullable;

/**
 * How far a group has read, as a number of entries. A stream counts only how many it has ever had
 * and the highest ID that was deleted, so a gap ahead of the group can make that unknown.
 */
final class Progress {
    private Progress() {}

    /** What a group's count of entries read becomes when it is given the next one. */
    static long after(StreamValue stream, long entriesRead, StreamId previous, StreamId given) {
        boolean skipsNone =
                !previous.isBefore(stream.firstEntry()) && !hasGapFrom(stream, previous);
        return entriesRead != UNKNOWN && skipsNone
                ? Math.max(entriesRead + 1, entriesRead)
                : ordinal(stream, given);
    }

    /** How many entries a group has yet to be given, or null if that is unknown. */
    static @Nullable Long lag(StreamValue stream, ConsumerGroup group) {
        long read = group.entriesRead();
        if (read == UNKNOWN
                || stream.entriesAdded() == 0
                || hasGapFrom(stream, group.lastDelivered())) {
            read = ordinal(stream, group.lastDelivered());
        }
        return read == UNKNOWN ? null : stream.entriesAdded() - read;
    }

    private static boolean hasGapFrom(StreamValue stream, StreamId id) {
        StreamId gap = stream.maxDeletedId();
        return stream.length() > 0 && !gap.equals(StreamId.MIN) && !gap.isBefore(id);
    }

    /** How many entries the stream has ever had up to an ID. It is known only near the ends. */
    private static long ordinal(StreamValue stream, StreamId id) {
        long added = stream.entriesAdded();
        if (added == 0 || id.equals(stream.lastId())) {
            return added;
        } else if (id.isAfter(stream.lastId())) {
            return UNKNOWN;
        }
        long gone = added - stream.length();
        if (stream.length() == 0) {
            return gone;
        }
        boolean hasGapAhead = !id.equals(StreamId.MIN) && id.isBefore(stream.maxDeletedId());
        if (hasGapAhead
                || hasGapFrom(stream, stream.firstEntry())
                || id.isAfter(stream.firstEntry())) {
            return UNKNOWN;
        }
        return id.equals(stream.firstEntry()) ? gone + 1 : gone;
    }
}
