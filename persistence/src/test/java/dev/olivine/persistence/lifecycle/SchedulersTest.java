package dev.olivine.persistence.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.olivine.persistence.aof.FsyncPolicy;
import dev.olivine.persistence.aof.LogFiles;
import dev.olivine.persistence.aof.LogQueue;
import dev.olivine.persistence.aof.LogWriter;
import dev.olivine.persistence.backlog.BacklogStores;
import dev.olivine.persistence.backlog.ReplicationStream;
import dev.olivine.persistence.disk.AtomicFile;
import dev.olivine.persistence.disk.DirectoryLayout;
import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.disk.FileThread;
import dev.olivine.persistence.disk.NoDisk;
import dev.olivine.persistence.disk.SystemDisk;
import dev.olivine.persistence.lifecycle.PersistencePolicy.SaveRule;
import dev.olivine.persistence.loading.PersistenceHost;
import dev.olivine.persistence.log.Effects;
import dev.olivine.persistence.log.Replayer;
import dev.olivine.persistence.log.StoredValues;
import dev.olivine.persistence.values.ValueFiles;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.ValueSupplier;
import dev.olivine.storage.keyspace.Keyspace;
import dev.olivine.storage.keyspace.LockedKeyspace;
import dev.olivine.storage.value.Entry;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicLong;

/** The test's thread plays the executor, so a save or a rewrite happens only where it is called. */
class SchedulersTest implements PersistenceHost {
    private static final long MINUTE_MILLIS = 60_000;
    private static final Schedule EACH_MINUTE =
            millis -> (millis / MINUTE_MILLIS + 1) * MINUTE_MILLIS;

    private final AtomicLong now = new AtomicLong(1000 * MINUTE_MILLIS);
    private final InstantSource clock = () -> Instant.ofEpochMilli(now.get());
    private final Keyspace keyspace = new Keyspace(1, false, clock, new Random(1));
    private final ReplicationStream stream =
            new ReplicationStream(
                    new BacklogStores(
                            new NoDisk(),
                            Path.of("backlog"),
                            new Random(1),
                            new FileThread(Thread::new)),
                    new Random(1));
    private final LogQueue queue = LogQueue.of(keyspace, stream);
    private final PersistencePolicy policy =
            new PersistencePolicy(
                    FsyncPolicy.NO,
                    100,
                    10_000,
                    Schedule.NEVER,
                    0,
                    List.of(new SaveRule(60, 2)),
                    false,
                    true);
    private DirectoryLayout layout;
    private DataDirectory directory;
    private SaveScheduler saves;
    private RewriteScheduler rewrites;

    @BeforeEach
    void open(@TempDir Path path) throws IOException {
        Disk disk = new SystemDisk();
        layout = new DirectoryLayout(path, "dump.rdb", "log", "a.aof");
        Snapshotter snapshotter =
                new Snapshotter(disk, new ValueFiles(disk, false), keyspace, queue, stream, clock);
        directory =
                new DataDirectory(
                        disk,
                        layout,
                        LogFiles.offline(disk, layout),
                        snapshotter,
                        stream,
                        (file, queueFile) ->
                                new LogWriter(
                                        queue,
                                        file,
                                        queueFile,
                                        policy::fsync,
                                        clock,
                                        this::threads,
                                        () -> {}),
                        clock,
                        maxLoadBytes());
        PersistenceExecutor executor = new PersistenceExecutor(this, () -> {});
        saves =
                new SaveScheduler(
                        layout.dumpName(),
                        executor,
                        directory,
                        snapshotter,
                        queue,
                        () -> policy,
                        clock);
        rewrites =
                new RewriteScheduler(
                        executor, clock, directory, snapshotter, false, maxLoadBytes());
        saves.noteLoaded(false);
    }

    @AfterEach
    void close() throws IOException {
        directory.close(() -> {});
    }

    @Test
    void aSaveNeedsBothTheTimeAndTheChanges() throws IOException {
        set(1);
        assertThat(savesAfter(MINUTE_MILLIS)).isZero();
        set(1);
        assertThat(savesAfter(0)).isEqualTo(1);
        assertThat(layout.dump()).exists();

        set(1);
        set(1);
        assertThat(savesAfter(MINUTE_MILLIS - 1)).isEqualTo(1);
        assertThat(savesAfter(1)).isEqualTo(2);
    }

