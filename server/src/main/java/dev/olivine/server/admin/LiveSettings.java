package dev.olivine.server.admin;

import dev.olivine.persistence.LogSetting;
import dev.olivine.persistence.Persistence;
import dev.olivine.persistence.Policy;
import dev.olivine.persistence.StartOptions;
import dev.olivine.persistence.aof.FsyncPolicy;
import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.disk.NoDisk;
import dev.olivine.server.memory.HeapPlan;
import dev.olivine.server.settings.Catalog;
import dev.olivine.server.settings.CronSchedule;
import dev.olivine.server.settings.Follower;
import dev.olivine.server.settings.Setting;
import dev.olivine.server.settings.Settings;
import dev.olivine.server.settings.SettingsException;
import dev.olivine.storage.Keyspace;
import dev.olivine.storage.Packing;
import dev.olivine.storage.Packing.Limit;
import dev.olivine.storage.Usage;

import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Changes the settings of a running server, all of one CONFIG SET or none. */
public final class LiveSettings {
    private final Settings settings;
    private final Persistence persistence;
    private final Keyspace keyspace;
    private final HeapPlan heap;
    private final List<Follower> followers = new ArrayList<>();

    /**
     * Held while the log is switched, which locks every shard. So it is not this object's monitor,
     * which a CONFIG SET inside EXEC takes with shards locked.
     */
    private final Object switching = new Object();

    public LiveSettings(
            Settings settings, Persistence persistence, Keyspace keyspace, HeapPlan heap) {
        this.keyspace = keyspace;
        this.settings = settings;
        this.persistence = persistence;
        this.heap = heap;
        tuneKeyspace();
    }

    /** Only before the server starts. */
    public void add(Follower follower) {
        followers.add(follower);
    }

    public static Policy persistencePolicy(Settings settings) {
        return new Policy(
                FsyncPolicy.valueOf(settings.get(Catalog.APPENDFSYNC).name()),
                settings.get(Catalog.AUTO_AOF_REWRITE_PERCENTAGE),
                settings.get(Catalog.AUTO_AOF_REWRITE_MIN_SIZE),
                CronSchedule.of(settings.get(Catalog.AOF_REWRITE_CRON)),
                settings.get(Catalog.AOF_FLUSH_UNDO_TIME),
                settings.saveRulesWithoutLog().stream()
                        .filter(_ -> !settings.get(Catalog.CLUSTER.enabled))
                        .map(point -> new Policy.SaveRule(point.seconds(), point.changes()))
                        .toList(),
                settings.isGiven(Catalog.SAVE),
                settings.get(Catalog.STOP_WRITES_ON_BGSAVE_ERROR));
    }

    public static StartOptions startOptions(Settings settings) {
        LogSetting log;
        if (settings.get(Catalog.CLUSTER.enabled)) {
            log = LogSetting.OFF; // Raft's logs take its place.
        } else if (settings.get(Catalog.APPENDONLY)) {
            log = LogSetting.ON;
        } else {
            log = settings.isGiven(Catalog.APPENDONLY) ? LogSetting.OFF : LogSetting.ON_IF_PRESENT;
        }
        return new StartOptions(log, settings.get(Catalog.AOF_LOAD_TRUNCATED));
    }

    /** Changes a setting that a command of its own has acted on. */
    public synchronized <T> void record(Setting<T> setting, T value) {
        settings.put(setting, value);
    }

    /** A setting whose value asks for a data directory, or null if none does. */
    public static @Nullable Setting<?> needingDirectory(Settings settings) {
        if (settings.get(Catalog.APPENDONLY)) {
            return Catalog.APPENDONLY;
        } else if (!settings.get(Catalog.SAVE).isEmpty()) {
            return Catalog.SAVE;
        }
        return settings.get(Catalog.AOF_REWRITE_CRON).isEmpty() ? null : Catalog.AOF_REWRITE_CRON;
    }

