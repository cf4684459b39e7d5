package dev.olivine.server;

import static dev.olivine.server.ScriptTest.eval;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.olivine.server.commands.admin.ServerLifecycle.Saving;

import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

class BusyScriptTest {
    private static final String FOREVER = "while true do end";
    private static final String[] IMPATIENT = {"--busy-reply-threshold", "10"};

    private final MemoryDisk disk = new MemoryDisk(1);
    private final AtomicLong now = new AtomicLong(TestServer.START_MILLIS);

    @Test
    void aClientThatWaitsForALockIsToldBusyAndThePrunerGoesOnAfterwards() throws IOException {
        try (TestServer live = new TestServer(disk, now, "--busy-reply-threshold", "100");
                InlineClient runner = live.newClient()) {
            live.client.call("SET brief 1 PX 50");
            runner.send(List.of(eval(FOREVER), "PING"));
            // The first GET after the script's start waits for its shard.
            live.client.await("GET k", "-BUSY");
            now.addAndGet(100);

            assertThat(live.client.call("FUNCTION KILL")).contains("BUSY", "SCRIPT KILL");
            assertThat(live.client.call("SCRIPT KILL")).isEqualTo("+OK");
            assertThat(runner.read().toString()).startsWith("-ERR Script killed by user");
            assertThat(runner.read()).isEqualTo("+PONG");
            live.client.await("INFO stats", "expired_keys:1");
            assertThat(live.client.call("SCRIPT KILL")).startsWith("-NOTBUSY");
        }
    }

    @Test
    void aKillFindsAScriptThatHoldsItsLocksButIsStillBeingCompiled() throws IOException {
        try (TestServer live = new TestServer(disk, IMPATIENT);
                InlineClient runner = live.newClient()) {
            runner.send(List.of("MULTI", "CLIENT SETNAME begun", eval(FOREVER), "EXEC"));
            // CLIENT LIST needs no lock. If it comes too late, it is told BUSY.
            String seen = "";
            while (!seen.contains("name=begun") && !seen.startsWith("-BUSY")) {
                seen = live.client.call("CLIENT LIST");
            }

            assertThat(live.client.call("SCRIPT KILL")).isEqualTo("+OK");
        }
    }

    @Test
    void anExecThatIsRefusedEndsItsTransactionAndItsWatch() throws IOException {
        try (TestServer live = new TestServer(disk, IMPATIENT);
                InlineClient runner = live.newClient();
                InlineClient other = live.newClient()) {
            other.pipeline(List.of("WATCH k", "MULTI", "INCR n"));
            runner.send(List.of(eval(FOREVER)));
            live.client.await("PING", "-BUSY");

            assertThat(other.call("EXEC")).startsWith("-EXECABORT").contains("BUSY");
            live.client.call("SCRIPT KILL");
            runner.read();
            live.client.call("SET k 1");
            assertThat(other.pipeline(List.of("MULTI", "INCR n", "EXEC")).getLast())
                    .isEqualTo(List.of(":1"));
        }
    }

    @Test
    void aBusyFunctionIsDescribedAndKilled() throws IOException {
        try (TestServer live = new TestServer(disk, IMPATIENT);
                InlineClient runner = live.newClient()) {
            live.client.call(FunctionTest.load("a", "spin", "(function() " + FOREVER + " end)()"));
            runner.send(List.of("FCALL spin 1 k"));
            live.client.await("PING", "FUNCTION KILL");

            assertThat(live.client.call("FUNCTION STATS"))
                    .contains("name, spin, command, [FCALL, spin, 1, k]");
            assertThat(live.client.call("FUNCTION KILL")).isEqualTo("+OK");
            assertThat(runner.read().toString())
                    .startsWith("-ERR Script killed by user with FUNCTION KILL");
        }
    }

    @Test
    void aBusyScriptThatEndsByItselfKeepsItsWrites() throws IOException {
        try (TestServer live = new TestServer(disk, "--busy-reply-threshold", "0")) {
            String count =
                    "for i=1,2000 do redis.call('incr','n') end return redis.call('get','n')";
            assertThat(
                            live.client
                                    .pipeline(List.of("BGREWRITEAOF", eval(count), eval(count)))
                                    .getLast())
                    .isEqualTo("4000");
            live.client.awaitRewrite();
            try (TestServer restarted = new TestServer(disk.afterKill())) {
                assertThat(restarted.client.call("GET n")).isEqualTo("4000");
            }
        }
    }

    @Test
    void aShutdownSavesThoughTheEndlessScriptIsSentAgain() throws IOException {
        try (TestServer live = new TestServer(disk, IMPATIENT);
                InlineClient runner = live.newClient()) {
            runner.send(List.of("SET k 1", eval(FOREVER), eval(FOREVER)));
            live.client.await("PING", "-BUSY");

            live.server.shutDown(Saving.SAVE, false, false);

            assertThat(runner.read()).isEqualTo("+OK");
            assertThat(runner.read().toString()).contains("killed");
            assertThat(runner.read().toString()).contains("shutting down");
            assertThat(disk.contents()).containsKey(TestServer.DIRECTORY.resolve("dump.rdb"));
        }
    }

    @Test
    void scriptsRunAgainAfterAShutdownThatFailed() throws IOException {
        try (TestServer live = new TestServer(disk, IMPATIENT);
                InlineClient runner = live.newClient()) {
            runner.send(List.of(eval(FOREVER)));
            live.client.await("PING", "-BUSY");
            disk.fault =
                    (_, _) -> {
                        throw new IOException("No space left on device");
                    };
            assertThatThrownBy(() -> live.server.shutDown(Saving.SAVE, false, false))
                    .isInstanceOf(IOException.class);
            disk.fault = (_, _) -> {};

            assertThat(live.client.call(eval("return 1"))).isEqualTo(":1");
        }
    }

    @Test
    void aScriptThatHasWrittenEndsOnlyWithTheServerAndLeavesNothing() throws IOException {
        try (TestServer live = new TestServer(disk, IMPATIENT);
                InlineClient runner = live.newClient()) {
            live.client.call("SET k before");
            runner.send(
                    List.of(
                            "MULTI",
                            eval("redis.call('set','k','half') " + FOREVER),
                            "SET j 1",
                            "EXEC"));
            live.client.await("PING", "-BUSY");

            assertThat(live.client.call("SCRIPT KILL")).startsWith("-UNKILLABLE");
            assertThatThrownBy(() -> live.server.shutDown(Saving.SAVE, false, false))
                    .hasMessageContaining("NOSAVE");
            live.server.shutDown(Saving.NOSAVE, false, false);

            assertThat(List.of(runner.read(), runner.read(), runner.read()))
                    .containsExactly("+OK", "+QUEUED", "+QUEUED");
            assertThatThrownBy(runner::read)
                    .as("EXEC has no reply")
                    .isInstanceOf(IOException.class);
            assertThat(live.client.call("GET k")).startsWith("-BUSY");
        }
        try (TestServer restarted = new TestServer(disk.afterKill())) {
            assertThat(restarted.client.call("MGET k j")).isEqualTo("[before, (nil)]");
        }
    }
}
