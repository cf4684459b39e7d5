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
 * Opens {@link SnapshotCursor}s, and releases those that were garbage collected without being
 * closed, since each holds old values in memory and old files on disk. A {@code Cleaner} is not
 * used because its thread would outlive the server.
 */
public final class SnapshotCursors {
    /** The snapshot and log files that one cursor holds. */
    final class Lease extends PhantomReference<SnapshotCursor> {
        private final OrderedSnapshot view;
        private final StoredValues.Pin pin;

        Lease(SnapshotCursor cursor, OrderedSnapshot view, StoredValues.Pin pin) {
            super(cursor, dropped);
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

    /**
     * Takes a snapshot of a database, and returns once the log has every write that the snapshot
     * shows.
     */
    public SnapshotCursor open(int database) {
        slowTasks.buildIndex();
        UnitOfWork work = new UnitOfWork(engine);
        while (true) {
            SnapshotCursor cursor;
            long position;
            engine.role().awaitLoaded();
            work.begin(Keyspace.ALL_SHARDS);
            try {
                if (engine.role().state() == ReplicationRole.RoleState.LOADING) {
                    continue;
                }
                cursor =
                        new SnapshotCursor(
                                this, work.keyspace().database(database), engine.values());
            } finally {
                position = work.end();
            }
            engine.log().await(position);
            if (engine.log().isKept(position)) {
                return cursor;
            }
            cursor.close();
        }
    }

    /** Releases what garbage-collected cursors held. The server's timer calls this. */
    public void closeDropped() {
        while (dropped.poll() instanceof Lease lease) {
            lease.end();
        }
    }
}
