package dev.olivine.persistence.lifecycle;

import dev.olivine.persistence.disk.IoStep;
import dev.olivine.persistence.rdb.RdbReader;
import dev.olivine.persistence.rdb.ValueSink;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.ValueSupplier;
import dev.olivine.storage.keyspace.Keyspace;
import dev.olivine.storage.keyspace.LockedKeyspace;

import java.io.IOException;

/**
 * Points keys at their values in a new base, as that is read back. Reading it again costs less than
 * remembering an offset for every key would.
 *
 * <p>A key whose address is older than the snapshot has had that value since, and the base holds
 * it, unless RENAME or MOVE has passed it on. The keyspace notes those, and they come last.
 */
final class ValueRelocator implements RdbReader.KeySink {
    private final Keyspace keyspace;
    private final LockedKeyspace locked;
    private final long base;
    private final IoStep checkNotCancelled;

    /** Takes the address of the base. */
    ValueRelocator(Keyspace keyspace, long base, IoStep checkNotCancelled) {
        this.keyspace = keyspace;
        this.locked = LockedKeyspace.ignoringExpiry(keyspace, ValueSupplier.NONE);
        this.base = base;
        this.checkNotCancelled = checkNotCancelled;
    }

    @Override
    public void expect(long bytes) throws IOException {
        checkNotCancelled.run();
    }

    @Override
    public ValueSink key(int database, Bytes name, long deadline) {
        return new ValueSink() {
            @Override
            public void string(Bytes value, long offset) {
                Key key = keyspace.key(name);
                locked.lock(key.shardSet());
                try {
                    locked.tiering().relocate(database, key, base + offset);
                } finally {
                    locked.unlock();
                }
            }
        };
    }

    /** Relocates the values that have changed their keys. Call it once the base has been read. */
    void relocateMoved() {
        for (Key key : locked.tiering().movedKeys()) {
            locked.lock(key.shardSet());
            try {
                locked.tiering().relocateMoved(key);
            } finally {
                locked.unlock();
            }
        }
    }
}
