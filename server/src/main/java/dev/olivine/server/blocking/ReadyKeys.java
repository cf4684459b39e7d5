package dev.olivine.server.blocking;

import dev.olivine.server.engine.Work;
import dev.olivine.storage.Entry;
import dev.olivine.storage.Key;
import dev.olivine.storage.Keyspace;
import dev.olivine.storage.Observer;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.SequencedSet;

/**
 * The awaited keys that one unit has written or removed, in the order in which it first did. It
 * hears of them from the gateway, so no command has to know that it can wake anyone.
 */
public final class ReadyKeys implements Observer {
    private final Waiters waiters;
    private final Keyspace keyspace;
    private final Work work;
    private final SequencedSet<Line> ready = new LinkedHashSet<>();

    ReadyKeys(Waiters waiters, Keyspace keyspace, Work work) {
        this.waiters = waiters;
        this.keyspace = keyspace;
        this.work = work;
    }

    @Override
    public void written(int database, Entry entry, boolean created) {
        // Nobody waits for a string, though one may have taken the place of a stream.
        if (!entry.isString() || !created) {
            note(database, keyspace.key(entry.key()), entry.isString());
        }
    }

    @Override
    public void removed(int database, Key key, Removal why) {
        note(database, key, true);
    }

    @Override
    public void replaced(int database) {
        waiters.lines().filter(line -> line.database == database).forEach(ready::add);
    }

    /**
     * Serves those who can be, once the unit's own commands have run. That may make more keys
     * ready, but it ends, since nobody is served twice.
     */
    public void serve() {
        while (!ready.isEmpty()) {
            serve(ready.removeFirst());
        }
    }

    private void note(int database, Key key, boolean onlyForDependents) {
        Line line = waiters.linesOf(key).of(database, key);
        if (line != null && (!onlyForDependents || line.dependents > 0)) {
            ready.add(line);
        }
    }

    private void serve(Line line) {
        List<Waiter> served = new ArrayList<>();
        for (Waiter waiter : line.waiters) {
            Entry entry = work.unit().database(line.database).find(line.key);
            if (entry == null && line.dependents == 0) {
                break;
            } else if (waiter.offer(entry, work)) {
                served.add(waiter);
            }
        }
        served.forEach(waiters::leave);
    }
}
