package dev.olivine.server.transfer;

import dev.olivine.protocol.Allowance;
import dev.olivine.server.command.Call;
import dev.olivine.server.command.CommandException;
import dev.olivine.server.command.Interlude;
import dev.olivine.server.engine.Engine;
import dev.olivine.server.engine.Work;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.Watch;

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
final class Migration implements Interlude {
    /**
     * A key that is being moved. Two moves of one key would take each other's deletion for a
     * client's.
     */
    record Departure(int database, Bytes key) {}

    static final long LOCKED_MILLIS = 1000;

    private final Engine engine;
    private final MigrateOptions options;
    private final Target target;
    private final Set<Departure> departures;
    private final Allowance allowance;
    private final List<Parcel> parcels;
    private final List<Departure> ours = new ArrayList<>();
    private final Map<Key, Watch> watches = new HashMap<>();
    private long reservedBytes;
    private @Nullable String error;

    /** Takes the departures of the whole server. */
    Migration(
            Engine engine,
            MigrateOptions options,
            Target target,
            Set<Departure> departures,
            Allowance allowance,
            List<Parcel> parcels) {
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
        long bytes = parcels.stream().mapToLong(Parcel::bytes).sum();
        if (!allowance.reserve(bytes)) {
            throw new CommandException("OOM not enough memory to send these keys");
        }
        reservedBytes = bytes;
        for (Parcel parcel : options.copy() ? List.<Parcel>of() : parcels) {
            Watch watch = new Watch();
            call.db().watch(parcel.key, watch);
            watches.put(parcel.key, watch);
            ours.add(new Departure(call.db().index(), Bytes.of(parcel.key.toArray())));
        }
        departures.addAll(ours);
    }

    @Override
    public void run() {
        error = target.send(parcels, Long.MAX_VALUE);
    }

    /** Deletes what has moved, and replies. */
    void finish(Call call) {
        long edits = call.unit().edits();
        if (!options.copy()) {
            deleteWhatArrived(call);
        }
        if (error == null) {
            call.reply().ok();
        } else if (call.unit().edits() == edits) {
            throw new CommandException(error);
        } else {
            call.reply().error(error);
        }
    }

    @Override
    public void close() {
        target.close();
        allowance.release(reservedBytes);
        Work work = new Work(engine);
        work.begin(watches.values().stream().mapToLong(Watch::shardSet).reduce(0, (a, b) -> a | b));
        try {
            watches.values().forEach(work.unit()::unwatch);
            ours.forEach(departures::remove);
        } finally {
            work.end();
        }
    }

    private void deleteWhatArrived(Call call) {
        List<Parcel> current = new ArrayList<>();
        List<Parcel> again = new ArrayList<>();
        for (Parcel parcel : parcels.stream().filter(Parcel::hasArrived).toList()) {
            Watch watch = watches.get(parcel.key);
            if (watch != null && call.unit().isTripped(watch)) {
                again.add(Parcel.of(call, parcel.key, call.db().find(parcel.key), true));
            } else {
                current.add(parcel);
            }
        }
        if (!again.isEmpty()) {
            String failure = target.send(again, LOCKED_MILLIS);
            error = error == null ? failure : error;
            again.stream().filter(Parcel::hasArrived).forEach(current::add);
        }
        current.forEach(parcel -> call.deleteAndLog(parcel.key));
    }
}
