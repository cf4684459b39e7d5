package dev.olivine.persistence;

import dev.olivine.persistence.aof.AppendOnlyLog;
import dev.olivine.persistence.aof.IncrementFile;
import dev.olivine.persistence.aof.LogFiles;
import dev.olivine.persistence.aof.LogQueue;
import dev.olivine.persistence.aof.LogWriter;
import dev.olivine.persistence.aof.SnapshotSource.Step;
import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.disk.DirectoryLayout;
import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.disk.NoDisk;
import dev.olivine.persistence.lifecycle.BackgroundJob;
import dev.olivine.persistence.lifecycle.DataDirectory;
import dev.olivine.persistence.lifecycle.PersistenceExecutor;
import dev.olivine.persistence.lifecycle.PersistencePolicy;
import dev.olivine.persistence.lifecycle.RewriteScheduler;
import dev.olivine.persistence.lifecycle.SaveScheduler;
import dev.olivine.persistence.lifecycle.ScheduleTimer;
import dev.olivine.persistence.lifecycle.Snapshotter;
import dev.olivine.persistence.loading.KeyspaceLoader;
import dev.olivine.persistence.loading.LogSetting;
import dev.olivine.persistence.loading.PersistenceHost;
import dev.olivine.persistence.loading.StartOptions;
import dev.olivine.persistence.log.EffectLog;
import dev.olivine.persistence.log.StoredValues;
import dev.olivine.persistence.sync.FullSyncInstaller;
import dev.olivine.persistence.sync.SnapshotTransfers;
import dev.olivine.persistence.values.ValueFiles;
import dev.olivine.persistence.values.ValueReaders;
import dev.olivine.storage.keyspace.Keyspace;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.InstantSource;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.random.RandomGenerator;

/**
 * Keeps a keyspace on disk.
 *
 * <p>Everything that changes the directory, other than appending, runs on one thread, the {@link
 * PersistenceExecutor}: loading, saving, rewriting, switching the log and repairing it. So none of
 * them can overlap, and no caller's thread touches a file. The methods that throw {@code
 * IOException} wait for that thread, and must be called with no shard locked.
 */
public final class Persistence {
    private static final Logger LOG = LoggerFactory.getLogger(Persistence.class);
    private static final int TICKS_BETWEEN_HEALS = 10;

    /** The log's part of INFO. */
    public record LogStatus(boolean enabled, boolean failed, long size, long baseSize) {}

    private final Disk disk;
    private final Keyspace keyspace;
    private final InstantSource clock;
    private final PersistenceHost host;
    private final LogQueue queue;
    private final ValueFiles valueFiles;
    private final ValueReaders valueReaders;
    private final Snapshotter snapshotter;
    private final DataDirectory directory;
    private final PersistenceExecutor executor;
    private final SaveScheduler saves;
    private final RewriteScheduler rewrites;
    private final SnapshotTransfers transfers;
    private volatile PersistencePolicy policy;

    private long failedTicks;

    public Persistence(
            Keyspace keyspace,
            Disk disk,
            DirectoryLayout layout,
            PersistencePolicy policy,
            InstantSource clock,
            RandomGenerator salts,
            PersistenceHost host) {
        this.disk = disk;
        this.keyspace = keyspace;
        this.policy = policy;
        this.clock = clock;
        this.host = host;
        this.executor = new PersistenceExecutor(host);

        this.queue = LogQueue.of(keyspace);
        this.valueFiles = new ValueFiles(disk, keyspace.valuesOnDisk());
        this.valueReaders = new ValueReaders(valueFiles, host.threads("reader"));
        this.snapshotter = new Snapshotter(disk, valueFiles, keyspace, queue, clock);
        this.directory =
                new DataDirectory(
                        disk,
                        layout,
                        new LogFiles(
                                disk, valueFiles, layout.logDirectory(), layout.logPrefix(), salts),
                        snapshotter,
                        this::startWriter,
                        clock,
                        host.maxLoadBytes() / 2);
        this.saves =
                new SaveScheduler(
                        new BackgroundJob("Saving " + layout.dumpName(), clock),
                        directory,
                        snapshotter,
                        queue,
                        () -> this.policy,
                        clock);
        this.rewrites =
                new RewriteScheduler(
                        new BackgroundJob("Rewriting the append-only file", clock),
                        new ScheduleTimer(clock),
                        directory,
                        snapshotter,
                        keyspace.valuesOnDisk(),
                        host.maxLoadBytes());
        this.transfers =
                new SnapshotTransfers(
                        disk,
                        layout,
                        keyspace,
                        step -> executor.call(afterRewind(step)),
                        new FullSyncInstaller(
                                disk,
                                layout,
                                directory,
                                snapshotter,
                                saves,
                                rewrites,
                                this::newLoader,
                                host));
        rewrites.timer.follow(policy.rewriteSchedule());
    }

