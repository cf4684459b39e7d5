package dev.olivine.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Await;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.Peer;
import dev.olivine.it.harness.Program;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.harness.Threads;
import dev.olivine.it.nodes.Cluster;
import dev.olivine.it.nodes.Node;

import io.lettuce.core.RedisException;
import io.lettuce.core.RedisURI;
import io.lettuce.core.cluster.RedisClusterClient;

import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

import redis.clients.jedis.HostAndPort;

import java.net.SocketException;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;

/** Real cluster clients, with their default settings. Each test leaves one node dead. */
@ExtendWith(Fixtures.class)
class ClusterClientsIT {
    private static Cluster cluster;

    @BeforeAll
    static void start(Sandbox sandbox) {
        cluster = new Cluster(Cluster.newNodes(sandbox, 3));
    }

    @BeforeEach
    void mend() {
        cluster.start().awaitSettled();
    }

    @Test
    void lettuceAndJedisWriteOnThroughAKill() {
        Node seed = cluster.node(0);
        try (RedisClusterClient lettuce =
                        RedisClusterClient.create(RedisURI.create("127.0.0.1", seed.port()));
                var connection = lettuce.connect();
                var jedis =
                        redis.clients.jedis.RedisClusterClient.create(
                                new HostAndPort("127.0.0.1", seed.port()))) {
            List<BiConsumer<String, String>> writers =
                    List.of(
                            (key, value) -> setOnceMoreIfReset(connection.sync()::set, key, value),
                            jedis::set);
            AtomicIntegerArray written = new AtomicIntegerArray(writers.size());
            AtomicBoolean done = new AtomicBoolean();
            Threads threads =
                    new Threads()
                            .start(
                                    writers.size(),
                                    who -> {
                                        for (int i = 0;
                                                !done.get();
                                                i = written.incrementAndGet(who)) {
                                            writers.get(who).accept(who + ":" + i, "" + i);
                                        }
                                    });
            Runnable progress =
                    () ->
                            IntStream.range(0, writers.size())
                                    .forEach(
                                            who -> {
                                                int goal = written.get(who) + 30;
                                                Await.until(
                                                        "client " + who + " goes on",
                                                        () ->
                                                                written.get(who) > goal
                                                                        || !threads.running());
                                            });
            try {
                progress.run();

                seed.kill();
                progress.run();
            } finally {
                done.set(true);
                threads.join();
            }
            // Each reads what the other wrote.
            for (int i = 0; i < written.get(0); i++) {
                assertThat(jedis.get("0:" + i)).isEqualTo("" + i);
            }
            for (int i = 0; i < written.get(1); i++) {
                assertThat(connection.sync().get("1:" + i)).isEqualTo("" + i);
            }
        }
    }

    @Test
    @Tag("peer")
    void theCommandLineToolsWorkBeforeAndAfterAFailover(Sandbox sandbox) {
        Node dying = cluster.leaderOf("a");
        int port = cluster.nodesBut(dying).getFirst().port();
        int count = 0;
        for (boolean dead : List.of(false, true)) {
            if (dead) {
                dying.kill();
                cluster.leaderOf("a");
            }
            for (Peer peer : Peer.values()) {
                assertThat(output(sandbox.run(peer.tool("cli"), "-c", "-p", port, "INCR", "a")))
                        .isEqualTo(++count + "\n");
                assertThat(
                                output(
                                        sandbox.run(
                                                peer.tool("benchmark"),
                                                "--cluster",
                                                "-p",
                                                port,
                                                "-t",
                                                "set,get,incr",
                                                "-n",
                                                2000,
                                                "-c",
                                                6,
                                                "-P",
                                                16,
                                                "-r",
                                                1000,
                                                "--csv")))
                        .contains("\"SET\",", "\"GET\",", "\"INCR\",");
            }
        }
    }

    /** Lettuce fails the one command that a dying server had read, whichever server that is. */
    private static void setOnceMoreIfReset(
            BiConsumer<String, String> set, String key, String value) {
        try {
            set.accept(key, value);
        } catch (RedisException e) {
            assertThat(e).hasCauseInstanceOf(SocketException.class);
            set.accept(key, value);
        }
    }

    private static String output(Program program) {
        assertThat(program.exitCode()).as("%s", program).isZero();
        assertThat(program.stderr()).doesNotContainIgnoringCase("error");
        return program.stdout();
    }
}
