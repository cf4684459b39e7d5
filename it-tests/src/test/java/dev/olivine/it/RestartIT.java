package dev.olivine.it;

import static dev.olivine.it.harness.Client.request;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Await;
import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Contents;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.FourCarriers;
import dev.olivine.it.harness.Rewrites;
import dev.olivine.it.harness.Sample;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.harness.ServerProcess;
import dev.olivine.it.harness.Threads;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

@ExtendWith(Fixtures.class)
@FourCarriers
class RestartIT {
    private static final int BRIEF_MILLIS = 1500;

    @Test
    void everyKindOfWriteSurvivesInTheLogInItsBaseAndInBoth(Sandbox sandbox) {
        ServerProcess server = sandbox.start();
        Sample.writeTo(server);
        server = assertSameAfterKill(server, sandbox);

        Rewrites.rewrite(server.connect());
        server = assertSameAfterKill(server, sandbox);

        Sample.writeTo(server);
        assertSameAfterKill(server, sandbox);
    }

    @ParameterizedTest
    @ValueSource(strings = {"yes", "no"})
    void restartNeitherExtendsADeadlineNorRevivesAKey(String appendonly, Sandbox sandbox) {
        ServerProcess server = sandbox.start("--appendonly", appendonly);
        Client client = server.connect();
        // One transaction, so that every edit comes before the deadline.
        client.call("MULTI");
        for (String key :
                List.of("plain", "counted", "appended", "kept", "renamed", "saved", "extended")) {
            client.call("SET", key, 5, "PX", BRIEF_MILLIS);
        }
        client.call("INCR", "counted");
        client.call("INCRBYFLOAT", "counted", 0.5);
        client.call("APPEND", "appended", "x");
        client.call("SET", "kept", 6, "KEEPTTL");
        client.call("RENAME", "renamed", "target");
        client.call("COPY", "plain", "copy");
        client.call("PERSIST", "saved");
        client.call("PEXPIREAT", "extended", 4400000000456L);
        client.call("EXEC");
        server.stop();
        Await.passingOf(BRIEF_MILLIS);

        sandbox.start("--appendonly", appendonly)
                .connect()
                .expect(
                        """
                        EXISTS plain counted appended kept renamed target copy => :0
                        MGET saved extended  => ["5", "5"]
                        TTL saved            => :-1
                        PEXPIRETIME extended => :4400000000456
                        """);
    }

    @Test
    void keyRecreatedAfterItExpiredKeepsOnlyItsSecondLife(Sandbox sandbox) {
        ServerProcess server = sandbox.start();
        Client client = server.connect();
        client.call("SET", "visits", 41, "PX", 5);
        Await.passingOf(6);
        client.call("INCR", "visits");
        server.kill();
        sandbox.start()
                .connect()
                .expect(
                        """
                        GET visits => "1"
                        TTL visits => :-1
                        """);
    }

    @Test
    void rewriteShrinksTheLogAndRemovesTheOldFiles(Sandbox sandbox) {
        Client client = sandbox.start().connect();
        client.callEach(20_000, _ -> List.of("INCR", "n"));
        Path oldIncrement = sandbox.data().file(".incr.aof");
        Rewrites.rewrite(client);
        Await.until("the old increment is gone", () -> !Files.exists(oldIncrement));
        assertThat(client.stat("aof_current_size")).isLessThan(1000);
    }

    @Test
    void logIsRewrittenByItselfOnceItHasGrown(Sandbox sandbox) {
        ServerProcess server = sandbox.start("--auto-aof-rewrite-min-size", "1mb");
        Client client = server.connect();
        client.callEach(500, i -> List.of("SET", "k", i + "x".repeat(1000)));
        assertThat(client.stat("aof_rewrites")).isZero();
        client.callEach(3000, i -> List.of("SET", "k", i + "x".repeat(1000)));
        Await.until("the log has shrunk", () -> client.stat("aof_current_size") <= 1 << 20);
        assertSameAfterKill(server, sandbox);
    }

    @Test
    void shutdownCommandExitsZeroWithoutAReply(Sandbox sandbox) {
        ServerProcess server = sandbox.start();
        Client client = server.connect();
        client.expect(
                """
                SHUTDOWN LATER => -ERR syntax error
                SET k v        => +OK
                """);
        client.write(request("SHUTDOWN"));
        assertThat(client.readUntilClosed()).isEmpty();
        assertThat(server.program().exitCode()).isZero();
        sandbox.start().connect().expect("GET k => \"v\"");
    }

    @Test
    void sigtermAnswersWhatHasArrivedAndLosesNoneOfIt(Sandbox sandbox) {
        ServerProcess server = sandbox.start();
        Client client = server.connect();
        client.call("SET", "large", "x".repeat(1 << 20));
        // The replies back up, so most of these are still waiting when the signal comes.
        client.write((request("GET", "large") + request("INCR", "n")).repeat(100));
        Threads stopping =
                new Threads().start(1, _ -> assertThat(server.program().terminate()).isZero());
        Await.until(
                "the signal has arrived",
                () -> server.program().stdout().contains("Shutting down"));
        assertThat(client.readUntilClosed()).endsWith(":100\r\n");
        stopping.join();
        sandbox.start().connect().expect("GET n => \"100\"");
    }

    @Test
    void longLoadLogsItsProgress(Sandbox sandbox) {
        ServerProcess server = sandbox.start("--auto-aof-rewrite-percentage", "0");
        server.connect().callEach(70, i -> List.of("SET", i, "x".repeat(1 << 20)));
        server.stop();
        assertThat(sandbox.start().program().stdout()).contains("incr.aof: 64 of 70 MB");
    }

    private static ServerProcess assertSameAfterKill(ServerProcess server, Sandbox sandbox) {
        var before = Contents.of(server);
        server.kill();
        ServerProcess restarted = sandbox.start();
        assertThat(Contents.of(restarted)).isNotEmpty().containsExactlyInAnyOrderEntriesOf(before);
        return restarted;
    }
}
