package dev.olivine.it.history;

import static dev.olivine.it.harness.Client.request;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.nodes.Cluster;
import dev.olivine.it.nodes.Node;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * Writes a little over twice the heap by default. Run it with {@code -DlagMegabytes=3000} when
 * Ratis changes.
 */
@ExtendWith(Fixtures.class)
@Tag("slow")
class SlowFollowerIT {
    private static final String VALUE = "v".repeat(100_000);
    private static final int CLIENTS = 8;
    private static final int PIPELINE = 10; // A megabyte.

    @Test
    @Timeout(value = 30, unit = TimeUnit.MINUTES)
    void leaderSurvivesAFollowerThatFallsBehindByFarMoreThanItsHeapHolds(Sandbox sandbox)
            throws Exception {
        List<Node> nodes = Cluster.newNodes(sandbox, 3);
        nodes.forEach(node -> node.javaOptions("-Xmx128m"));
        Cluster cluster = new Cluster(nodes).start().awaitSettled();
        String key = cluster.tags().getFirst();
        Node leader = cluster.leaderOf(key);
        Node slow = cluster.nodesBut(leader).getFirst();
        leader.connect().call("CONFIG", "SET", "auto-aof-rewrite-percentage", 0); // A large group.
        int each = Integer.getInteger("lagMegabytes", 280) / CLIENTS;
        Random random = new Random(Trial.SEED);

        try (ExecutorService threads = Executors.newFixedThreadPool(CLIENTS)) {
            List<Future<?>> writers = new ArrayList<>();
            for (int i = 0; i < CLIENTS; i++) {
                Client client = leader.connect();
                writers.add(threads.submit(() -> write(client, key, each)));
            }
            while (!writers.stream().allMatch(Future::isDone)) {
                slow.freeze();
                Thread.sleep(random.nextInt(300, 400)); // Less than an election's timeout.
                slow.thaw();
                Thread.sleep(50);
            }
            for (Future<?> writer : writers) {
                writer.get();
            }
        }

        assertThat(leader.isRunning()).isTrue();
    }

    private static void write(Client client, String key, int megabytes) {
        for (int i = 0; i < megabytes; i++) {
            client.write(request("SET", key, VALUE).repeat(PIPELINE));
            assertThat(Stream.generate(client::read).limit(PIPELINE))
                    .noneMatch(reply -> reply.isError());
        }
    }
}
