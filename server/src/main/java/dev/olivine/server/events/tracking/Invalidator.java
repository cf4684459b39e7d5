package dev.olivine.server.events.tracking;

import dev.olivine.server.events.tracking.TrackingTable.Broadcast;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.change.ChangeObserver;
import dev.olivine.storage.value.Entry;

import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Sends the invalidations for the changes of one unit of work. In BCAST mode, the keys under one
 * prefix are collected into one message.
 */
public final class Invalidator implements ChangeObserver {
    private static final int MAX_BROADCAST_KEYS = 1024;
    private static final long NOBODY = 0;

    private final TrackingTable tracking;
    private final Map<Broadcast, Set<Bytes>> broadcasts = new LinkedHashMap<>();
    private long writer;
    private boolean flushed;

    /**
     * Creates the invalidator for a unit of work. {@code writer} is the id of the client that runs
     * it, or 0 if there is none.
     */
    public Invalidator(TrackingTable tracking, long writer) {
        this.tracking = tracking;
        this.writer = writer;
    }

    /**
     * Stops attributing changes to the client. Later ones are made on behalf of blocked clients, so
     * NOLOOP must not hide them.
     */
    public void endClientAttribution() {
        writer = NOBODY;
    }

    /**
     * Sends the collected broadcasts. Call this before the unit of work releases its shard locks.
     */
    public void finish() {
        broadcasts.forEach(tracking::send);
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
    public void deadlineChanged(int database, Key key, long deadline) {
        changed(key, writer);
    }

    @Override
    public void fieldsExpired(int database, Key key, List<Bytes> fields) {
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
        for (Broadcast broadcast : tracking.changed(key, by)) {
            if (broadcast.tracker().isNotifiedOf(by)) {
                Set<Bytes> keys = broadcasts.computeIfAbsent(broadcast, _ -> new LinkedHashSet<>());
                keys.add(Bytes.of(key.toArray()));
                if (keys.size() == MAX_BROADCAST_KEYS) {
                    tracking.send(broadcast, keys);
                    broadcasts.remove(broadcast);
                }
            }
        }
    }
}