    @Test
    void aFlushIsSavedAtOnceUnlessTheLogIsOn() throws IOException {
        saves.noteFlushAll();
        assertThat(savesAfter(0)).isEqualTo(1);
        directory.switchLog(true);
        saves.noteFlushAll();
        assertThat(savesAfter(0)).isEqualTo(1);
    }

    @Test
    void aFailedSaveRefusesWritesAndIsTriedAgainAfterGrowingPauses() throws IOException {
        directory.ensureLocked();
        Path obstacle = Files.createDirectories(AtomicFile.temporary(layout.dump()).resolve("x"));
        saves.noteFlushAll();
        assertThatThrownBy(() -> savesAfter(0)).isInstanceOf(IOException.class);
        assertThat(queue.refusal()).startsWith("MISCONF");
        assertThat(savesAfter(4999)).isEqualTo(1);
        assertThatThrownBy(() -> savesAfter(1)).isInstanceOf(IOException.class);

        Files.delete(obstacle);
        assertThat(savesAfter(9999)).isEqualTo(2);
        assertThat(savesAfter(1)).isEqualTo(3);
        assertThat(queue.refusal()).isNull();
    }

    @Test
    void aRewriteNeedsTheMinimumSizeAndThenGrowthOverTheBase() throws IOException {
        directory.switchLog(true);
        set(5000);
        assertThat(rewritesAfter(0)).isZero();
        set(20_000);
        assertThat(rewritesAfter(0)).isEqualTo(1);
        set(15_000);
        assertThat(rewritesAfter(0)).isEqualTo(1);
        set(15_000);
        assertThat(rewritesAfter(0)).isEqualTo(2);
    }

    @Test
    void scheduledTimesThatPassTogetherCountOnceAndNotWhileTheLogIsOff() throws IOException {
        rewrites.follow(EACH_MINUTE);
        assertThat(rewritesAfter(MINUTE_MILLIS)).isZero();
        directory.switchLog(true);
        assertThat(rewritesAfter(MINUTE_MILLIS - 1)).isZero();
        assertThat(rewritesAfter(5 * MINUTE_MILLIS)).isEqualTo(1);
        assertThat(rewritesAfter(0)).isEqualTo(1);
    }

    @Test
    void aScheduleFollowsAClockThatIsSetBack() throws IOException {
        directory.switchLog(true);
        rewrites.follow(EACH_MINUTE);
        assertThat(rewritesAfter(-10 * MINUTE_MILLIS)).isZero();
        assertThat(rewritesAfter(MINUTE_MILLIS)).isEqualTo(1);
    }

    private long savesAfter(long millis) throws IOException {
        now.addAndGet(millis);
        saves.runIfDue();
        return saves.job().runs();
    }

    private long rewritesAfter(long millis) throws IOException {
        now.addAndGet(millis);
        rewrites.runIfDue(policy);
        return rewrites.job().runs();
    }

    /** Stores and logs a value that cannot be compressed. */
    private void set(int length) {
        byte[] value = new byte[length];
        new Random(length).nextBytes(value);
        Key key = keyspace.key(Bytes.of("k"));
        LockedKeyspace locked = LockedKeyspace.ignoringExpiry(keyspace, ValueSupplier.NONE);
        locked.lock(key.shardSet());
        locked.database(0).put(key, Bytes.of(value), Entry.NO_DEADLINE);
        Effects effects = new Effects();
        effects.addSet(0, key, Bytes.of(value), locked.database(0).stored(key));
        long position = queue.append(effects);
        locked.unlock();
        queue.await(position);
    }

    @Override
    public Replayer newReplayer(StoredValues values) {
        throw new AssertionError("nothing is loaded");
    }

    @Override
    public long maxLoadBytes() {
        return 1 << 24;
    }

    @Override
    public ThreadFactory threads(String name) {
        return Thread.ofPlatform().name(name).factory();
    }

    @Override
    public void abort(Throwable cause) {
        throw new AssertionError(cause);
    }
}