    /** Loads the directory. If this throws, everything is closed again. */
    public void open(StartOptions options) throws IOException {
        boolean savesDumps = !policy.saveRules().isEmpty();
        if (!hasDirectory() && options.log() != LogSetting.ON && !savesDumps) {
            saves.noteLoaded(false);
            return;
        }
        try {
            executor.call(
                    () -> saves.noteLoaded(directory.open(this::newLoader, options, savesDumps)));
        } catch (IOException e) {
            try {
                executor.finish(() -> {}, this::closeFiles);
            } catch (IOException alsoFailed) {
                e.addSuppressed(alsoFailed);
            }
            throw e;
        }
        executor.repeat(afterRewind(this::tick));
    }

    /** Loads the directory as {@link #open} would, but changes nothing, and closes again. */
    public void rehearse(StartOptions options) throws IOException {
        executor.finish(() -> directory.rehearse(this::newLoader, options), this::closeFiles);
    }

    /** False on a {@link NoDisk}, where whatever needs a file fails. */
    public boolean hasDirectory() {
        return !(disk instanceof NoDisk);
    }

    public EffectLog log() {
        return queue;
    }

    public SnapshotTransfers transfers() {
        return transfers;
    }

    public StoredValues values() {
        return valueReaders;
    }

    public void use(PersistencePolicy policy) {
        this.policy = policy;
        rewrites.timer.follow(policy.rewriteSchedule());
        saves.updateRefusal();
    }

    /** Switches the log on or off, and returns when the directory is whole that way. */
    public void switchLog(boolean on) throws IOException {
        executor.call(afterRewind(() -> directory.switchLog(on)));
        saves.updateRefusal();
    }

    /** Saves a snapshot. Returns false if a save is in progress already. */
    public boolean save() throws IOException {
        boolean claimed = saves.job.request();
        if (claimed) {
            executor.call(afterRewind(() -> saves.run(() -> {})));
        }
        return claimed;
    }

    /**
     * Starts a save. Returns false if one is in progress already.
     *
     * @param awaitCut whether to return only once the snapshot's instant has passed
     */
    public boolean startSave(boolean awaitCut) {
        boolean claimed = saves.job.request();
        if (claimed) {
            CompletableFuture<Boolean> cut = new CompletableFuture<>();
            CompletableFuture<?> done =
                    executor.start(afterRewind(() -> saves.run(() -> cut.complete(true))));
            if (awaitCut) {
                CompletableFuture.anyOf(cut, done.exceptionally(_ -> null)).join();
            }
        }
        return claimed;
    }

    /** Starts a rewrite. Returns false if one is in progress already. */
    public boolean startRewrite() {
        boolean claimed = rewrites.job.request();
        if (claimed) {
            executor.post(afterRewind(rewrites::run));
        }
        return claimed;
    }

    /**
     * Waits for a rewrite that begins after this call, behind any that is running. Returns false if
     * the log is off.
     */
    public boolean rewrite() throws IOException {
        AtomicBoolean logIsOn = new AtomicBoolean();
        executor.call(
                afterRewind(
                        () -> {
                            if (directory.log() != null) {
                                logIsOn.set(true);
                                rewrites.run();
                            }
                        }));
        return logIsOn.get();
    }

    /**
     * Waits until every write that was acknowledged before this call is on the disk. It does not
     * need the keeper, so a rewrite is not in its way. Returns false if the log is off.
     */
    public boolean sync() throws IOException {
        return PersistenceExecutor.await(requestSync());
    }

    /** As {@link #sync}, without the wait. It covers every unit that has ended. */
    public CompletableFuture<Boolean> requestSync() {
        AppendOnlyLog log = directory.log();
        return log == null ? CompletableFuture.completedFuture(false) : log.requestSync();
    }

