package dev.olivine.cluster.group;

import dev.olivine.server.settings.Catalog;
import dev.olivine.server.settings.Settings;
import dev.olivine.storage.Keyspace;
import dev.olivine.storage.Unit;
import dev.olivine.storage.ValueSupplier;

import java.time.InstantSource;
import java.util.function.BooleanSupplier;

/**
 * Follows the {@code save} rules that a user has given, so that a job which copies the snapshots
 * finds them fresh. It runs on the {@link Compactor}'s thread.
 */
public final class SaveSchedule {
    private final Settings settings;
    private final InstantSource clock;
    private final Unit unit;
    private long changesAtSave;

    public SaveSchedule(Settings settings, InstantSource clock, Keyspace keyspace) {
        this.settings = settings;
        this.clock = clock;
        this.unit = Unit.ignoringExpiry(keyspace, ValueSupplier.NONE);
    }

    /** Returns whether a rule asks for a save, given when the last one ended. */
    boolean isDue(long savedAtMillis) {
        long seconds = (clock.millis() - savedAtMillis) / 1000;
        return settings.isGiven(Catalog.SAVE)
                && settings.get(Catalog.SAVE).stream()
                        .anyMatch(
                                rule ->
                                        seconds >= rule.seconds()
                                                && changes() - changesAtSave >= rule.changes());
    }

    /** Runs a save. If it succeeds, the changes before it no longer count. */
    boolean record(BooleanSupplier save) {
        long changes = changes();
        boolean saved = save.getAsBoolean();
        changesAtSave = saved ? changes : changesAtSave;
        return saved;
    }

    private long changes() {
        unit.lock(Keyspace.ALL_SHARDS);
        try {
            return unit.totals().changes();
        } finally {
            unit.unlock();
        }
    }
}
