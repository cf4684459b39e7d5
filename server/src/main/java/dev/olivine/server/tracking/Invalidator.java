package dev.olivine.server.tracking;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.Entry;
import dev.olivine.storage.Key;
import dev.olivine.storage.Observer;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Turns what one unit changes into invalidations. A broadcast gathers the unit's keys. */
public final class Invalidator implements Observer {
    private static final int MAX_BROADCAST_KEYS = 1024;
    private static final long NOBODY = 0;

    private final Tracking tracking;
    private final Map<Tracker, Set<Bytes>> broadcasts = new HashMap<>();
    private long writer;
    private boolean flushed;

    /** Takes the client whose unit it is, or 0. */
    public Invalidator(Tracking tracking, long writer) {
        this.tracking = tracking;
        this.writer = writer;
    }

    /** What follows is done for blocked clients, so NOLOOP must not hide it from the writer. */
    public void disown() {
        writer = NOBODY;
    }

    /** Comes before the unit unlocks. */
    public void finish() {
        broadcasts.forEach((tracker, keys) -> tracking.broadcast(tracker, List.copyOf(keys)));
        if (flushed) {
            tracking.announceFlush();
        }
    }

    @Override
    public void written(int database, Entry entry, boolean created) {
        changed(entry.key(), writer);
    }

    @Override
    public void removed(int database, Key key, Removal why) {
        changed(key, why == Removal.EXPIRED || why == Removal.EVICTED ? NOBODY : writer);
    }

    @Override
    public void deadlineChanged(int database, Key key, boolean expires) {
        changed(key, writer);
    }

    @Override
    public void fieldsExpired(int database, Key key) {
        changed(key, NOBODY);
    }

    @Override
    public void replaced(int database) {
        flushed();
    }

    @Override
    public void flushed() {
        flushed = true;
        tracking.forgetAll();
    }

    private void changed(Bytes key, long by) {
        for (Tracker tracker : tracking.changed(key, by)) {
            if (tracker.hearsOf(by)) {
                Set<Bytes> keys = broadcasts.computeIfAbsent(tracker, _ -> new LinkedHashSet<>());
                keys.add(Bytes.of(key.toArray()));
                if (keys.size() == MAX_BROADCAST_KEYS) {
                    tracking.broadcast(tracker, List.copyOf(keys));
                    broadcasts.remove(tracker);
                }
            }
        }
    }
}
