package dev.olivine.server.replication.primary;

import dev.olivine.persistence.backlog.BacklogLimits;
import dev.olivine.persistence.backlog.ReplicationStream;
import dev.olivine.persistence.backlog.StreamStatus;
import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
import dev.olivine.server.config.value.OutputLimit;
import dev.olivine.server.engine.memory.ClientMemoryAccount;
import dev.olivine.server.engine.memory.ClientMemoryPool;
import dev.olivine.storage.keyspace.Keyspace;

/** Turns the settings into the backlog's limits, and counts its heap with the clients' memory. */
final class BacklogSizer {
    private static final long DEFAULT_BYTES_ON_DISK = 256L << 20;
    private static final long DEFAULT_BYTES_IN_MEMORY = 10L << 20;

    /** The bound where {@code client-output-buffer-limit} sets none. */
    private static final long MAX_BYTES = 16L << 30;

    private final ReplicationStream stream;
    private final Keyspace keyspace;
    private final ClientMemoryPool buffers;
    private final ClientMemoryAccount account;

    BacklogSizer(ReplicationStream stream, Keyspace keyspace, ClientMemoryPool buffers) {
        this.stream = stream;
        this.keyspace = keyspace;
        this.buffers = buffers;
        this.account = new ClientMemoryAccount(buffers);
    }

    /** Returns how much a backlog keeps for replicas that are away. */
    static long keptBytes(Settings settings, boolean onDisk) {
        long setting = settings.get(SettingCatalog.PRIMARY.backlogSize);
        return setting != 0 ? setting : onDisk ? DEFAULT_BYTES_ON_DISK : DEFAULT_BYTES_IN_MEMORY;
    }

    synchronized void update(Settings settings) {
        long hard = settings.get(SettingCatalog.CLIENT_OUTPUT_BUFFER_LIMIT).replica().hardBytes();
        long behind = hard == 0 ? MAX_BYTES : hard;
        long keptOnDisk = keptBytes(settings, true);
        long keptInMemory = keptBytes(settings, false);
        long heap = buffers.capacity() / 2;
        // On disk, catching up on as much as the data's own size is still cheaper than a full sync.
        stream.limitTo(
                new BacklogLimits(
                        keptOnDisk, Math.max(keptOnDisk, Math.max(behind, keyspace.usedBytes()))),
                new BacklogLimits(
                        Math.min(keptInMemory, heap),
                        Math.min(Math.max(keptInMemory, behind), heap)));
        account.charge(stream.status().heapBytes() - account.heldBytes());
    }

    /** The soft limit is there to protect memory, so it does not hold for a backlog on disk. */
    boolean hasStayedOverSoftLimit(ConnectedReplica replica, Settings settings) {
        OutputLimit limit = settings.get(SettingCatalog.CLIENT_OUTPUT_BUFFER_LIMIT).replica();
        StreamStatus status = stream.status();
        boolean isOver =
                limit.softBytes() > 0
                        && !status.isOnDisk()
                        && replica.unsentBytes(status.offset())
                                > Math.max(limit.softBytes(), keptBytes(settings, false));
        return replica.secondsOverLimit(isOver) >= limit.softSeconds() && isOver;
    }

    /** Returns whether there is a backlog to size, or the memory of one to give back. */
    boolean hasWork() {
        return stream.exists() || account.heldBytes() > 0;
    }
}
