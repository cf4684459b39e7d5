package dev.olivine.storage.value;

import dev.olivine.storage.table.SlabAllocator;

import java.util.SplittableRandom;
import java.util.random.RandomGenerator;

/**
 * Random numbers for drawing the members of one large collection. It takes a batch of them early,
 * and fetches the members that they would pick, so that those cache misses overlap. A number picks
 * its member only when it is used, so the draws stay fair however the collection has changed.
 */
final class PrefetchedDraws implements RandomGenerator {
    private static final int BATCH = 32;

    private final LargeMemberTable table;
    private final RandomGenerator source;
    private final long[] numbers = new long[BATCH];
    private int left;

    /** The reads are summed here, or the compiler would remove them. */
    int digest;

    /** Seeds a generator of its own, because the collection may move to another shard. */
    PrefetchedDraws(LargeMemberTable table, RandomGenerator seeds) {
        this.table = table;
        this.source = new SplittableRandom(seeds.nextLong());
    }

    @Override
    public long nextLong() {
        if (left == 0) {
            refill();
        }
        return numbers[--left];
    }

    private void refill() {
        int[] addresses = new int[BATCH];
        for (int i = 0; i < BATCH; i++) {
            numbers[i] = source.nextLong();
            addresses[i] = table.directory.draw(numbers[i], true);
        }
        int found = 0;
        for (int address : addresses) {
            addresses[found] = address;
            found += address == SlabAllocator.NULL ? 0 : 1;
        }
        digest = table.touchEntries(addresses, found);
        left = BATCH;
    }
}
