package dev.olivine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.disk.DiskFile;
import dev.olivine.persistence.disk.SystemDisk;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** The library on real files, whose writes or syncs fail on demand. */
class FailingDiskTest {
    @TempDir Path directory;

    private final AtomicInteger syncs = new AtomicInteger();
    private final Set<Thread> touchedBy = ConcurrentHashMap.newKeySet();
    private volatile String failing = "";
    private volatile boolean maps = true;

    @Test
    void aCommitSyncsAndNoCallerTouchesAFile() {
        try (Olivine db = start()) {
            int before = syncs.get();
            db.put("k", "v");
            assertThat(syncs).hasValue(before);
            commit(db, "a", "b");
            assertThat(syncs).hasValue(before + 1);
            db.merge();
        }
        assertThat(touchedBy).isNotEmpty().doesNotContain(Thread.currentThread());
    }

    @Test
    void aBatchThatCannotBeWrittenIsUndoneAndReadsGoOn() {
        maps = false;
        try (Olivine db = start()) {
            db.put("a", "old");
            failing = "write";
            assertThatThrownBy(() -> commit(db, "a", "b")).hasMessageStartingWith("MISCONF");
            assertThatThrownBy(() -> db.put("b", "new")).hasMessageContaining("disk failed");
            assertThatThrownBy(db::merge).hasMessage("Cannot merge: disk failed");
            assertThat(db.executeText("MGET", "a", "b")).isEqualTo(Arrays.asList("old", null));
            failing = "";
        }
        try (Olivine db = Olivine.open(directory)) {
            assertThat(db.executeText("MGET", "a", "b")).isEqualTo(Arrays.asList("old", null));
        }
    }

    @Test
    void aBatchThatOnlyTheQueueHoldsIsReportedAndOutlastsAClose() {
        try (Olivine db = start()) {
            db.put("a", "old");
            failing = "write";
            assertThatThrownBy(() -> commit(db, "a", "b"))
                    .hasMessage(
                            "The batch was applied, but a power cut could undo it: disk failed");
            assertThatThrownBy(() -> db.put("b", "later")).hasMessageStartingWith("MISCONF");
        }
        try (Olivine db = Olivine.open(directory)) {
            assertThat(db.executeText("MGET", "a", "b")).isEqualTo(List.of("new", "new"));
        }
    }

    @Test
    void aWatcherNeverSeesAWriteThatWasUndone() throws InterruptedException {
        maps = false;
        try (Olivine db = start();
                Watcher watcher = db.watch("")) {
            db.put("a", "kept");
            failing = "write";
            assertThatThrownBy(() -> db.put("a", "undone")).hasMessageStartingWith("MISCONF");
            failing = "";
            assertThat(watcher.take()).hasToString("[PUT a=kept]");
            assertThat(watcher.poll(Duration.ZERO)).isEmpty();
        }
    }

    @Test
    void aFailedSyncIsReportedByCommitSyncAndOneClose() {
        Olivine db = start();
        failing = "sync";
        assertThatThrownBy(() -> commit(db, "a"))
                .hasMessage("The batch was applied, but a power cut could undo it: disk failed");
        assertThatThrownBy(db::sync).hasMessage("Cannot sync: disk failed");
        assertThatExceptionOfType(OlivineException.class)
                .isThrownBy(db::close)
                .withMessageContaining("may not be on the disk");
        db.close();
        try (Olivine reopened = Olivine.open(directory)) {
            assertThat(reopened.get("a")).isEqualTo("new");
        }
    }

    private static void commit(Olivine db, String... keys) {
        try (Batch batch = db.batch()) {
            for (String key : keys) {
                batch.put(key, "new");
            }
            batch.commit();
        }
    }

    private Olivine start() {
        return Olivine.builder()
                .directory(directory)
                .set("appendfsync", "no")
                .start(watched(Disk.class, new SystemDisk()));
    }

    private <T> T watched(Class<T> type, T real) {
        return type.cast(
                Proxy.newProxyInstance(
                        type.getClassLoader(),
                        new Class<?>[] {type},
                        (proxy, method, arguments) -> {
                            touchedBy.add(Thread.currentThread());
                            if (method.getName().equals(failing)) {
                                throw new IOException("disk failed");
                            } else if (method.getName().equals("createMapped") && !maps) {
                                return null;
                            } else if (method.getName().equals("sync")) {
                                syncs.incrementAndGet();
                            }
                            try {
                                Object result = method.invoke(real, arguments);
                                return result instanceof DiskFile file
                                        ? watched(DiskFile.class, file)
                                        : result;
                            } catch (InvocationTargetException e) {
                                throw e.getCause();
                            }
                        }));
    }
}
