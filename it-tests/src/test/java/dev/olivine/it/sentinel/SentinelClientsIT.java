package dev.olivine.it.sentinel;

import static dev.olivine.it.sentinel.WatchedServer.olivine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Await;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.Peer;
import dev.olivine.it.harness.Program;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.harness.Threads;

import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisException;
import io.lettuce.core.RedisURI;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.RedisSentinelClient;
import redis.clients.jedis.exceptions.JedisException;

import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;

/**
 * Each library knows only Sentinel's address, and counts in a key of its own until told to stop.
 */
@Tag("peer")
@ExtendWith(Fixtures.class)
class SentinelClientsIT {
    private static final List<String> COUNTERS = List.of("lettuce", "jedis", "ioredis", "redis-py");
    private static final int PACE_MILLIS = 10;

    @Test
    void everyLibraryFollowsAPlannedFailoverAndACrash(Sandbox sandbox) {
        WatchedServer first = olivine(sandbox).start();
        WatchedServer second = olivine(sandbox).startBehind(first);
        SentinelProcess sentinel = new SentinelProcess(Peer.VALKEY, sandbox, first.port());
        sentinel.awaitReplicas(second);
        int port = sentinel.port();
        Path scripts = Sandbox.CHECKOUT.resolve("it-tests/src/test");
        Program node =
                sandbox.run(
                        "env",
                        "NODE_PATH=" + Peer.HOME.resolve("node/node_modules"),
                        "node",
                        scripts.resolve("node/sentinel-counter.js"),
                        port);
        Program python =
                sandbox.run(
                        Peer.HOME.resolve("redis-py/bin/python"),
                        scripts.resolve("python/sentinel_counter.py"),
                        port);
        Threads java =
                new Threads()
                        .start(1, _ -> countWithLettuce(sentinel))
                        .start(1, _ -> countWithJedis(sentinel));
        awaitWritesOn(first);

        sentinel.failOverTo(second);
        awaitWritesOn(second);
        sentinel.awaitReplicas(first);
        second.process().kill();
        sentinel.awaitAutomaticFailoverTo(first);
        awaitWritesOn(first);

        first.call("SET", "stop", 1);
        java.join();
        assertThat(List.of(node.exitCode(), python.exitCode())).containsOnly(0);
    }

    private static void awaitWritesOn(WatchedServer primary) {
        for (String counter : COUNTERS) {
            long before = primary.call("INCRBY", counter, 0).number();
            Await.until(
                    counter + " writes to " + primary.port(),
                    () -> primary.call("GET", counter).number() > before + 5);
        }
    }

    private static void countWithLettuce(SentinelProcess sentinel) {
        RedisURI uri =
                RedisURI.Builder.sentinel("127.0.0.1", sentinel.port(), SentinelProcess.GROUP)
                        .build();
        try (RedisClient client = RedisClient.create(uri);
                var connection = client.connect()) {
            var redis = connection.sync();
            count(
                    sentinel,
                    RedisException.class,
                    () -> redis.incr("lettuce") > 0 && redis.get("stop") != null);
        }
    }

    private static void countWithJedis(SentinelProcess sentinel) {
        try (var redis =
                RedisSentinelClient.builder()
                        .masterName(SentinelProcess.GROUP)
                        .sentinels(Set.of(new HostAndPort("127.0.0.1", sentinel.port())))
                        .build()) {
            count(
                    sentinel,
                    JedisException.class,
                    () -> redis.incr("jedis") > 0 && redis.exists("stop"));
        }
    }

    /** Repeats a step until it returns true, or a failed test has ended the Sentinel. */
    private static void count(
            SentinelProcess sentinel,
            Class<? extends RuntimeException> expected,
            BooleanSupplier step) {
        while (sentinel.isAlive()) {
            try {
                if (step.getAsBoolean()) {
                    return;
                }
            } catch (RuntimeException duringFailover) {
                assertThat(duringFailover).isInstanceOf(expected);
            }
            Await.passingOf(PACE_MILLIS);
        }
    }
}
