package dev.olivine.server.commands.streams;

import dev.olivine.storage.stream.PendingEntry;
import dev.olivine.storage.stream.StreamCursor;
import dev.olivine.storage.value.ConsumerGroup;
import dev.olivine.storage.value.StreamValue;

import org.jspecify.annotations.Nullable;

import java.util.Iterator;
import java.util.Objects;

/**
 * Walks a group's pending entries in the order in which XREADGROUP CLAIM takes them: the released
 * ones, and then the longest idle. It passes over those that have been deleted from the stream.
 */
final class ClaimableEntries {
    private final StreamValue stream;
    private final ConsumerGroup group;
    private final Iterator<PendingEntry> released;
    private @Nullable Iterator<PendingEntry> owned;
    private @Nullable StreamCursor entry;

    ClaimableEntries(StreamValue stream, ConsumerGroup group) {
        this.stream = stream;
        this.group = group;
        released = group.released();
    }

    /** Returns the next released entry, or null. */
    @Nullable PendingEntry nextReleased() {
        return nextOf(released, Long.MAX_VALUE);
    }

    /** Returns the next entry that is released or has been idle for so long, or null. */
    @Nullable PendingEntry next(long now, long minIdleMillis) {
        PendingEntry next = nextReleased();
        if (next != null) {
            return next;
        } else if (owned == null) {
            owned = group.longestIdleFirst();
        }
        return nextOf(owned, minIdleMillis == 0 ? Long.MAX_VALUE : now - minIdleMillis);
    }

    /** Returns the stream's entry for the pending entry that was last returned. */
    StreamCursor entry() {
        return Objects.requireNonNull(entry);
    }

    private @Nullable PendingEntry nextOf(Iterator<PendingEntry> entries, long latestMillis) {
        while (entries.hasNext()) {
            PendingEntry next = entries.next();
            if (next.deliveredMillis() > latestMillis) {
                return null;
            }
            entry = next.id().isBefore(stream.firstEntry()) ? null : stream.find(next.id());
            if (entry != null) {
                return next;
            }
        }
        return null;
    }
}
