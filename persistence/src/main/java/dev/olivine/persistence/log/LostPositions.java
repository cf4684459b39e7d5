package dev.olivine.persistence.log;

import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;

/** The runs of positions that failed writes have undone. One thread adds, and any may ask. */
public final class LostPositions {
    /** Maps the first position of each run to its last. */
    private final NavigableMap<Long, Long> runs = new ConcurrentSkipListMap<>();

    private volatile long highest = -1;

    public void add(long first, long last) {
        runs.put(first, last);
        highest = last;
    }

    public boolean contains(long position) {
        if (position > highest) {
            return false;
        }
        Map.Entry<Long, Long> run = runs.floorEntry(position);
        return run != null && position <= run.getValue();
    }
}
