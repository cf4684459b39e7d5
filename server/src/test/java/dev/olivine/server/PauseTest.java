package dev.olivine.server;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** CLIENT PAUSE, and the switches that a client sets for itself. */
class PauseTest {
    private final AtomicLong now = new AtomicLong(TestServer.START_MILLIS);
    @AutoClose private final TestServer server = new TestServer(new MemoryDisk(1), now);
    private final InlineClient admin = server.client;
    @AutoClose private final InlineClient other = server.newClient();

    PauseTest() throws IOException {}

    @ParameterizedTest
    @ValueSource(strings = {"INCR n", "PUBLISH news x", "PFCOUNT n", "EVAL 'return 1' 0"})
    void whatMayWriteWaitsWhileEarlierRepliesAreSent(String command) throws IOException {
        admin.call("CLIENT PAUSE 600000 WRITE");
        other.send(List.of("CLIENT ID", command, "PING"));
        String id = other.read().toString().substring(1);
        admin.await("INFO clients", "blocked_clients:1");
        assertThat(admin.call("CLIENT UNBLOCK " + id)).isEqualTo(":0");
        assertThat(admin.call("EVAL \"#!lua flags=no-writes\\nreturn redis.call('get','n')\" 0"))
                .isEqualTo("(nil)");
        assertThat(other.hasReply()).isFalse();
        admin.call("CLIENT UNPAUSE");
        assertThat(other.read().toString()).startsWith(":");
        assertThat(other.read()).isEqualTo("+PONG");
    }

    @ParameterizedTest
    @ValueSource(strings = {"EVALSHA", "FCALL"})
    void aStoredScriptWaitsOnlyIfItMayWrite(String command) throws IOException {
        String reader = "Reader";
        String writer = "writer";
        if (command.equals("FCALL")) {
            admin.call(
                    "FUNCTION LOAD \"#!lua name=lib\\n"
                        + "local function one() return 1 end redis.register_function('writer', one)"
                        + " redis.register_function{function_name='reader', callback=one,"
                        + " flags={'no-writes'}}\"");
        } else {
            reader = admin.call("SCRIPT LOAD \"#!lua flags=no-writes\\nreturn 1\"");
            writer = admin.call("SCRIPT LOAD 'return 1'");
        }
        admin.call("CLIENT PAUSE 600000 WRITE");
        other.send(List.of(command + " " + writer + " 0"));
        admin.await("INFO clients", "blocked_clients:1");

        assertThat(admin.call(command + " " + reader + " 0")).isEqualTo(":1");
        admin.call("CLIENT UNPAUSE");
        assertThat(other.read()).isEqualTo(":1");
    }

    @Test
    void aTransactionWaitsOnlyIfItWrites() throws IOException {
        other.pipeline(List.of("MULTI", "INCR n"));
        admin.call("CLIENT PAUSE 600000 WRITE");
        other.send(List.of("EXEC"));
        admin.await("INFO clients", "blocked_clients:1");
        assertThat(admin.pipeline(List.of("MULTI", "GET n", "EXEC")).getLast())
                .isEqualTo(List.of("(nil)"));
        admin.call("CLIENT UNPAUSE");
        assertThat(other.read()).isEqualTo(List.of(":1"));
    }

    @Test
    void aPauseOfEverythingEndsByItselfAndABlockingCommandThenBlocks() throws IOException {
        admin.call("CLIENT PAUSE 30");
        other.send(List.of("BLPOP jobs 0"));
        assertThat(admin.call("INFO clients")).contains("paused_actions:none");
        admin.await("INFO clients", "total_blocking_keys:1");
        admin.call("RPUSH jobs a");
        assertThat(other.read()).isEqualTo(List.of("jobs", "a"));
    }

    @Test
    void nothingRunsForAClientThatLeavesWhileItWaits() throws IOException {
        admin.call("CLIENT PAUSE 600000 WRITE");
        other.send(List.of("SET k v"));
        admin.await("INFO clients", "blocked_clients:1");
        other.close();
        admin.await("INFO clients", "connected_clients:1");
        assertThat(admin.pipeline(List.of("CLIENT UNPAUSE", "EXISTS k"))).endsWith(":0");
    }

    @Test
    void dueKeysAreHiddenButStayUntilThePauseEnds() throws IOException {
        admin.pipeline(List.of("SET k v PX 10", "CLIENT PAUSE 600000 WRITE"));
        now.addAndGet(20);
        assertThat(admin.pipeline(List.of("GET k", "DBSIZE"))).containsExactly("(nil)", ":1");
        assertThat(admin.pipeline(List.of("CLIENT UNPAUSE", "GET k", "DBSIZE"))).endsWith(":0");
    }

    @Test
    void withNoTouchOnlyTouchIsAUse() throws IOException {
        admin.pipeline(List.of("SET k v", "CLIENT NO-TOUCH ON", "CLIENT NO-EVICT ON", "READONLY"));
        now.addAndGet(5000);
        assertThat(admin.pipeline(List.of("GET k", "OBJECT IDLETIME k"))).endsWith(":5");
        assertThat(admin.pipeline(List.of("TOUCH k", "OBJECT IDLETIME k"))).endsWith(":0");
        assertThat(admin.call("CLIENT INFO")).contains("flags=reT");
        now.addAndGet(5000);
        assertThat(admin.pipeline(List.of("RESET", "GET k", "OBJECT IDLETIME k"))).endsWith(":0");
        assertThat(admin.call("CLIENT INFO")).contains("flags=N");
    }
}
