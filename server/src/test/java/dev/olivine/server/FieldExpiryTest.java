package dev.olivine.server;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

/** The deadlines of a hash's fields, on a clock that moves only when told. */
class FieldExpiryTest {
    private final AtomicLong now = new AtomicLong(TestServer.START_MILLIS);
    private final MemoryDisk disk = new MemoryDisk(1);

    @Test
    void theKeyVanishesWithItsLastField() throws IOException {
        try (TestServer server = new TestServer(disk, now)) {
            InlineClient client = server.client;
            client.call("HSETEX h EX 10 FIELDS 1 a 1");
            client.call("HSETEX h EX 20 FIELDS 1 b 2");
            now.addAndGet(10_001);
            assertThat(client.call("HGETALL h")).isEqualTo("[b, 2]");
            assertThat(client.call("HPTTL h FIELDS 2 a b")).isEqualTo("[:-2, :9999]");
            now.addAndGet(10_000);
            assertThat(client.call("KEYS *")).isEqualTo("[]");
            assertThat(client.call("EXISTS h")).isEqualTo(":0");
        }
    }

    @Test
    void fieldsThatNobodyTouchesAreReclaimed() throws IOException {
        try (TestServer server = new TestServer(disk, now)) {
            InlineClient client = server.client;
            client.call("HSET kept stays 1");
            addExpiring(client, "kept", 3000);
            addExpiring(client, "gone", 3000);
            client.call("RENAME gone renamed");
            now.addAndGet(10_001);
            client.await("INFO stats", "expired_fields:6000\r");
            assertThat(client.call("DBSIZE")).isEqualTo(":1");
            assertThat(client.call("HGETALL kept")).isEqualTo("[stays, 1]");
        }
    }

    @Test
    void dueFieldsAreHiddenBeforeTheyAreReclaimed() throws IOException {
        try (TestServer server = new TestServer(disk, now)) {
            InlineClient client = server.client;
            client.call("HSET h stays 1");
            addExpiring(client, "h", 10_000);
            client.pipeline(
                    List.of(
                            "MULTI",
                            "HKEYS h",
                            "HRANDFIELD h -2",
                            "HRANDFIELD h 5",
                            "HSCAN h 0 COUNT 99999",
                            "HINCRBY h f7 1"));
            now.addAndGet(10_001);
            assertThat(client.call("EXEC"))
                    .isEqualTo("[[stays], [stays, stays], [stays], [0, [stays, 1]], :1]");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "HEXPIRE h 10 FIELDS 1 a",
                "HGETEX h PX 10000 FIELDS 1 a",
                "HSETEX h EX 10 FIELDS 1 a 2",
                "HEXPIRE h 10 FIELDS 1 a;HINCRBY h a 1",
                "HEXPIRE h 10 FIELDS 1 a;HINCRBYFLOAT h a 0.5",
                "HEXPIRE h 10 FIELDS 1 a;HSETNX h a 2",
                "HEXPIRE h 10 FIELDS 1 a;HSETEX h KEEPTTL FIELDS 1 a 2",
                "HEXPIRE h 10 FIELDS 1 a;BGREWRITEAOF;HINCRBY h a 1"
            })
    void aRestartNeitherExtendsATtlNorRevivesAField(String commands) throws IOException {
        try (TestServer server = new TestServer(disk, now)) {
            server.client.call("HSET h a 1 b 1");
            for (String command : commands.split(";", -1)) {
                server.client.call(command);
                server.client.awaitRewrite();
            }
        }
        assertThat(afterDowntime(4000, "HPTTL h FIELDS 2 a b")).isEqualTo("[:6000, :-1]");
        assertThat(afterDowntime(6001, "HGETALL h")).isEqualTo("[b, 1]");
    }

    @ParameterizedTest
    @CsvSource({
        "0,HPERSIST h FIELDS 1 a,5",
        "0,HGETEX h PERSIST FIELDS 1 a,5",
        "0,HEXPIRE h 1000 GT FIELDS 1 a,5",
        "10001,HINCRBY h a 1,1",
        "10001,HSETNX h a 2,2",
        "10001,HSETEX h KEEPTTL FIELDS 1 a 3,3",
        "10001,HPERSIST h FIELDS 1 a,(nil)"
    })
    void aDeadlineThatWasReplacedHasNoSayInTheReplay(int waitMillis, String command, String value)
            throws IOException {
        try (TestServer server = new TestServer(disk, now)) {
            server.client.call("HSETEX h EX 10 FIELDS 1 a 5");
            now.addAndGet(waitMillis);
            server.client.call(command);
        }
        assertThat(afterDowntime(60_000, "HGET h a")).isEqualTo(value);
    }

    @Test
    void theLatestDeadlineOfAllSurvivesARewrite() throws IOException {
        try (TestServer server = new TestServer(disk, now)) {
            server.client.call("HSETEX h PXAT " + Long.MAX_VALUE + " FIELDS 1 a 1");
            server.client.call("BGREWRITEAOF");
            server.client.awaitRewrite();
        }
        assertThat(afterDowntime(0, "HPEXPIRETIME h FIELDS 1 a"))
                .isEqualTo("[:" + Long.MAX_VALUE + "]");
    }

    @ParameterizedTest
    @ValueSource(strings = {"RENAME h other", "RENAMENX h other", "MOVE h 1", "COPY h other"})
    void aHashThatMovesWhileItsFieldsAreBeingReclaimedReplaysAsItLives(String command)
            throws IOException {
        try (TestServer server = new TestServer(disk, now)) {
            for (int fields = 200; fields < 2400; fields += 150) {
                server.client.call("FLUSHALL");
                addExpiring(server.client, "h", fields);
                now.addAndGet(10_001);
                server.client.call(command);
                try (TestServer restarted = new TestServer(disk.afterKill(), now)) {
                    assertThat(restarted.client.state()).isEmpty();
                }
            }
        }
    }

    private String afterDowntime(long millis, String command) throws IOException {
        now.addAndGet(millis);
        try (TestServer restarted = new TestServer(disk, now)) {
            return restarted.client.call(command);
        }
    }

    private static void addExpiring(InlineClient client, String key, int count) throws IOException {
        client.pipeline(
                IntStream.range(0, count)
                        .mapToObj(i -> "HSETEX " + key + " EX 10 FIELDS 1 f" + i + " 5")
                        .toList());
    }
}
