package dev.olivine.server.commands.transfer;

import dev.olivine.protocol.MemoryAllowance;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.ServerCall;
import dev.olivine.server.dispatch.api.UnlockedStep;
import dev.olivine.server.engine.Engine;
import dev.olivine.server.engine.UnitOfWork;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.keyspace.WatchedKeys;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Carries out one MIGRATE without stalling other clients.
 *
 * <p>The keys are serialized and watched under their shard locks, sent with no lock held, and
 * deleted once the locks are taken again. A key that was written in between is sent a second time
 * with its shard locked, so that even a busy key moves and no write is lost.
 *
 * <p>Inside a transaction the locks cannot be released at all. Whenever a shard is locked, the
 * target gets only {@link #LOCKED_MILLIS} to answer.
 */
final class Migration implements UnlockedStep {
    /**
     * A key that is being moved. A second MIGRATE of it is refused, because each would mistake the
     * other's deletion for a client's.
     */
    record MovingKey(int database, Bytes key) {}

    static final long LOCKED_MILLIS = 1000;

    private final Engine engine;
    private final MigrateOptions options;
    private final MigrationTarget target;
    private final Set<MovingKey> movingKeys;
    private final MemoryAllowance allowance;
    private final List<MigratedKey> migratedKeys;
    private final List<MovingKey> ownMovingKeys = new ArrayList<>();
    private final Map<Key, WatchedKeys> watches = new HashMap<>();
    private long reservedBytes;
    private @Nullable String error;

    /** Creates a migration. {@code movingKeys} is shared by all migrations on this server. */
    Migration(
            Engine engine,
            MigrateOptions options,
            MigrationTarget target,
            Set<MovingKey> movingKeys,
            MemoryAllowance allowance,
            List<MigratedKey> migratedKeys) {
        this.engine = engine;
        this.options = options;
        this.target = target;
        this.movingKeys = movingKeys;
        this.allowance = allowance;
        this.migratedKeys = migratedKeys;
    }

    /** Sends and deletes the keys without releasing the shard locks. */
    void runLocked(ServerCall call) {
        try (target) {
            error = target.send(migratedKeys, LOCKED_MILLIS);
        }
        finish(call);
    }

    /** Reserves memory and watches the keys, before the shard locks are released. */
    void prepareToUnlock(ServerCall call) {
        long bytes = migratedKeys.stream().mapToLong(MigratedKey::bytes).sum();
        if (!allowance.reserve(bytes)) {
            throw new CommandException("OOM not enough memory to send these keys");
        }
        reservedBytes = bytes;
        for (MigratedKey migratedKey : options.copy() ? List.<MigratedKey>of() : migratedKeys) {
            WatchedKeys watch = new WatchedKeys();
            call.db().watch(migratedKey.key, watch);
            watches.put(migratedKey.key, watch);
            ownMovingKeys.add(
                    new MovingKey(call.db().index(), Bytes.of(migratedKey.key.toArray())));
        }
        movingKeys.addAll(ownMovingKeys);
    }

    @Override
    public void run() {
        error = target.send(migratedKeys, Long.MAX_VALUE);
    }

    /** Deletes the keys that the target has accepted, and replies. */
    void finish(ServerCall call) {
        long edits = call.keyspace().edits();
        if (!options.copy()) {
            deleteWhatArrived(call);
        }
        if (error == null) {
            call.reply().ok();
        } else if (call.keyspace().edits() == edits) {
            throw new CommandException(error);
        } else {
            call.reply().error(error);
        }
    }

    @Override
    public void close() {
        target.close();
        allowance.release(reservedBytes);
        UnitOfWork work = new UnitOfWork(engine);
        work.begin(
                watches.values().stream()
                        .mapToLong(WatchedKeys::shardSet)
                        .reduce(0, (a, b) -> a | b));
        try {
            watches.values().forEach(watch -> watch.clear(work.keyspace()));
            ownMovingKeys.forEach(movingKeys::remove);
        } finally {
            work.end();
        }
    }

    private void deleteWhatArrived(ServerCall call) {
        List<MigratedKey> current = new ArrayList<>();
        List<MigratedKey> again = new ArrayList<>();
        for (MigratedKey migratedKey :
                migratedKeys.stream().filter(MigratedKey::hasArrived).toList()) {
            WatchedKeys watch = watches.get(migratedKey.key);
            if (watch != null && watch.hasChanged(call.keyspace())) {
                again.add(
                        MigratedKey.of(
                                call, migratedKey.key, call.db().find(migratedKey.key), true));
            } else {
                current.add(migratedKey);
            }
        }
        if (!again.isEmpty()) {
            String failure = target.send(again, LOCKED_MILLIS);
            error = error == null ? failure : error;
            again.stream().filter(MigratedKey::hasArrived).forEach(current::add);
        }
        current.forEach(migratedKey -> call.effects().deleteAndLog(migratedKey.key));
    }
}
