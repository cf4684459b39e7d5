package dev.olivine.server.commands.transfer;

import dev.olivine.protocol.MemoryAllowance;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;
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
 * One MIGRATE.
 *
 * <p>The keys are encoded and watched, sent with no shard locked, and then deleted. One that was
 * written to meanwhile is sent again as it is now, and this time its shard stays locked, so that a
 * busy key moves too and no write is lost. Inside a transaction, locks cannot be let go at all.
 * Whenever shards are locked, the target has only {@link #LOCKED_MILLIS}.
 */
final class Migration implements UnlockedStep {
    /**
     * A key that is being moved. Two moves of one key would take each other's deletion for a
     * client's.
     */
    record Departure(int database, Bytes key) {}

    static final long LOCKED_MILLIS = 1000;

    private final Engine engine;
    private final MigrateOptions options;
    private final MigrationTarget target;
    private final Set<Departure> departures;
    private final MemoryAllowance allowance;
    private final List<MigratedKey> parcels;
    private final List<Departure> ours = new ArrayList<>();
    private final Map<Key, WatchedKeys> watches = new HashMap<>();
    private long reservedBytes;
    private @Nullable String error;

    /** Takes the departures of the whole server. */
    Migration(
            Engine engine,
            MigrateOptions options,
            MigrationTarget target,
            Set<Departure> departures,
            MemoryAllowance allowance,
            List<MigratedKey> parcels) {
        this.engine = engine;
        this.options = options;
        this.target = target;
        this.departures = departures;
        this.allowance = allowance;
        this.parcels = parcels;
    }

    /** Does it all in the unit that is running. */
    void runLocked(Call call) {
        try (target) {
            error = target.send(parcels, LOCKED_MILLIS);
        }
        finish(call);
    }

    /** Prepares to let go of the shards. */
    void depart(Call call) {
        long bytes = parcels.stream().mapToLong(MigratedKey::bytes).sum();
        if (!allowance.reserve(bytes)) {
            throw new CommandException("OOM not enough memory to send these keys");
        }
        reservedBytes = bytes;
        for (MigratedKey migratedKey : options.copy() ? List.<MigratedKey>of() : parcels) {
            WatchedKeys watch = new WatchedKeys();
            call.db().watch(migratedKey.key, watch);
            watches.put(migratedKey.key, watch);
            ours.add(new Departure(call.db().index(), Bytes.of(migratedKey.key.toArray())));
        }
        departures.addAll(ours);
    }

    @Override
    public void run() {
        error = target.send(parcels, Long.MAX_VALUE);
    }

    /** Deletes what has moved, and replies. */
    void finish(Call call) {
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
            ours.forEach(departures::remove);
        } finally {
            work.end();
        }
    }

    private void deleteWhatArrived(Call call) {
        List<MigratedKey> current = new ArrayList<>();
        List<MigratedKey> again = new ArrayList<>();
        for (MigratedKey migratedKey : parcels.stream().filter(MigratedKey::hasArrived).toList()) {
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
        current.forEach(migratedKey -> call.deleteAndLog(migratedKey.key));
    }
}
