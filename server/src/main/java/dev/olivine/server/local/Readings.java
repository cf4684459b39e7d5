package dev.olivine.server.local;

import dev.olivine.persistence.log.StoredValues;
import dev.olivine.server.engine.Chores;
import dev.olivine.server.engine.Engine;
import dev.olivine.server.engine.Role;
import dev.olivine.server.engine.Work;
import dev.olivine.storage.Keyspace;
import dev.olivine.storage.View;

import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Opens {@link Reading}s, and closes those that their users have dropped, since each holds old
 * values in memory and old files on disk. A {@code Cleaner} would do that on a thread that outlives
 * the server.
 */
public final class Readings {
    /** What one reading holds. */
    final class Lease extends PhantomReference<Reading> {
        private final View view;
        private final StoredValues.Pin pin;

        Lease(Reading reading, View view, StoredValues.Pin pin) {
            super(reading, dropped);
            this.view = view;
            this.pin = pin;
            leases.add(this);
        }

        View view() {
            return view;
        }

        void end() {
            if (leases.remove(this)) {
                view.close();
                pin.close();
            }
        }
    }

    private final Engine engine;
    private final Chores chores;
    private final Set<Lease> leases = ConcurrentHashMap.newKeySet();
    private final ReferenceQueue<Reading> dropped = new ReferenceQueue<>();

    public Readings(Engine engine, Chores chores) {
        this.engine = engine;
        this.chores = chores;
    }

    /** Freezes a database, and returns once the log has all that the reading shows. */
    public Reading open(int database) {
        chores.buildIndex();
        Work work = new Work(engine);
        while (true) {
            Reading reading;
            long position;
            engine.role().awaitLoaded();
            work.begin(Keyspace.ALL_SHARDS);
            try {
                if (engine.role().standing() == Role.Standing.LOADING) {
                    continue;
                }
                reading = new Reading(this, work.unit().database(database), engine.values());
            } finally {
                position = work.end();
            }
            engine.log().await(position);
            if (engine.log().isKept(position)) {
                return reading;
            }
            reading.close();
        }
    }

    /** For the server's timer. */
    public void closeDropped() {
        while (dropped.poll() instanceof Lease lease) {
            lease.end();
        }
    }
}
