package dev.olivine.server.events.feed;

import java.util.List;

/**
 * The changes that one unit of work made in one subscription's range, or a marker that changes were
 * dropped.
 *
 * @param batch the sequence number of the unit of work, which is the same for every subscription
 * @param bytes the size charged against the subscription's capacity; 0 for the overflow marker
 */
public record ChangeBatch(long batch, List<KeyChange> changes, long logPosition, long bytes) {
    static ChangeBatch overflow(long batch) {
        return new ChangeBatch(
                batch, List.of(new KeyChange(KeyChange.ChangeKind.OVERFLOW, null, null)), 0, 0);
    }

    boolean isOverflow() {
        return bytes == 0;
    }
}
