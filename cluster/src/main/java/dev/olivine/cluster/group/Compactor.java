package dev.olivine.cluster.group;

import dev.olivine.cluster.bus.NodeThreads;
import dev.olivine.cluster.plan.ClusterPlan;
import dev.olivine.cluster.raft.ClusterTimeouts;
import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
import dev.olivine.storage.keyspace.Keyspace;

import org.apache.ratis.util.function.CheckedFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;

/**
 * Writes the groups' snapshots: when a log has grown, when a {@code save} rule is due, and for SAVE
 * and BGREWRITEAOF. One thread does it all, because a keyspace allows one snapshot at a time. The
 * {@link GroupLoader} shares that thread, since it writes snapshots too.
 */
public final class Compactor implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Compactor.class);
    private static final Duration PAUSE_AFTER_FAILURE = Duration.ofSeconds(10);

    private static final Duration SCHEDULE_PERIOD = Duration.ofSeconds(1);

    /** The collaborators that can only be made once the server exists. */
    private record Parts(GroupSaver saver, SaveSchedule schedule) {}

    private final SlotGroups groups;
    private final Settings settings;
    private final InstantSource clock;
    private final ScheduledExecutorService thread =
            Executors.newSingleThreadScheduledExecutor(NodeThreads.named("compactor"));
    private final AtomicReference<@Nullable CompletableFuture<Boolean>> requested =
            new AtomicReference<>();
    private volatile @Nullable Parts parts;
    private volatile long savedAtMillis;
    private final AtomicBoolean rewriteRequested = new AtomicBoolean();
    private final AtomicLong snapshots = new AtomicLong();
    private final AtomicInteger saves = new AtomicInteger();
    private volatile boolean running;
    private volatile boolean failed;

    /** Only a later rewrite clears this, because a plain save does not delete the old log. */
    private volatile boolean rewriteFailed;

    private long retryAtNanos = System.nanoTime();

    public Compactor(SlotGroups groups, Settings settings, InstantSource clock) {
        this.groups = groups;
        this.settings = settings;
        this.clock = clock;
        this.savedAtMillis = clock.millis();
    }

    /** Starts the periodic tasks. The groups must be open. */
    public void start(GroupSaver saver, GroupLoader loader, Keyspace keyspace) {
        SaveSchedule schedule = new SaveSchedule(settings, clock, keyspace);
        parts = new Parts(saver, schedule);
        every(ClusterTimeouts.TICK, loader::loadThoseDue);
        every(ClusterTimeouts.TICK, this::compactThoseDue);
        every(
                SCHEDULE_PERIOD,
                () -> {
                    if (System.nanoTime() - retryAtNanos >= 0 && schedule.isDue(savedAtMillis)) {
                        var _ = saveAll();
                    }
                });
    }

    /** Saves every group, and also deletes every older file that holds their data. */
    public void rewriteAll() {
        rewriteRequested.set(true);
        var _ = saveAll();
    }

    /**
     * Saves every group as of some moment after this call. The result says whether all were saved.
     */
    public CompletableFuture<Boolean> saveAll() {
        CompletableFuture<Boolean> mine = new CompletableFuture<>();
        CompletableFuture<Boolean> waiting = requested.compareAndExchange(null, mine);
        if (waiting != null) {
            return waiting;
        }
        saves.incrementAndGet();
        thread.execute(
                () -> {
                    requested.set(null);
                    boolean all = false;
                    try {
                        Parts known = Objects.requireNonNull(parts);
                        all = known.schedule().record(() -> saveEach(known.saver()));
                    } finally {
                        saves.decrementAndGet();
                        mine.complete(all);
                    }
                });
        return mine;
    }

    /** Returns when {@link #saveAll} last succeeded, or else when the node started. */
    public long savedAtMillis() {
        return savedAtMillis;
    }

    /** Returns the fields of INFO persistence. */
    public Map<String, Object> info() {
        Map<String, Object> fields = new LinkedHashMap<>();
        long base = groups.all().stream().mapToLong(SlotGroup::snapshotBytes).sum();
        fields.put("loading", 0);
        fields.put("rdb_bgsave_in_progress", saves.get() > 0 ? 1 : 0);
        fields.put("rdb_last_save_time", savedAtMillis / 1000);
        fields.put("rdb_last_bgsave_status", failed ? "err" : "ok");
        fields.put("aof_enabled", 1);
        fields.put("aof_rewrite_in_progress", running || saves.get() > 0 ? 1 : 0);
        fields.put("aof_last_bgrewrite_status", failed || rewriteFailed ? "err" : "ok");
        fields.put("aof_rewrites", snapshots.get());
        fields.put(
                "aof_current_size",
                base + groups.all().stream().mapToLong(SlotGroup::logBytes).sum());
        fields.put("aof_base_size", base);
        return fields;
    }

    /** Stops without waiting. The next start deletes any unfinished snapshot. */
    @Override
    public void close() {
        thread.shutdown();
    }

    private void every(Duration period, Runnable task) {
        long millis = period.toMillis();
        var _ = thread.scheduleWithFixedDelay(task, millis, millis, TimeUnit.MILLISECONDS);
    }

    private boolean saveEach(GroupSaver saver) {
        boolean rewrite = rewriteRequested.getAndSet(false);
        boolean all = true;
        for (SlotGroup group : groups.all()) {
            all &= attempt(group, _ -> saver.save(group, rewrite));
        }
        failed = !all;
        if (rewrite) {
            rewriteFailed = !all;
        }
        if (all) {
            savedAtMillis = clock.millis();
        } else {
            LOG.warn("Not every group was saved. Try again when the cluster is whole");
            retryAtNanos = System.nanoTime() + PAUSE_AFTER_FAILURE.toNanos();
        }
        return all;
    }

    private void compactThoseDue() {
        int percentage = settings.get(SettingCatalog.PERSISTENCE.autoAofRewritePercentage);
        for (SlotGroup group : groups.all()) {
            double due =
                    Math.max(
                            (double) settings.get(SettingCatalog.PERSISTENCE.autoAofRewriteMinSize),
                            group.snapshotBytes() * (percentage / 100.0));
            if (percentage > 0 && group.logBytes() > due && System.nanoTime() - retryAtNanos >= 0) {
                var _ = attempt(group, SlotGroup::compact);
            }
        }
    }

    private boolean attempt(
            SlotGroup group, CheckedFunction<SlotGroup, Boolean, IOException> write) {
        running = true;
        try {
            boolean done = write.apply(group);
            snapshots.addAndGet(done ? 1 : 0);
            failed = false;
            return done;
        } catch (IOException | RuntimeException e) {
            if (thread.isShutdown()) {
                return false; // The node is stopping, and has closed the group.
            }
            failed = true;
            LOG.error(
                    "Cannot write the snapshot of {}: {}",
                    ClusterPlan.nameOf(group.replica().group()),
                    e.toString());
            retryAtNanos = System.nanoTime() + PAUSE_AFTER_FAILURE.toNanos();
            return false;
        } finally {
            running = false;
        }
    }
}
