package dev.olivine.storage.keyspace;

import dev.olivine.storage.Bytes;

import java.util.Arrays;
import java.util.List;

/** The operations that span databases. Each of them needs every shard locked. */
public final class WholeKeyspace {
    private final LockedKeyspace locked;
    private final Keyspace keyspace;

    WholeKeyspace(LockedKeyspace locked) {
        this.locked = locked;
        this.keyspace = locked.keyspace;
    }

    /** Empties every database. */
    public void clear() {
        for (int index = 0; index < keyspace.databases(); index++) {
            locked.database(index).clear();
        }
    }

    /** Returns how often a database that had keys was emptied. */
    public long flushes() {
        return Arrays.stream(locked.allShards()).mapToLong(shard -> shard.flushes).sum();
    }

    /** Tells the observers that every database was replaced by a load that they did not see. */
    public void announceReplacement() {
        for (int index = 0; index < keyspace.databases(); index++) {
            locked.observers.replaced(index);
        }
    }

    /** Replaces the sources of the function libraries. Their bytes are kept, not copied. */
    public void setLibraries(List<Bytes> sources) {
        if (locked.undoLog != null) {
            List<Bytes> old = keyspace.libraries;
            locked.undoLog.beforeWholeDatabase(() -> setLibraries(old));
        }
        locked.allShards()[0].changes++;
        locked.edits++;
        locked.memory.grownBytes +=
                sources.stream().mapToLong(Bytes::length).sum()
                        - keyspace.libraries.stream().mapToLong(Bytes::length).sum();
        keyspace.libraries = List.copyOf(sources);
    }

    /** Takes a snapshot of this instant. */
    public Snapshot snapshot() {
        return snapshot(0, keyspace.databases());
    }

    /** Takes a snapshot of the databases from one index up to but not including another. */
    public Snapshot snapshot(int from, int to) {
        locked.allShards();
        if (keyspace.busyScriptGate.isAbandoned()) {
            throw new IllegalStateException("a script was stopped half-way");
        }
        return new Snapshot(locked, from, to);
    }
}