    /** Whether the log is on, and a power cut would leave it with all up to a position. */
    public boolean isSynced(long position) {
        AppendOnlyLog log = directory.log();
        return log != null && position <= log.syncedPosition();
    }

    /** Everything was deleted, so a save schedule should not wait to replace the old dump. */
    public void noteFlushAll() {
        saves.noteFlushAll();
    }

    public BackgroundJob saving() {
        return saves.job;
    }

    public BackgroundJob rewriting() {
        return rewrites.job;
    }

    /** When the last save succeeded, or else when the directory was opened. */
    public long savedAtMillis() {
        return saves.savedAtMillis();
    }

    /** The keyspace's count of changes at that time. */
    public long savedChanges() {
        return saves.savedChanges();
    }

    public LogStatus logStatus() {
        AppendOnlyLog log = directory.log();
        return log == null
                ? new LogStatus(false, false, 0, 0)
                : new LogStatus(true, log.hasFailed(), log.size(), log.baseSize());
    }

    /** Whether a shutdown that is not told otherwise saves a snapshot. */
    public boolean savesAtShutdown() {
        return saves.areScheduled();
    }

    /**
     * Cancels any background work, and puts all the data so far on the disk or throws.
     *
     * @param save whether to save a snapshot. It is asked once any switch of the log has ended.
     */
    public void secure(BooleanSupplier save) throws IOException {
        executor.call(securing(save, true));
    }

    /** Secures what changed since {@link #secure}, and closes. No unit may be running. */
    public void close(BooleanSupplier save) throws IOException {
        Step securing = securing(save, false);
        executor.finish(
                () -> {
                    securing.run();
                    if (saves.unsavedChanges() != 0) {
                        directory.markDumpOutgrown();
                    }
                },
                this::closeFiles);
    }

    private void closeFiles() throws IOException {
        try (valueReaders) {
            directory.close();
        }
    }

    private Step securing(BooleanSupplier save, boolean evenIfUnchanged) {
        snapshotter.cancel(true);
        return afterRewind(
                () -> {
                    snapshotter.cancel(false);
                    AppendOnlyLog log = directory.log();
                    if (log != null) {
                        log.sync();
                    }
                    if (save.getAsBoolean() && (evenIfUnchanged || saves.unsavedChanges() != 0)) {
                        saves.run(() -> {});
                    }
                });
    }

    private LogWriter startWriter(IncrementFile file) {
        return new LogWriter(
                queue,
                file,
                () -> policy.fsync(),
                clock,
                host::threads,
                () -> executor.post(this::rewind));
    }

    private KeyspaceLoader newLoader() {
        return newLoader(host.maxLoadBytes());
    }

    private KeyspaceLoader newLoader(long maxBytes) {
        return new KeyspaceLoader(
                disk, valueFiles, keyspace, host, () -> host.newReplayer(valueReaders), maxBytes);
    }

    private void tick() throws IOException {
        directory.renewLock();
        AppendOnlyLog log = directory.log();
        if (log != null) {
            log.forgetFlushesUpTo(clock.millis() - policy.flushUndoSeconds() * 1000L);
        }
        if (log == null || !log.hasFailed()) {
            saves.runIfDue();
            rewrites.runIfDue(policy);
        } else if (failedTicks++ % TICKS_BETWEEN_HEALS == 0) {
            log.heal();
            failedTicks = 0;
            LOG.warn("The append-only file can be written again, and writes are accepted");
        }
    }

    private Step afterRewind(Step step) {
        return () -> {
            rewind();
            step.run();
        };
    }

    /**
     * After a failed write, memory holds changes that the log does not. Loading the log again takes
     * them back, whatever they were, so that the error that their clients get is the truth and
     * reads can go on.
     */
    private void rewind() {
        AppendOnlyLog log = directory.log();
        if (log == null || !queue.isBroken()) {
            return;
        }
        LOG.warn("Taking back the writes that the log lacks. Writes are refused until it has room");
        try {
            log.trim();
        } catch (IOException e) {
            LOG.error("Cannot cut the failed frame off yet: {}", DataException.describe(e));
        }
        snapshotter.refill(
                () -> {
                    try {
                        log.reload(newLoader());
                    } catch (IOException e) {
                        host.abort(e); // Before any unit can see the half-loaded keyspace.
                        throw new UncheckedIOException(e);
                    } finally {
                        queue.discardUnwritten();
                    }
                });
    }
}
