package dev.olivine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import static java.nio.charset.StandardCharsets.US_ASCII;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

class OlivineApiTest {
    private final AtomicLong now = new AtomicLong(1_800_000_000_000L);
    private final Olivine.Builder builder =
            Olivine.builder().clock(() -> Instant.ofEpochMilli(now.get()));
    private final Olivine db = builder.start();

    @AfterEach
    void close() {
        db.close();
    }

    @Test
    void theLevelOfTheHostsLogCannotBeSet() {
        try (Olivine embedded = Olivine.builder().start()) {
            assertThatThrownBy(() -> embedded.execute("CONFIG", "SET", "loglevel", "debug"))
                    .hasMessageContaining("for the daemon only");
        }
    }

    @Test
    void anyBytesSurviveAndNoArrayIsShared() {
        byte[] key = {0, (byte) 0x80, (byte) 0xFF, '\r', '\n'};
        byte[] value = key.clone();
        db.put(key, value);
        value[0] = 1;
        db.get(key)[1] = 1;
        assertThat(db.get(key)).isEqualTo(key);
        db.put("", "");
        assertThat(db.get(new byte[0])).isEmpty();
        db.put("schlüssel", "値");
        assertThat(db.get("schlüssel")).isEqualTo("値");
        assertThat(db.execute("STRLEN", "schlüssel")).isEqualTo(3L);
        assertThat(List.of(db.exists(key), db.delete(key), db.exists(key), db.delete(key)))
                .containsExactly(true, true, false, false);
        assertThat(db.get(key)).isNull();
    }

    @Test
    void ttlsFollowTheGivenClock() {
        db.put("k", "v", Duration.ofHours(1));
        now.addAndGet(60_000);
        assertThat(db.ttl("k")).hasMinutes(59);
        assertThat(List.of(db.persist("k"), db.persist("k"))).containsExactly(true, false);
        assertThat(db.ttl("k")).isEqualTo(Olivine.NO_TTL);
        assertThat(db.expire("k", Duration.ofNanos(1))).isTrue();
        assertThat(db.ttl("k")).hasMillis(1);
        now.addAndGet(2);
        assertThat(db.ttl("k")).isNull();
        assertThat(db.expire("k", Duration.ofHours(1))).isFalse();
    }

    @Test
    void deletingExpiredKeysFreesAndCountsThoseThatAreDue() {
        // No time passes for the background pruner, so it finds nothing to take first.
        builder.clock(
                () ->
                        Instant.ofEpochMilli(
                                Thread.currentThread().getName().equals("olivine-timer")
                                        ? 0
                                        : now.get()));
        try (Olivine store = builder.start()) {
            for (int i = 1; i <= 1_000; i++) {
                store.put("k" + i, "v", Duration.ofSeconds(i));
            }
            now.addAndGet(600_001);
            assertThat(store.deleteExpiredKeys(Duration.ofMinutes(1))).isEqualTo(600);
            assertThat(store.stats().keys()).isEqualTo(400);
            assertThat(store.deleteExpiredKeys(Duration.ZERO)).isZero();
            assertThat(store.deleteExpiredKeys(Duration.ofDays(365_000))).isZero();
        }
    }

    @Test
    void badArgumentsChangeNothing() {
        assertThatIllegalArgumentException().isThrownBy(() -> db.put("k", "v", Duration.ZERO));
        assertThatIllegalArgumentException().isThrownBy(() -> db.put("k", "v", Olivine.NO_TTL));
        assertThatIllegalArgumentException().isThrownBy(() -> db.execute("SET", "k", List.of()));
        assertThatNullPointerException().isThrownBy(() -> db.put(new byte[1], null));
        assertThat(db.stats().keys()).isZero();
    }

    @Test
    void repliesArePlainValuesAndErrorsAreThrown() {
        assertThat(db.execute("SET", "n", 1.5)).isEqualTo("OK");
        assertThat(db.execute("GET", "n")).isEqualTo("1.5".getBytes(US_ASCII));
        assertThat(db.executeText("MGET", "n", "none")).isEqualTo(Arrays.asList("1.5", null));
        assertThat(db.executeText("SCAN", 0)).isEqualTo(List.of("0", List.of("n")));
        assertThatExceptionOfType(OlivineException.class)
                .isThrownBy(() -> db.execute("INCR", "n"))
                .withMessage("ERR value is not an integer or out of range");
    }

