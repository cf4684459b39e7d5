package dev.olivine.persistence;

import dev.olivine.persistence.aof.AppendOnlyLog;
import dev.olivine.persistence.aof.FileLoadTarget;
import dev.olivine.persistence.aof.IncrementFile;
import dev.olivine.persistence.aof.LogFiles;
import dev.olivine.persistence.aof.LogQueue;
import dev.olivine.persistence.aof.LogWriter;
import dev.olivine.persistence.aof.QueueFile;
import dev.olivine.persistence.backlog.BacklogStores;
import dev.olivine.persistence.backlog.ReplicationStream;
import dev.olivine.persistence.backlog.StreamPosition;
import dev.olivine.persistence.disk.DirectoryLayout;
import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.disk.FileThread;
import dev.olivine.persistence.disk.NoDisk;
import dev.olivine.persistence.lifecycle.DataDirectory;
import dev.olivine.persistence.lifecycle.DataReloader;
import dev.olivine.persistence.lifecycle.LogSupervisor;
import dev.olivine.persistence.lifecycle.PersistenceExecutor;
import dev.olivine.persistence.lifecycle.PersistencePolicy;
import dev.olivine.persistence.lifecycle.RewriteScheduler;
import dev.olivine.persistence.lifecycle.SaveScheduler;
import dev.olivine.persistence.lifecycle.Snapshotter;
import dev.olivine.persistence.loading.KeyspaceLoader;
import dev.olivine.persistence.loading.LogSetting;
import dev.olivine.persistence.loading.PersistenceHost;
import dev.olivine.persistence.loading.StartOptions;
import dev.olivine.persistence.log.EffectLog;
import dev.olivine.persistence.log.Effects;
import dev.olivine.persistence.log.StoredValues;
import dev.olivine.persistence.sync.FullSyncInstaller;
import dev.olivine.persistence.sync.ReplicaMarkers;
import dev.olivine.persistence.sync.ReplicationParts;
import dev.olivine.persistence.sync.SnapshotExports;
import dev.olivine.persistence.sync.SnapshotImports;
import dev.olivine.persistence.sync.StreamLifecycle;
import dev.olivine.persistence.values.ValueFiles;
import dev.olivine.persistence.values.ValueReaders;
import dev.olivine.storage.keyspace.Keyspace;

import java.io.IOException;
import java.time.InstantSource;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;

/**
 * Keeps a keyspace on disk. This class joins the module's parts, and is the server's way to them.
 *
 * <p>Everything that changes the directory, other than appending, runs on one thread, the {@link
 * PersistenceExecutor}: loading, saving, rewriting, switching the log and repairing it. So none of
 * them can overlap, and no caller's thread touches a file. The methods that throw {@code
 * IOException} wait for that thread, and must be called with no shard locked.
 */
public final class Persistence {
    /** The log's part of INFO. */
    public record LogStatus(
            boolean enabled, boolean failed, boolean syncing, long size, long baseSize) {}

    /**
     * The keys in the last snapshot that was loaded, and the most bytes that old values took while
     * the last dump and the last base were written.
     */
    public record SnapshotHistory(long keysLoaded, long retainedByDump, long retainedByBase) {}

    private final Disk disk;
    private final LogQueue queue;
    private final InstantSource clock;
    private final ValueReaders valueReaders;
    private final Supplier<FileLoadTarget> loaders;
    private final Snapshotter snapshotter;
    private final DataDirectory directory;
    private final PersistenceExecutor executor;
    private final LogSupervisor supervisor;
    private final SaveScheduler saves;
    private final RewriteScheduler rewrites;
    private final DataReloader reloads;
    private final FileThread replicationFiles;
    private final ReplicationParts replication;
    private final AtomicLong keysLoaded = new AtomicLong();
    private volatile PersistencePolicy policy;

