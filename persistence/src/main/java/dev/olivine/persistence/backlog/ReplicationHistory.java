package dev.olivine.persistence.backlog;

import java.util.List;
import java.util.stream.Stream;

/**
 * The ids under which a stream has been written. It gets a new one whenever another server, or
 * another run of the same server, begins to write it. So a replica that has got further under an
 * old id than this stream did is never taken for one that agrees with it.
 *
 * @param formerIds the earlier ids, latest first
 */
public record ReplicationHistory(String id, List<FormerId> formerIds) {
    /** A replica that is away for more restarts and failovers than this needs a full sync. */
    private static final int MAX_FORMER_IDS = 16;

    /** An id, and the offset up to which the stream was written under it. */
    public record FormerId(String id, long endOffset) {}

    static ReplicationHistory of(String id) {
        return new ReplicationHistory(id, List.of());
    }

    /** Returns whether a position lies on this stream, if that has got so far. */
    boolean includes(String someId, long offset) {
        return id.equals(someId)
                || formerIds.stream()
                        .anyMatch(former -> former.id.equals(someId) && offset <= former.endOffset);
    }

    /** Returns the history of a stream that goes on under another id from an offset. */
    ReplicationHistory continuedAs(String nextId, long offset) {
        return new ReplicationHistory(
                nextId,
                Stream.concat(Stream.of(new FormerId(id, offset)), formerIds.stream())
                        .filter(former -> !former.id.equals(nextId))
                        .limit(MAX_FORMER_IDS)
                        .toList());
    }

    /** Returns the history as it was while an id that it includes was the current one. */
    ReplicationHistory backTo(String earlierId) {
        return id.equals(earlierId)
                ? this
                : new ReplicationHistory(
                        earlierId,
                        formerIds.stream()
                                .dropWhile(former -> !former.id.equals(earlierId))
                                .skip(1)
                                .toList());
    }

    /** Returns the oldest id under which the stream had reached an offset. More servers know it. */
    String oldestIdAt(long offset) {
        return formerIds.stream()
                .takeWhile(former -> former.endOffset >= offset)
                .map(FormerId::id)
                .reduce(id, (_, older) -> older);
    }
}
