package dev.olivine.server.frontend.embedded;

import dev.olivine.persistence.log.StoredValues;
import dev.olivine.server.engine.Engine;
import dev.olivine.server.engine.ReplicationRole;
import dev.olivine.server.engine.SlowTaskExecutor;
import dev.olivine.server.engine.UnitOfWork;
import dev.olivine.storage.keyspace.Keyspace;
import dev.olivine.storage.keyspace.OrderedSnapshot;

import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Opens {@link SnapshotCursor}s, and closes those that their users have dropped, since each holds
 * old values in memory and old files on disk. A {@code Cleaner} would do that on a thread that
 * outlives the server.
 */
public final class SnapshotCursors {
    /** What one reading holds. */
    final class Lease extends PhantomReference<SnapshotCursor> {
        private final OrderedSnapshot view;
        private final StoredValues.Pin pin;

        Lease(SnapshotCursor reading, OrderedSnapshot view, StoredValues.Pin pin) {
            super(reading, dropped);
            this.view = view;
            this.pin = pin;
            leases.add(this);
        }

        OrderedSnapshot view() {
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
    private final SlowTaskExecutor slowTasks;
    private final Set<Lease> leases = ConcurrentHashMap.newKeySet();
    private final ReferenceQueue<SnapshotCursor> dropped = new ReferenceQueue<>();

    public SnapshotCursors(Engine engine, SlowTaskExecutor slowTasks) {
        this.engine = engine;
        this.slowTasks = slowTasks;
    }

    /** Freezes a database, and returns once the log has all that the reading shows. */
    public SnapshotCursor open(int database) {
        slowTasks.buildIndex();
        UnitOfWork work = new UnitOfWork(engine);
        while (true) {
            SnapshotCursor reading;
            long position;
            engine.role().awaitLoaded();
            work.begin(Keyspace.ALL_SHARDS);
            try {
                if (engine.role().state() == ReplicationRole.State.LOADING) {
                    continue;
                }
                reading =
                        new SnapshotCursor(
                                this, work.keyspace().database(database), engine.values());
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
