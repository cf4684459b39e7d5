package dev.olivine.cluster.group;

import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
import dev.olivine.storage.ValueSupplier;
import dev.olivine.storage.keyspace.Keyspace;
import dev.olivine.storage.keyspace.KeyspaceTotals;
import dev.olivine.storage.keyspace.LockedKeyspace;

import java.time.InstantSource;
import java.util.function.BooleanSupplier;

/**
 * Follows the {@code save} rules that a user has given, so that a job which copies the snapshots
 * finds them fresh. It runs on the {@link Compactor}'s thread.
 */
public final class SaveSchedule {
    private final Settings settings;
    private final InstantSource clock;
    private final LockedKeyspace locked;
    private long changesAtSave;

    public SaveSchedule(Settings settings, InstantSource clock, Keyspace keyspace) {
        this.settings = settings;
        this.clock = clock;
        this.locked = LockedKeyspace.ignoringExpiry(keyspace, ValueSupplier.NONE);
    }

    /** Returns whether a rule asks for a save, given when the last one ended. */
    boolean isDue(long savedAtMillis) {
        long seconds = (clock.millis() - savedAtMillis) / 1000;
        return settings.isExplicit(SettingCatalog.PERSISTENCE.save)
                && settings.get(SettingCatalog.PERSISTENCE.save).stream()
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
        locked.lock(Keyspace.ALL_SHARDS);
        try {
            return KeyspaceTotals.of(locked).changes();
        } finally {
            locked.unlock();
        }
    }
}
