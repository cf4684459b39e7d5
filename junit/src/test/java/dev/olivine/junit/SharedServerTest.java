package dev.olivine.junit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.olivine.Olivine;

import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.SetArgs;
import io.lettuce.core.api.sync.RedisCommands;

import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;

/** The annotation as its users have it, with one client for the whole class. */
@OlivineTest(settings = {"maxmemory 10mb", "requirepass p@ss w/rd+"})
class SharedServerTest {
    private static RedisClient client;
    private static RedisCommands<String, String> redis;
    private static int port;

    private final OlivineServer fromConstructor;

    SharedServerTest(OlivineServer server) {
        fromConstructor = server;
    }

    @BeforeAll
    static void connect(OlivineServer server) {
        client = RedisClient.create(RedisURI.create(server.uri()));
        redis = client.connect().sync();
        port = server.port();
    }

    @AfterAll
    static void disconnect() {
        try {
            assertThat(redis.ping()).isEqualTo("PONG");
        } finally {
            client.close();
        }
    }

    @RepeatedTest(2)
    void eachTestFindsTheKeysSettingsUsersAndClockAsNew(Olivine store, TestClock clock) {
        assertThat(redis.info("keyspace")).doesNotContain("db");
        assertThat(redis.configGet("maxmemory")).containsValue("10485760");
        assertThat(clock.instant()).isBeforeOrEqualTo(Instant.now());
        assertThat(redis.aclUsers()).containsExactly("default");
        store.execute("ACL", "SETUSER", "added");
        store.put("here", "1");
        store.execute("COPY", "here", "there", "DB", 3);
        redis.configSet("maxmemory", "1");
        store.execute("ACL", "SETUSER", "default", "-info");
        clock.advance(Duration.ofDays(1));
    }

    @Test
    void aTtlFollowsTheClockToTheMillisecond(TestClock clock) {
        redis.set("session", "alice", SetArgs.Builder.ex(3600));
        clock.advance(Duration.ofMinutes(59));
        assertThat(redis.pttl("session")).isEqualTo(60_000);
        clock.advance(Duration.ofMillis(59_999));
        assertThat(redis.get("session")).isEqualTo("alice");
        clock.advance(Duration.ofMillis(1));
        assertThat(redis.get("session")).isNull();
    }

    @Test
    void aViewInAnotherZoneMovesWithTheClockAndNeitherGoesBack(TestClock clock) {
        TestClock tokyo = clock.withZone(ZoneId.of("Asia/Tokyo"));
        Instant before = tokyo.instant();
        clock.advance(Duration.ofHours(1));
        assertThat(tokyo.instant()).isEqualTo(before.plusSeconds(3600));
        assertThatIllegalArgumentException().isThrownBy(() -> clock.advance(Duration.ofMillis(-1)));
    }

    @Test
    @OlivineTest(ticking = true)
    void anAnnotatedMethodHasItsOwnServerAndSoHasItsConstructor(OlivineServer own) {
        assertThat(own).isSameAs(fromConstructor);
        assertThat(own.port()).isNotEqualTo(port);
        assertThat(own.uri()).hasToString("redis://127.0.0.1:" + own.port());
        Instant before = own.clock().instant();
        assertThat(redis.ping()).isEqualTo("PONG");
        assertThat(own.clock().instant()).isAfter(before);
    }

    @Nested
    class Inside {
        @RepeatedTest(2)
        void aNestedClassSharesTheServerAndFindsItEmpty(OlivineServer server) {
            assertThat(server.port()).isEqualTo(port);
            assertThat(redis.incr("runs")).isOne();
        }
    }

    @Nested
    @OlivineTest(settings = "databases 2")
    class Annotated {
        @Test
        void anAnnotatedNestedClassHasItsOwnServer(OlivineServer server) {
            assertThat(server.port()).isNotEqualTo(port);
            assertThat(server.store().executeText("CONFIG", "GET", "databases"))
                    .isEqualTo(List.of("databases", "2"));
        }
    }
}