    public Persistence(
            Keyspace keyspace,
            Disk disk,
            DirectoryLayout layout,
            PersistencePolicy policy,
            InstantSource clock,
            RandomGenerator salts,
            PersistenceHost host) {
        this.disk = disk;
        this.policy = policy;
        this.clock = clock;
        long maxBytes = host.maxLoadBytes();
        ValueFiles values = new ValueFiles(disk, keyspace.valuesOnDisk());
        replicationFiles = new FileThread(host.threads("backlog"));
        BacklogStores backlogStores =
                new BacklogStores(disk, layout.backlogDirectory(), salts, replicationFiles);
        ReplicationStream stream = new ReplicationStream(backlogStores, salts);
        queue = LogQueue.of(keyspace, stream);
        snapshotter = new Snapshotter(disk, values, keyspace, queue, stream, clock);
        LongFunction<KeyspaceLoader> boundedLoaders =
                limit ->
                        new KeyspaceLoader(
                                disk,
                                values,
                                keyspace,
                                host,
                                () -> host.newReplayer(values()),
                                limit,
                                keysLoaded::set,
                                snapshotter.loadedPosition());
        LogFiles logFiles =
                new LogFiles(disk, values, layout.logDirectory(), layout.logPrefix(), salts);

        loaders = () -> boundedLoaders.apply(maxBytes);
        executor = new PersistenceExecutor(host, this::rewindIfBroken);

        valueReaders = new ValueReaders(values, host.threads("reader"));

        directory =
                new DataDirectory(
                        disk,
                        layout,
                        logFiles,
                        snapshotter,
                        stream,
                        (file, queueFile) -> startWriter(file, queueFile, host),
                        clock,
                        maxBytes / 2);
        supervisor = new LogSupervisor(directory, queue, snapshotter, loaders, host);
        saves =
                new SaveScheduler(
                        layout.dumpName(),
                        executor,
                        directory,
                        snapshotter,
                        queue,
                        () -> this.policy,
                        clock);
        rewrites =
                new RewriteScheduler(
                        executor, clock, directory, snapshotter, keyspace.valuesOnDisk(), maxBytes);
        rewrites.follow(policy.rewriteSchedule());
        reloads =
                new DataReloader(
                        disk,
                        layout,
                        keyspace,
                        executor,
                        directory,
                        snapshotter,
                        saves,
                        loaders,
                        host);
        StreamLifecycle lifecycle =
                new StreamLifecycle(
                        keyspace, stream, backlogStores, queue, () -> directory.log() != null);
        FullSyncInstaller installer =
                new FullSyncInstaller(
                        disk,
                        layout,
                        directory,
                        snapshotter,
                        saves,
                        rewrites,
                        boundedLoaders,
                        host,
                        lifecycle,
                        clock);
        replication =
                new ReplicationParts(
                        stream,
                        lifecycle,
                        new SnapshotExports(
                                disk, layout, keyspace, executor, directory, snapshotter, stream),
                        new SnapshotImports(disk, layout, keyspace, executor, installer, host),
                        new ReplicaMarkers(disk, layout, directory, replicationFiles));
    }

    /** Loads the directory. If this throws, everything is closed again. */
    public void open(StartOptions options) throws IOException {
        boolean savesDumps = !policy.saveRules().isEmpty();
        if (!hasDirectory() && options.log() != LogSetting.ON && !savesDumps) {
            saves.noteLoaded(false);
            return;
        }
        try {
            executor.call(() -> saves.noteLoaded(directory.open(loaders, options, savesDumps)));
        } catch (IOException e) {
            try {
                executor.finish(() -> {}, this::closeFiles);
            } catch (IOException alsoFailed) {
                e.addSuppressed(alsoFailed);
            }
            throw e;
        }
        executor.repeat(this::tick);
    }

    /** Loads the directory as {@link #open} would, but changes nothing, and closes again. */
    public void rehearse(StartOptions options) throws IOException {
        executor.finish(() -> directory.rehearse(loaders, options), this::closeFiles);
    }

    /** Returns false on a {@link NoDisk}, where whatever needs a file fails. */
    public boolean hasDirectory() {
        return !(disk instanceof NoDisk);
    }

    public EffectLog log() {
        return queue;
    }

    public StoredValues values() {
        return valueReaders;
    }

    public SaveScheduler saves() {
        return saves;
    }

    public DataReloader reloads() {
        return reloads;
    }

    public RewriteScheduler rewrites() {
        return rewrites;
    }

    public ReplicationParts replication() {
        return replication;
    }

    /** Returns where the data that {@link #open} loaded stood in the replication stream. */
    public StreamPosition loadedPosition() {
        return snapshotter.loadedPosition().get();
    }

    /** Returns the offset that a replica must reach to have every write and message so far. */
    public long streamOffsetOfWrites() {
        queue.enterStream();
        return replication.stream().writesEnd();
    }