    @ParameterizedTest
    @CsvSource({
        "multi, ''",
        "EXEC, ''",
        "discard, ''",
        "WATCH, k",
        "unwatch, ''",
        "Select, 1",
        "auth, secret",
        "hello, 3",
        "reset, ''",
        "quit, ''",
        "client, setname",
        "CLIENT, SETINFO"
    })
    void aCommandThatWouldNotLastIsRefusedOutsideASession(String command, String argument) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> db.execute(command, argument))
                .withMessageContaining("session()");
    }

    @Test
    void aSessionKeepsItsStateToItselfAndNeedsNoPassword() {
        db.execute("CONFIG", "SET", "requirepass", "secret");
        try (Session session = db.session()) {
            session.execute("RESET");
            session.execute("HELLO", 3);
            session.execute("SELECT", 1);
            session.execute("MULTI");
            session.execute("SET", "k", "v");
            session.execute("INCR", "k");
            session.execute("GET", "none");
            session.execute("CONFIG", "GET", "databases");
            session.execute("INFO", "cluster");
            List<?> replies = (List<?>) session.executeText("EXEC");
            assertThat(replies.get(1)).isInstanceOf(OlivineException.class);
            assertThat(replies.subList(2, 5))
                    .isEqualTo(
                            Arrays.asList(
                                    null,
                                    List.of("databases", "16"),
                                    "# Cluster\r\ncluster_enabled:0\r\n"));
            assertThat(db.exists("k")).isFalse();
            session.execute("QUIT");
            assertThatIllegalStateException().isThrownBy(() -> session.execute("PING"));
        }
    }

    @Test
    void theLimitsOfAConnectionApplyAndNoBufferIsKept() {
        db.put("big", "x".repeat(3 << 20));
        db.execute(
                "CONFIG",
                "SET",
                "proto-max-bulk-len",
                "2mb",
                "client-query-buffer-limit",
                "1mb",
                "client-output-buffer-limit",
                "normal 1mb 0 0");
        assertThatThrownBy(() -> db.put(new byte[1], new byte[3 << 20]))
                .hasMessageContaining("proto-max-bulk-len");
        assertThatThrownBy(() -> db.get("big")).hasMessageContaining("client-output-buffer-limit");
        try (Session session = db.session()) {
            session.execute("WATCH", "big");
            session.execute("MULTI");
            session.execute("DEL", "big");
            assertThatThrownBy(() -> session.execute("SET", "k", new byte[3 << 19]))
                    .hasMessageContaining("client-query-buffer-limit");
            assertThatThrownBy(() -> session.execute("EXEC")).hasMessageStartingWith("EXECABORT");
            session.execute("WATCH", "big");
        }
        assertThat(db.exists("big")).isTrue();
        // What is left is the INFO request itself.
        assertThat((String) db.executeText("INFO", "memory"))
                .containsPattern("mem_clients_normal:\\d{1,2}\r");
    }

    @Test
    void withNoDirectoryWhateverNeedsAFileIsAnError() {
        for (String command :
                List.of(
                        "SAVE",
                        "BGSAVE",
                        "BGREWRITEAOF",
                        "SHUTDOWN,SAVE",
                        "CONFIG,SET,appendonly,yes",
                        "CONFIG,SET,save,60 1",
                        "CONFIG,SET,aof-rewrite-cron,@daily")) {
            String[] words = command.split(",", -1);
            assertThatThrownBy(() -> db.execute(words[0], Arrays.stream(words).skip(1).toArray()))
                    .as(command)
                    .hasMessageContaining("no data directory");
        }
        assertThatThrownBy(db::sync).hasMessageContaining("has no log");
        assertThatThrownBy(db::merge).hasMessageContaining("has no log");
        assertThatIllegalStateException().isThrownBy(db::port).withMessageContaining("no socket");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    maxmemroy  | 1mb   | the nearest is 'maxmemory'
                    maxmemory  | lots  | bad value for 'maxmemory'
                    port       | 70000 | bad value for 'port'
                    rdma-port  | 6380  | has no RDMA
                    LogFile    | x.log | for the daemon only
                    pidfile    | x.pid | for the daemon only
                    daemonize  | yes   | for the daemon only
                    rename-command | GET x | for the daemon only
                    appendonly | yes   | needs a data directory
                    values-on-disk | yes | appendonly
                    save       | 60 1  | needs a data directory
                    """)
    void aSettingThatCannotBeHonouredStopsTheStart(String name, String value, String reason) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> builder.set(name, value).start())
                .withMessageContaining(reason);
    }

    @Test
    void aMergeShrinksTheLogAndKeepsTheData(@TempDir Path directory) {
        try (Olivine durable = builder.directory(directory).start()) {
            for (int i = 0; i < 200; i++) {
                durable.put("kept", "x".repeat(1000) + i);
            }
            durable.put("expiring", "v", Duration.ofHours(1));
            assertThat(durable.stats().logBytes()).isGreaterThan(200_000);
            durable.merge();
            Stats stats = durable.stats();
            assertThat(stats.logBytes()).isBetween(1_000L, 2_000L);
            assertThat(stats.memoryBytes()).isGreaterThan(db.stats().memoryBytes() + 1000);
            assertThat(List.of(stats.keys(), stats.expiringKeys())).containsExactly(2L, 1L);
        }
        now.addAndGet(60_000);
        try (Olivine reopened = builder.start()) {
            assertThat(reopened.get("kept")).endsWith("x199");
            assertThat(reopened.ttl("expiring")).hasMinutes(59);
        }
    }

    @Test
    void withTheLogOffClosingSavesASnapshot(@TempDir Path directory) {
        try (Olivine unlogged = builder.directory(directory).set("appendonly", "no").start()) {
            unlogged.put("k", "v");
            assertThatThrownBy(unlogged::sync).hasMessageContaining("appendonly yes");
        }
        try (Olivine reopened = builder.start()) {
            assertThat(reopened.get("k")).isEqualTo("v");
        }
    }
}
