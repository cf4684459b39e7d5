package dev.olivine.cluster.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.disk.SystemDisk;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.concurrent.atomic.AtomicInteger;

class ReplicaDirectoryTest {
    @Test
    void newNamesAreSyncedOnceEvenAfterTheClockIsSetBack(@TempDir Path root) throws IOException {
        AtomicInteger syncs = new AtomicInteger();
        Disk real = new SystemDisk();
        Disk counting =
                (Disk)
                        Proxy.newProxyInstance(
                                Disk.class.getClassLoader(),
                                new Class<?>[] {Disk.class},
                                (_, method, arguments) -> {
                                    syncs.addAndGet(
                                            method.getName().equals("syncDirectory") ? 1 : 0);
                                    return method.invoke(real, arguments);
                                });
        var directory = new ReplicaDirectory(counting, root);
        Files.createDirectory(directory.segments());

        for (long changedAtMillis : new long[] {5_000_000, 6_000_000, 1_000_000}) {
            Files.setLastModifiedTime(directory.segments(), FileTime.fromMillis(changedAtMillis));
            directory.syncChangedNames();
            directory.syncChangedNames();
            assertThat(syncs.getAndSet(0)).as("at %d", changedAtMillis).isOne();
        }
    }
}