    /** Sends replicas a command of their link's own, after every write so far. It does not wait. */
    public void sendToReplicas(Effects command) {
        var _ = queue.appendMessages(command);
        queue.enterStream();
    }

    /** Syncs the log, or with the log off saves a dump if the settings ask for dumps. */
    public void secure() throws IOException {
        if (!sync() && saves.areScheduled()) {
            executor.call(() -> saves.run(() -> {}));
        }
    }

    public void use(PersistencePolicy policy) {
        this.policy = policy;
        rewrites.follow(policy.rewriteSchedule());
        saves.updateRefusal();
    }

    /** Switches the log on or off, and returns when the directory is whole that way. */
    public void switchLog(boolean on) throws IOException {
        executor.call(() -> directory.switchLog(on));
        saves.updateRefusal();
    }

    /**
     * Waits until every write that was acknowledged before this call is on the disk. It does not
     * use the executor, so a rewrite does not delay it. Returns false if the log is off.
     */
    public boolean sync() throws IOException {
        return PersistenceExecutor.await(requestSync());
    }

    /** As {@link #sync}, without the wait. It covers every unit that has ended. */
    public CompletableFuture<Boolean> requestSync() {
        AppendOnlyLog log = directory.log();
        return log == null ? CompletableFuture.completedFuture(false) : log.requestSync();
    }

    /** Returns whether the log is on, and a power cut would leave it with all up to a position. */
    public boolean isSynced(long position) {
        AppendOnlyLog log = directory.log();
        return log != null && position <= log.syncedPosition();
    }

    public LogStatus logStatus() {
        AppendOnlyLog log = directory.log();
        return log == null
                ? new LogStatus(false, false, false, 0, 0)
                : new LogStatus(true, log.hasFailed(), log.isSyncing(), log.size(), log.baseSize());
    }

    public SnapshotHistory snapshotHistory() {
        return new SnapshotHistory(
                keysLoaded.get(),
                snapshotter.retainedByLastDump(),
                snapshotter.retainedByLastBase());
    }

    /**
     * Cancels any background work, and puts all the data so far on the disk or throws.
     *
     * @param save whether to save a snapshot. It is asked once any switch of the log has ended.
     */
    public void makeDurable(BooleanSupplier save) throws IOException {
        snapshotter.cancel(true);
        executor.call(() -> syncAndSave(save));
    }

    /** Writes what changed since {@link #makeDurable}, and closes. No unit may be running. */
    public void close(BooleanSupplier save) throws IOException {
        snapshotter.cancel(true);
        executor.finish(
                () -> {
                    rewindIfBroken();
                    syncAndSave(() -> save.getAsBoolean() && isDumpBehind());
                    if (saves.unsavedChanges() != 0) {
                        directory.markDumpOutgrown();
                    }
                },
                this::closeFiles);
    }

    /**
     * With no log, a dump must also say how far replicas may have got, or they need a full sync.
     */
    private boolean isDumpBehind() {
        return saves.unsavedChanges() != 0
                || (directory.log() == null
                        && replication.stream().position().offset()
                                > saves.savedPosition().offset());
    }

    private void syncAndSave(BooleanSupplier save) throws IOException {
        snapshotter.cancel(false);
        AppendOnlyLog log = directory.log();
        if (log != null) {
            log.sync();
        }
        if (save.getAsBoolean()) {
            saves.run(() -> {});
        }
    }

    private void closeFiles() throws IOException {
        try (valueReaders;
                replicationFiles) {
            // The backlog's files belong to whoever has the directory's lock.
            directory.close(replication.stream()::close);
        }
    }

    private LogWriter startWriter(IncrementFile file, QueueFile queueFile, PersistenceHost host) {
        return new LogWriter(
                queue,
                file,
                queueFile,
                () -> policy.fsync(),
                clock,
                host::threads,
                () -> executor.post(this::rewindIfBroken));
    }

    private void rewindIfBroken() {
        supervisor.rewindIfBroken();
    }

    private void tick() throws IOException {
        directory.renewLock();
        AppendOnlyLog log = directory.log();
        if (log != null) {
            log.forgetFlushesUpTo(clock.millis() - policy.flushUndoSeconds() * 1000L);
        }
        if (log != null && log.hasFailed()) {
            supervisor.tryToResume(log);
        } else {
            saves.runIfDue();
            rewrites.runIfDue(policy);
        }
    }
}
