package dev.olivine.cluster.group;

import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.disk.FileOutput;
import dev.olivine.persistence.rdb.KeyBuilder;
import dev.olivine.persistence.rdb.RdbDialect;
import dev.olivine.persistence.rdb.RdbReader;
import dev.olivine.persistence.rdb.RdbWriter;
import dev.olivine.persistence.rdb.SnapshotFile;
import dev.olivine.persistence.rdb.ValueSink;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.ValueSupplier;
import dev.olivine.storage.compact.MemberPacker;
import dev.olivine.storage.keyspace.Keyspace;
import dev.olivine.storage.keyspace.LockedKeyspace;
import dev.olivine.storage.keyspace.Snapshot;

import java.io.IOException;
import java.nio.file.Path;

/** A group's snapshot: a plain RDB file with the group's keys in database 0. */
final class GroupSnapshotFile {
    private GroupSnapshotFile() {}

    /** Writes a snapshot to a file, and syncs it. */
    static void write(Disk disk, Path file, Snapshot snapshot, long takenAtMillis)
            throws IOException {
        try (FileOutput out = new FileOutput(disk.create(file))) {
            RdbWriter rdb = new RdbWriter(out, RdbDialect.of(snapshot));
            SnapshotFile.begin(rdb, takenAtMillis);
            writeKeys(rdb, snapshot);
            rdb.finish();
            out.sync();
        }
    }

    /** Writes the keys of a snapshot as those of database 0. */
    static void writeKeys(RdbWriter rdb, Snapshot snapshot) throws IOException {
        for (Snapshot.Page page = snapshot.next(); page != null; page = snapshot.next()) {
            rdb.write(new Snapshot.Page(0, page.entries()));
        }
    }

    /** Adds a file's keys to a database, with one shard locked at a time. */
    static void load(Disk disk, Path file, Keyspace keyspace, int database, long maxBytes)
            throws IOException {
        LockedKeyspace locked = LockedKeyspace.ignoringExpiry(keyspace, ValueSupplier.NONE);
        MemberPacker packer = new MemberPacker();
        RdbReader.KeySink sink =
                new RdbReader.KeySink() {
                    @Override
                    public void expect(long bytes) throws HeapFullException {
                        // A string is held twice for a moment: as it was read, and as it is stored.
                        if (locked.memory().usedBytes() + 2 * bytes > maxBytes) {
                            throw new HeapFullException(maxBytes);
                        }
                    }

                    @Override
                    public ValueSink key(int unused, Bytes name, long deadline) {
                        Key key = keyspace.key(name);
                        locked.unlock();
                        locked.lock(key.shardSet());
                        return new KeyBuilder(locked, database, key, deadline, packer);
                    }
                };
        try {
            var _ = SnapshotFile.read(disk, file, disk.size(file), 1, sink);
        } finally {
            locked.unlock();
        }
    }
}
