package dev.olivine.persistence.disk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

class DirectoryLockTest {
    private static final String IN_USE = "is in use by another Olivine server";

    @Test
    void aSecondOpenInThisJvmLeavesOtherProcessesLockedOut(@TempDir Path temp) throws Exception {
        Disk disk = new SystemDisk();
        Path directory = Files.createDirectory(temp.resolve("data"));
        Path alias = Files.createSymbolicLink(temp.resolve("alias"), directory);
        Path file = directory.resolve("olivine.lock");
        try (Closeable _ = disk.lock(file)) {
            disk.syncDirectory(directory);
            assertThatThrownBy(() -> disk.lock(file)).hasMessageContaining(IN_USE);
            assertThatThrownBy(() -> disk.lock(alias.resolve("olivine.lock")))
                    .hasMessageContaining(IN_USE);
            assertThat(lockInAnotherProcess(file)).contains(IN_USE);
        }
        assertThat(lockInAnotherProcess(file)).endsWith("locked");
        disk.lock(file).close();
    }

    @Test
    void copyingTheDirectoryLeavesOtherProcessesLockedOutButNotOfTheCopy(@TempDir Path temp)
            throws Exception {
        Path file = Files.createDirectory(temp.resolve("data")).resolve("olivine.lock");
        Path copy = Files.createDirectory(temp.resolve("copy")).resolve("olivine.lock");
        try (Closeable _ = new SystemDisk().lock(file)) {
            Files.copy(file, copy);

            assertThat(lockInAnotherProcess(file)).contains(IN_USE);
            assertThat(lockInAnotherProcess(copy)).endsWith("locked");
        }
    }

    @Test
    void aRenewedLockKeepsOutAProcessThatCannotSeeItsHolder(@TempDir Path temp) throws Exception {
        Path file = temp.resolve("olivine.lock");
        try (DirectoryLock lock = new SystemDisk().lock(file)) {
            Files.writeString(file, ""); // This drops the lock, and hides who held it.
            lock.renew();

            assertThat(lockInAnotherProcess(file)).contains(IN_USE);
        }
    }

    @Test
    void aProcessWithTheIdOfAHolderThatCrashedTakesTheLock(@TempDir Path temp) throws Exception {
        Path file = temp.resolve("olivine.lock");
        Files.writeString(file, Long.toString(ProcessHandle.current().pid()));

        try (Closeable _ = new SystemDisk().lock(file)) {
            assertThat(lockInAnotherProcess(file)).contains(IN_USE);
        }
    }

    private static String lockInAnotherProcess(Path file) throws Exception {
        Process child =
                new ProcessBuilder(
                                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                                "-cp",
                                System.getProperty("java.class.path"),
                                Child.class.getName(),
                                file.toString())
                        .redirectErrorStream(true)
                        .start();
        String output = new String(child.getInputStream().readAllBytes(), UTF_8);
        assertThat(child.waitFor()).as(output).isZero();
        return output;
    }

    static final class Child {
        private Child() {}

        public static void main(String[] args) {
            try (Closeable _ = new SystemDisk().lock(Path.of(args[0]))) {
                System.out.print("locked");
            } catch (IOException e) {
                System.out.print(e.getMessage());
            }
        }
    }
}
