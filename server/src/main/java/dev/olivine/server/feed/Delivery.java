package dev.olivine.server.feed;

import java.util.List;

/**
 * What one unit changed in one subscription's range, or a lone overflow in place of that.
 *
 * @param batch numbers the unit, the same for every subscription
 * @param bytes what it counts against the subscription's capacity
 */
public record Delivery(long batch, List<Change> changes, long logPosition, long bytes) {
    static Delivery overflow(long batch) {
        return new Delivery(batch, List.of(new Change(Change.Kind.OVERFLOW, null, null)), 0, 0);
    }

    boolean isOverflow() {
        return bytes == 0;
    }
}
