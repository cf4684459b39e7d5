package dev.olivine.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.olivine.persistence.Persistence;
import dev.olivine.server.frontend.embedded.ErrorReply;
import dev.olivine.server.frontend.embedded.LocalClient;

import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** What callers in the server's own process see of a slow or failing disk, and of a shutdown. */
class LocalClientTest {
    private final MemoryDisk disk = new MemoryDisk(1);
    private final Stall stall = new Stall(disk, Duration.ofMinutes(1));

    @Test
    void aLostWriteFailsAndAReadBesideItIsRunAgain() throws Exception {
        disk.cannotMap();
        try (TestServer server = new TestServer(disk)) {
            call(server, "SET k old");
            stall.at("write", "incr.aof");
            Future<Object> write = untilItWaits(() -> call(server, "SET k new"));
            stall.reached.join();
            Future<Object> read = untilItWaits(() -> call(server, "GET k"));
            stall.succeeds.complete(false);
            assertThat(write.get())
                    .isEqualTo(new ErrorReply("MISCONF Errors writing to the AOF file: disk full"));
            assertThat(read.get()).isEqualTo("old".getBytes(UTF_8));
            disk.fault = (_, _) -> {};
        }
    }

    @Test
    void closeWaitsForACallInFlightAndRefusesLaterOnes() throws Exception {
        TestServer server = new TestServer(disk);
        stall.at("write", "incr.aof");
        Future<Object> write = untilItWaits(() -> call(server, "SET k v"));
        Future<Object> closed =
                untilItWaits(
                        () -> {
                            server.close();
                            return true;
                        });
        assertThatIllegalStateException().isThrownBy(() -> call(server, "PING"));
        stall.succeeds.complete(true);
        assertThat(List.of(write.get(), closed.get())).containsExactly("OK", true);
    }

    @Test
    void afterAFaultEveryCallIsRefusedWithItsCause() throws IOException {
        TestServer server = new TestServer(disk);
        RuntimeException fault = new RuntimeException("a bug");
        assertThatIllegalStateException()
                .isThrownBy(
                        () ->
                                server.server
                                        .localClients()
                                        .call(
                                                () -> {
                                                    server.server.abort(fault);
                                                    return "in doubt";
                                                }))
                .withCause(fault);
        assertThatIllegalStateException().isThrownBy(() -> call(server, "PING")).withCause(fault);
        assertThatThrownBy(server::close).isInstanceOf(IOException.class);
    }

    @Test
    void aSyncMakesWritesSurviveAPowerCutWhileARewriteIsStuck() throws Exception {
        try (TestServer server = new TestServer(disk, "--appendfsync", "no")) {
            Persistence persistence = server.server.persistence();
            stall.at("write", "2.base.rdb");
            Future<Object> rewrite = untilItWaits(persistence.rewrites()::rewrite);
            stall.reached.join();
            call(server, "SET k v");
            assertThat(persistence.sync()).isTrue();
            for (int cut = 0; cut < 10; cut++) {
                try (TestServer restarted = new TestServer(disk.afterPowerCut())) {
                    assertThat(restarted.client.call("GET k")).isEqualTo("v");
                }
            }
            Future<Object> second = untilItWaits(persistence.rewrites()::rewrite);
            stall.succeeds.complete(true);
            assertThat(List.of(rewrite.get(), second.get())).containsOnly(true);
            assertThat(disk.list(TestServer.LOG_DIRECTORY)).contains("appendonly.aof.3.base.rdb");
        }
    }

    @Test
    void callersThatArriveDuringASyncShareTheNext() throws Exception {
        try (TestServer server = new TestServer(disk, "--appendfsync", "no")) {
            AtomicInteger syncs = new AtomicInteger();
            disk.fault =
                    (step, _) -> {
                        if (step.equals("sync")) {
                            syncs.incrementAndGet();
                            stall.reached.complete(true);
                            stall.succeeds.join();
                        }
                    };
            List<Future<Object>> callers = new ArrayList<>();
            for (int i = 0; i < 8; i++) {
                call(server, "INCR k");
                callers.add(untilItWaits(server.server.persistence()::sync));
                stall.reached.join();
            }
            stall.succeeds.complete(true);
            for (Future<Object> caller : callers) {
                assertThat(caller.get()).isEqualTo(true);
            }
            assertThat(syncs).hasValue(2);
        }
    }

    @Test
    void aSyncThatFailsSaysSo() throws IOException {
        try (TestServer server = new TestServer(disk, "--appendfsync", "no")) {
            call(server, "SET k v");
            stall.succeeds.complete(false);
            stall.at("sync", "incr.aof");
            assertThatThrownBy(server.server.persistence()::sync).hasMessage("disk full");
            disk.fault = (_, _) -> {};
        }
    }

    private static Object call(TestServer server, String command) {
        try (LocalClient client = server.server.localClients().open()) {
            return client.execute(
                    Arrays.stream(command.split(" ")).map(word -> word.getBytes(UTF_8)).toList());
        }
    }

    /** Starts work on another thread, and returns once that thread is parked. */
    private static Future<Object> untilItWaits(Callable<Object> work) {
        FutureTask<Object> task = new FutureTask<>(work);
        Thread thread = Thread.ofPlatform().daemon().start(task);
        while (thread.getState() != Thread.State.WAITING) {
            assertThat(task).isNotDone();
            LockSupport.parkNanos(1_000_000);
        }
        return task;
    }
}
