package dev.olivine.server.telemetry;

import dev.olivine.storage.Bytes;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Finds the keys with the most weight in an endless series, in bounded memory. It is not
 * thread-safe.
 *
 * <p>This is the Space-Saving algorithm, with its evictions in batches. When the table is full, the
 * lighter half goes. A key that then enters may have been among those, so for the next eviction it
 * is credited with the most that any of them had. That keeps a key that turns hot late from being
 * dropped again and again, and every key with more than 1/512 of all the weight is in the table.
 * What is reported is only the weight that was seen since a key entered, and so is never too high.
 */
public final class HeaviestKeys {
    static final int MAX_KEYS = 1024;

    /** A longer key is known by its start. */
    static final int MAX_KEY_BYTES = 1024;

    /** A key, and its weight so far. */
    public record WeightedKey(Bytes key, long weight) {}

    private static final class KeyTally {
        final Bytes key;
        final long credit;
        long weight;

        KeyTally(Bytes key, long credit) {
            this.key = key;
            this.credit = credit;
        }

        long upperBound() {
            return credit + weight;
        }
    }

    private final Map<Bytes, KeyTally> tallies = new HashMap<>();
    private long heaviestDropped;

    /** Adds to a key's weight. The key is copied if it is kept. */
    void add(Bytes key, long weight) {
        Bytes name = key.length() > MAX_KEY_BYTES ? key.slice(0, MAX_KEY_BYTES) : key;
        KeyTally tally = tallies.get(name);
        if (tally == null) {
            if (tallies.size() == MAX_KEYS) {
                dropLighterHalf();
            }
            tally = new KeyTally(Bytes.of(name.toArray()), heaviestDropped);
            tallies.put(tally.key, tally);
        }
        tally.weight += weight;
    }

    /** Returns up to so many keys, the heaviest first. */
    List<WeightedKey> top(int count) {
        return tallies.values().stream()
                .map(tally -> new WeightedKey(tally.key, tally.weight))
                .sorted(Comparator.comparingLong(WeightedKey::weight).reversed())
                .limit(count)
                .toList();
    }

    private void dropLighterHalf() {
        List<KeyTally> all = new ArrayList<>(tallies.values());
        all.sort(Comparator.comparingLong(KeyTally::upperBound));
        for (KeyTally light : all.subList(0, MAX_KEYS / 2)) {
            tallies.remove(light.key);
            heaviestDropped = light.upperBound();
        }
    }
}
