package dev.olivine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.olivine.server.Environment;
import dev.olivine.server.Server;
import dev.olivine.server.config.file.CommandLine;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** How an instance lives beside its host: threads, ports, locks, interrupts and closing. */
class InstanceTest {
    @TempDir Path directory;

    @Test
    void manyInstancesShareNothingAndLeaveNothing() throws IOException {
        List<Thread> before = olivineThreads();
        List<Olivine> all = new ArrayList<>();
        for (int i = 0; i < 20; i++) {
            all.add(listening().directory(directory.resolve("db" + i)).start());
            all.getLast().put("name", "db" + i % 10);
        }
        for (int i = 0; i < 20; i++) {
            assertThat(ask(all.get(i).port(), "GET name")).isEqualTo("$3\r\ndb" + i % 10 + "\r\n");
        }
        try (Socket idle = new Socket(InetAddress.getLoopbackAddress(), all.getFirst().port())) {
            idle.getOutputStream().write("PING\r\n".getBytes(US_ASCII));
            assertThat(idle.getInputStream().readNBytes(7))
                    .asString(US_ASCII)
                    .isEqualTo("+PONG\r\n");
            all.forEach(Olivine::close);
            assertThat(olivineThreads()).isSubsetOf(before);
            assertThat(idle.getInputStream().read()).isEqualTo(-1);
        }
        try (Olivine again =
                listening()
                        .port(all.getFirst().port())
                        .directory(directory.resolve("db7"))
                        .start()) {
            assertThat(again.get("name")).isEqualTo("db7");
        }
    }

    @Test
    void withNoSocketOrDirectoryOnlyTwoThreadsRunAndTheyInheritNothing() {
        List<Thread> before = olivineThreads();
        AtomicInteger inherited = new AtomicInteger();
        ThreadLocal<String> local =
                new InheritableThreadLocal<>() {
                    @Override
                    protected String childValue(String value) {
                        inherited.incrementAndGet();
                        return value;
                    }
                };
        local.set("the host's");
        try (Olivine _ = Olivine.builder().start()) {
            assertThat(olivineThreads())
                    .filteredOn(thread -> !before.contains(thread))
                    .allMatch(Thread::isDaemon)
                    .extracting(Thread::getName)
                    .containsExactlyInAnyOrder("olivine-main", "olivine-timer");
        } finally {
            local.remove();
        }
        assertThat(inherited).hasValue(0);
    }

    @Test
    void aStartThatFailsSaysWhyAndLeavesNothing() throws IOException {
        try (Olivine first = listening().directory(directory).start()) {
            first.put("k", "v");
            Olivine.Builder second = listening().directory(directory);
            long mains = count("olivine-main");
            long executors = count("olivine-persistence");
            assertThatExceptionOfType(OlivineException.class)
                    .isThrownBy(second::start)
                    .withMessageContaining("in use by another Olivine server")
                    .withCauseInstanceOf(IOException.class);
            assertThatThrownBy(listening().port(first.port())::start)
                    .hasMessageContaining("Cannot listen on");
            Path file = Files.createFile(directory.resolve("file"));
            assertThatThrownBy(() -> Olivine.open(file)).hasMessageContaining("not a directory");
            assertThat(List.of(count("olivine-main"), count("olivine-persistence")))
                    .containsExactly(mains, executors);
            assertThat(first.get("k")).isEqualTo("v");
        }
    }

    @Test
    void shutdownFromAClientClosesTheInstanceAndFreesItsDirectory() throws IOException {
        try (Olivine db = listening().directory(directory).start()) {
            db.put("k", "v");
            assertThat(ask(db.port(), "SHUTDOWN")).isEmpty();
            assertThatIllegalStateException()
                    .isThrownBy(() -> db.get("k"))
                    .withMessageContaining("SHUTDOWN");
            try (Olivine next = Olivine.open(directory)) {
                assertThat(next.get("k")).isEqualTo("v");
            }
        }
    }

    @Test
    void theDaemonsServerAndTheLibraryOpenEachOthersFiles() throws Exception {
        try (Olivine db = Olivine.open(directory)) {
            db.put("count", "41");
        }
        List<String> flags =
                List.of("--port", "0", "--bind", "127.0.0.1", "--dir", directory.toString());
        try (Server server = Server.open(CommandLine.parse(flags), Environment.system())) {
            server.serve();
            assertThat(ask(server.port(), "INCR count")).isEqualTo(":42\r\n");
        }
        try (Olivine db = Olivine.open(directory)) {
            assertThat(db.get("count")).isEqualTo("42");
        }
    }

