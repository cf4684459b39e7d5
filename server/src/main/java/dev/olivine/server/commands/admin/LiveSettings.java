package dev.olivine.server.commands.admin;

import dev.olivine.persistence.Persistence;
import dev.olivine.persistence.aof.FsyncPolicy;
import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.disk.NoDisk;
import dev.olivine.persistence.lifecycle.PersistencePolicy;
import dev.olivine.persistence.loading.LogSetting;
import dev.olivine.persistence.loading.StartOptions;
import dev.olivine.server.config.Setting;
import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
import dev.olivine.server.config.SettingsListener;
import dev.olivine.server.config.value.CronSchedule;
import dev.olivine.server.config.value.SavePoint;
import dev.olivine.server.config.value.SettingsException;
import dev.olivine.server.engine.memory.HeapPlan;
import dev.olivine.storage.AccessTracking;
import dev.olivine.storage.CompactLimits;
import dev.olivine.storage.CompactLimits.Limit;
import dev.olivine.storage.keyspace.Keyspace;

import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Applies CONFIG SET to a running server, so that either all of its changes take effect or none do.
 *
 * <p>A change has two phases. First every {@link SettingsListener} prepares, and any may refuse.
 * Then the prepared actions run and the new values are published. This object's monitor is held
 * throughout.
 *
 * <p>Changing {@code appendonly} also locks every shard. The lock order is {@link #logSwitchLock},
 * then the shards, then this object's monitor.
 */
public final class LiveSettings {
    private final Settings settings;
    private final Persistence persistence;
    private final Keyspace keyspace;
    private final HeapPlan heap;
    private final List<SettingsListener> listeners = new ArrayList<>();

    /**
     * Serializes changes of {@code appendonly}. Using this object's monitor would deadlock with a
     * CONFIG SET inside EXEC, which takes the monitor while it holds shard locks.
     */
    private final Object logSwitchLock = new Object();

    public LiveSettings(
            Settings settings, Persistence persistence, Keyspace keyspace, HeapPlan heap) {
        this.keyspace = keyspace;
        this.settings = settings;
        this.persistence = persistence;
        this.heap = heap;
        tuneKeyspace();
    }

    /**
     * Adds a listener. Call it only before the server starts, because the list is not synchronized.
     */
    public void add(SettingsListener listener) {
        listeners.add(listener);
    }

    public static PersistencePolicy persistencePolicy(Settings settings) {
        return new PersistencePolicy(
                FsyncPolicy.valueOf(settings.get(SettingCatalog.PERSISTENCE.appendFsync).name()),
                settings.get(SettingCatalog.PERSISTENCE.autoAofRewritePercentage),
                settings.get(SettingCatalog.PERSISTENCE.autoAofRewriteMinSize),
                CronSchedule.of(settings.get(SettingCatalog.PERSISTENCE.aofRewriteCron)),
                settings.get(SettingCatalog.PERSISTENCE.aofFlushUndoTime),
                saveRules(settings),
                settings.isExplicit(SettingCatalog.PERSISTENCE.save),
                settings.get(SettingCatalog.PERSISTENCE.stopWritesOnBgsaveError));
    }

    private static List<PersistencePolicy.SaveRule> saveRules(Settings settings) {
        List<PersistencePolicy.SaveRule> rules = new ArrayList<>();
        if (!settings.get(SettingCatalog.CLUSTER.enabled)) {
            for (SavePoint point : settings.saveRulesWithoutLog()) {
                rules.add(new PersistencePolicy.SaveRule(point.seconds(), point.changes()));
            }
        }
        return List.copyOf(rules);
    }

    public static StartOptions startOptions(Settings settings) {
        LogSetting log;
        if (settings.get(SettingCatalog.CLUSTER.enabled)) {
            log = LogSetting.OFF; // The Raft logs replace the append-only file.
        } else if (settings.get(SettingCatalog.PERSISTENCE.appendOnly)) {
            log = LogSetting.ON;
        } else {
            log =
                    settings.isExplicit(SettingCatalog.PERSISTENCE.appendOnly)
                            ? LogSetting.OFF
                            : LogSetting.ON_IF_PRESENT;
        }
        return new StartOptions(log, settings.get(SettingCatalog.PERSISTENCE.aofLoadTruncated));
    }

    /** Records a setting that another command, such as REPLICAOF, has already put into effect. */
    public synchronized <T> void record(Setting<T> setting, T value) {
        settings.put(setting, value);
    }

    /** Returns a setting whose value requires a data directory, or null if there is none. */
    public static @Nullable Setting<?> needingDirectory(Settings settings) {
        if (settings.get(SettingCatalog.PERSISTENCE.appendOnly)) {
            return SettingCatalog.PERSISTENCE.appendOnly;
        } else if (!settings.get(SettingCatalog.PERSISTENCE.save).isEmpty()) {
            return SettingCatalog.PERSISTENCE.save;
        }
        return settings.get(SettingCatalog.PERSISTENCE.aofRewriteCron).isEmpty()
                ? null
                : SettingCatalog.PERSISTENCE.aofRewriteCron;
    }

    /**
     * Validates and applies changes.
     *
     * @param mayWait whether the caller has no shard locked
     */
    void change(List<Map.Entry<String, String>> changes, boolean mayWait) throws SettingsException {
        List<Setting<?>> named = Settings.namedIn(changes);
        if (!named.contains(SettingCatalog.PERSISTENCE.appendOnly)
                || settings.get(SettingCatalog.CLUSTER.enabled)) {
            adopt(changes, named);
            return;
        }
        Settings wanted = validated(changes);
        if (!mayWait) {
            throw Settings.refusal(
                    SettingCatalog.PERSISTENCE.appendOnly,
                    "it cannot be changed inside a transaction");
        }
        synchronized (logSwitchLock) {
            var _ = prepare(wanted, named); // Any refusal must precede the switch.
            switchLog(wanted.get(SettingCatalog.PERSISTENCE.appendOnly));
            adopt(changes, named);
        }
    }

    /** Returns the settings as they would be after some changes, if this server can have those. */
    private Settings validated(List<Map.Entry<String, String>> changes) throws SettingsException {
        Settings wanted = settings.with(changes);
        // A cluster node persists through its Raft logs, which are always on.
        boolean inCluster = settings.get(SettingCatalog.CLUSTER.enabled);
        Setting<?> unmet =
                persistence.hasDirectory() || inCluster ? null : needingDirectory(wanted);
        if (unmet != null) {
            throw Settings.refusal(unmet, NoDisk.REASON);
        }
        long maxmemory = wanted.get(SettingCatalog.MAXMEMORY);
        if (maxmemory > heap.dataBytes() && maxmemory != settings.get(SettingCatalog.MAXMEMORY)) {
            throw Settings.refusal(
                    SettingCatalog.MAXMEMORY,
                    "this server's heap holds at most "
                            + heap.dataBytes()
                            + " bytes; more needs a larger machine, container or -Xmx");
        }
        return wanted;
    }

    private void switchLog(boolean on) throws SettingsException {
        try {
            persistence.switchLog(on);
        } catch (IOException e) {
            throw Settings.refusal(
                    SettingCatalog.PERSISTENCE.appendOnly, DataException.describe(e));
        }
    }

    private synchronized void adopt(List<Map.Entry<String, String>> changes, List<Setting<?>> named)
            throws SettingsException {
        Settings wanted = validated(changes);
        prepare(wanted, named).forEach(Runnable::run);
        settings.adopt(wanted);
        persistence.use(persistencePolicy(settings));
        tuneKeyspace();
    }

    private List<Runnable> prepare(Settings wanted, List<Setting<?>> named)
            throws SettingsException {
        List<Runnable> actions = new ArrayList<>(listeners.size());
        for (SettingsListener listener : listeners) {
            actions.add(listener.prepare(wanted, named));
        }
        return actions;
    }

    private void tuneKeyspace() {
        int list = settings.get(SettingCatalog.ENCODING.listMaxListpackSize);
        Limit defaultList = CompactLimits.DEFAULT.list();
        keyspace.configure(
                new CompactLimits(
                        limit(
                                SettingCatalog.ENCODING.hashMaxListpackEntries,
                                SettingCatalog.ENCODING.hashMaxListpackValue),
                        limit(
                                SettingCatalog.ENCODING.setMaxListpackEntries,
                                SettingCatalog.ENCODING.setMaxListpackValue),
                        settings.get(SettingCatalog.ENCODING.setMaxIntsetEntries),
                        limit(
                                SettingCatalog.ENCODING.zsetMaxListpackEntries,
                                SettingCatalog.ENCODING.zsetMaxListpackValue),
                        list >= 0
                                ? new Limit(list, defaultList.bytes())
                                : new Limit(defaultList.elements(), 2048L << -Math.max(list, -5)),
                        limit(
                                SettingCatalog.ENCODING.streamNodeMaxEntries,
                                SettingCatalog.ENCODING.streamNodeMaxBytes)),
                new AccessTracking(
                        settings.get(SettingCatalog.MAXMEMORY_POLICY).trackedAccess(),
                        settings.get(SettingCatalog.LFU_LOG_FACTOR),
                        settings.get(SettingCatalog.LFU_DECAY_TIME)));
    }

    private Limit limit(Setting<Long> elements, Setting<Long> bytes) {
        return new Limit(settings.get(elements), settings.get(bytes));
    }
}