    /**
     * Validates and applies changes.
     *
     * @param mayWait whether the caller has no shard locked
     */
    void change(List<Map.Entry<String, String>> changes, boolean mayWait) throws SettingsException {
        Settings wanted = settings.with(changes);
        // A cluster's node has Raft's logs in place of persistence, and they are always on.
        boolean inCluster = settings.get(Catalog.CLUSTER.enabled);
        Setting<?> unmet =
                persistence.hasDirectory() || inCluster ? null : needingDirectory(wanted);
        if (unmet != null) {
            throw Settings.refusal(unmet, NoDisk.REASON);
        }
        long maxmemory = wanted.get(Catalog.MAXMEMORY);
        if (maxmemory > heap.dataBytes() && maxmemory != settings.get(Catalog.MAXMEMORY)) {
            throw Settings.refusal(
                    Catalog.MAXMEMORY,
                    "this Java heap holds at most "
                            + heap.dataBytes()
                            + " bytes; restart with the new value");
        }
        if (inCluster
                || changes.stream()
                        .noneMatch(
                                change ->
                                        Catalog.APPENDONLY
                                                .name()
                                                .equalsIgnoreCase(change.getKey()))) {
            adopt(changes);
        } else if (!mayWait) {
            throw Settings.refusal(Catalog.APPENDONLY, "it cannot be changed inside a transaction");
        } else {
            synchronized (switching) {
                var _ = prepare(wanted, changes); // A refusal must come before the switch.
                switchLog(wanted.get(Catalog.APPENDONLY));
                adopt(changes);
            }
        }
    }

    private void switchLog(boolean on) throws SettingsException {
        try {
            persistence.switchLog(on);
        } catch (IOException e) {
            throw Settings.refusal(Catalog.APPENDONLY, DataException.describe(e));
        }
    }

    private synchronized void adopt(List<Map.Entry<String, String>> changes)
            throws SettingsException {
        Settings wanted = settings.with(changes);
        prepare(wanted, changes).forEach(Runnable::run);
        settings.adopt(wanted);
        persistence.use(persistencePolicy(settings));
        tuneKeyspace();
    }

    private List<Runnable> prepare(Settings wanted, List<Map.Entry<String, String>> changes)
            throws SettingsException {
        List<Runnable> actions = new ArrayList<>();
        for (Follower follower : followers) {
            actions.add(follower.prepare(wanted, Settings.namedIn(changes)));
        }
        return actions;
    }

    private void tuneKeyspace() {
        int list = settings.get(Catalog.LIST_MAX_LISTPACK_SIZE);
        Limit usualList = Packing.DEFAULT.list();
        keyspace.use(
                new Packing(
                        limit(Catalog.HASH_MAX_LISTPACK_ENTRIES, Catalog.HASH_MAX_LISTPACK_VALUE),
                        limit(Catalog.SET_MAX_LISTPACK_ENTRIES, Catalog.SET_MAX_LISTPACK_VALUE),
                        settings.get(Catalog.SET_MAX_INTSET_ENTRIES),
                        limit(Catalog.ZSET_MAX_LISTPACK_ENTRIES, Catalog.ZSET_MAX_LISTPACK_VALUE),
                        list >= 0
                                ? new Limit(list, usualList.bytes())
                                : new Limit(usualList.elements(), 2048L << -Math.max(list, -5)),
                        limit(Catalog.STREAM_NODE_MAX_ENTRIES, Catalog.STREAM_NODE_MAX_BYTES)),
                new Usage(
                        settings.get(Catalog.MAXMEMORY_POLICY).tracksFrequency(),
                        settings.get(Catalog.LFU_LOG_FACTOR),
                        settings.get(Catalog.LFU_DECAY_TIME)));
    }

    private Limit limit(Setting<Long> elements, Setting<Long> bytes) {
        return new Limit(settings.get(elements), settings.get(bytes));
    }
}
