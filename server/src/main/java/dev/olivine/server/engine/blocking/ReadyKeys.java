package dev.olivine.server.engine.blocking;

import dev.olivine.server.engine.UnitOfWork;
import dev.olivine.storage.Key;
import dev.olivine.storage.change.ChangeObserver;
import dev.olivine.storage.keyspace.Keyspace;
import dev.olivine.storage.value.Entry;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.SequencedSet;

/**
 * The awaited keys that one unit has written or removed, in the order in which it first did. It
 * hears of them as an observer of the keyspace, so no command has to know that it can wake anyone.
 */
public final class ReadyKeys implements ChangeObserver {
    private final BlockedClients blockedClients;
    private final Keyspace keyspace;
    private final UnitOfWork work;
    private final SequencedSet<WaitQueue> ready = new LinkedHashSet<>();

    ReadyKeys(BlockedClients blockedClients, Keyspace keyspace, UnitOfWork work) {
        this.blockedClients = blockedClients;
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
        blockedClients.queues().filter(queue -> queue.database == database).forEach(ready::add);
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
        WaitQueue queue = blockedClients.queuesOf(key).of(database, key);
        if (queue != null && (!onlyForDependents || queue.dependents > 0)) {
            ready.add(queue);
        }
    }

    private void serve(WaitQueue queue) {
        List<BlockedClient> served = new ArrayList<>();
        for (BlockedClient blockedClient : queue.waiters) {
            Entry entry = work.keyspace().database(queue.database).find(queue.key);
            if (entry == null && queue.dependents == 0) {
                break;
            } else if (blockedClient.offer(entry, work)) {
                served.add(blockedClient);
            }
        }
        served.forEach(blockedClients::leave);
    }
}
