package dev.olivine.server.events.feed;

import java.util.List;

/**
 * What one unit changed in one subscription's range, or a lone overflow in place of that.
 *
 * @param batch numbers the unit, the same for every subscription
 * @param bytes what it counts against the subscription's capacity
 */
public record ChangeBatch(long batch, List<KeyChange> changes, long logPosition, long bytes) {
    static ChangeBatch overflow(long batch) {
        return new ChangeBatch(
                batch, List.of(new KeyChange(KeyChange.Kind.OVERFLOW, null, null)), 0, 0);
    }

    boolean isOverflow() {
        return bytes == 0;
    }
}