    @ParameterizedTest
    @CsvSource({"false, false", "false, true", "true, false", "true, true"})
    void anInterruptedCallerFinishesItsWorkAndKeepsItsFlag(boolean virtual, boolean repeatedly)
            throws Exception {
        FutureTask<Boolean> work =
                new FutureTask<>(
                        () -> {
                            Thread.currentThread().interrupt();
                            try (Olivine db = listening().directory(directory).start()) {
                                for (int i = 0; i < 5; i++) {
                                    useEverything(db);
                                }
                            }
                            return Thread.interrupted();
                        });
        Thread caller = (virtual ? Thread.ofVirtual() : Thread.ofPlatform()).start(work);
        while (repeatedly && !work.isDone()) {
            caller.interrupt();
            LockSupport.parkNanos(100_000);
        }
        assertThat(work.get()).isTrue();
        try (Olivine db = Olivine.open(directory)) {
            assertThat(db.executeText("MGET", "count", "copy")).isEqualTo(List.of("5", "5"));
        }
    }

    @Test
    void anInterruptedCallerReadsValuesOnDiskAndLeavesThemReadable() {
        List<Thread> before = olivineThreads();
        Olivine.Builder builder =
                Olivine.builder()
                        .directory(directory)
                        .set("values-on-disk", "yes")
                        .set("maxmemory", "1mb");
        String padding = "x".repeat(8_000);
        Thread.currentThread().interrupt();
        try (Olivine db = builder.start()) {
            for (int i = 0; i < 1_000; i++) {
                db.put("k" + i, padding + i);
            }
            try (Batch batch = db.batch()) {
                for (int i = 0; i < 1_000; i++) {
                    assertThat(batch.get("k" + i)).isEqualTo(padding + i);
                    batch.expire("k" + i, Duration.ofDays(1));
                }
                db.merge(); // It moves values, which changes no key.
                batch.commit();
            }
            assertThat(db.stats().memoryBytes()).isLessThan(2 << 20);
            assertThat(db.get("k0")).isEqualTo(padding + 0);
        } finally {
            assertThat(Thread.interrupted()).isTrue();
        }
        assertThat(olivineThreads()).isSubsetOf(before);
    }

    private static void useEverything(Olivine db) {
        db.execute("INCR", "count");
        try (Batch batch = db.batch()) {
            batch.put("copy", batch.get("count"));
            batch.commit();
        }
        db.sync();
        db.merge();
        db.execute("SAVE");
        db.execute("CONFIG", "SET", "appendonly", "no");
        db.execute("CONFIG", "SET", "appendonly", "yes");
        assertThat(db.stats().keys()).isEqualTo(2);
    }

    @Test
    void closingUnderLoadKeepsExactlyTheWritesThatReturned() throws Exception {
        Olivine db = Olivine.open(directory);
        AtomicLong returned = new AtomicLong();
        CountDownLatch busy = new CountDownLatch(500);
        Runnable writer =
                () ->
                        assertThatIllegalStateException()
                                .isThrownBy(
                                        () -> {
                                            while (true) {
                                                db.execute("INCR", "count");
                                                returned.incrementAndGet();
                                                busy.countDown();
                                            }
                                        });
        try (ExecutorService threads = Executors.newCachedThreadPool()) {
            List<Future<?>> tasks = new ArrayList<>();
            for (int i = 0; i < 6; i++) {
                tasks.add(threads.submit(writer));
            }
            busy.await();
            tasks.add(threads.submit(db::close));
            db.close();
            for (Future<?> task : tasks) {
                task.get();
            }
        }
        assertThatIllegalStateException().isThrownBy(db::batch);
        assertThatIllegalStateException().isThrownBy(db::sync);
        try (Olivine reopened = Olivine.open(directory)) {
            assertThat(reopened.get("count")).isEqualTo(returned.toString());
        }
    }

    private static Olivine.Builder listening() {
        return Olivine.builder().port(0).set("bind", "127.0.0.1");
    }

    /** Sends one command, and returns all that comes before the connection ends. */
    private static String ask(int port, String command) throws IOException {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            socket.setSoTimeout(60_000);
            socket.getOutputStream().write((command + "\r\n").getBytes(US_ASCII));
            socket.shutdownOutput();
            return new String(socket.getInputStream().readAllBytes(), US_ASCII);
        }
    }

    private static long count(String name) {
        return olivineThreads().stream().filter(thread -> thread.getName().equals(name)).count();
    }

    private static List<Thread> olivineThreads() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith("olivine-"))
                .toList();
    }
}
