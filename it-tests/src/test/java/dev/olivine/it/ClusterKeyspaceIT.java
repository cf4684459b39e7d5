package dev.olivine.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Await;
import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.ParsedReply;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.nodes.Cluster;
import dev.olivine.it.nodes.Node;

import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** What spans a node's groups: eviction, and the commands on the whole database. */
@ExtendWith(Fixtures.class)
class ClusterKeyspaceIT {
    private static final String VALUE = "x".repeat(2000);

    private static Cluster cluster;

    @BeforeAll
    static void start(Sandbox sandbox) {
        cluster = new Cluster(Cluster.newNodes(sandbox, 3), "--cluster-election-timeout", "1000");
    }

    @BeforeEach
    void reset() {
        cluster.start().awaitSettled();
        for (Node node : cluster.nodes()) {
            node.connect().call("CONFIG", "SET", "maxmemory", 0);
            node.connect().call("FLUSHALL");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"allkeys-lru", "allkeys-lfu", "allkeys-random", "volatile-ttl"})
    void aSmallGroupGetsItsRoomFromALargeOneThatAnotherNodeLeads(String policy) {
        Client large = cluster.leaderOf("{a}").connect();
        Client small = cluster.leaderOf("{b}").connect();
        write(large, "{a}", 4000);
        Await.until("the follower has them", () -> usedBytes(small) > 4000L * VALUE.length());
        cluster.nodes()
                .forEach(node -> node.connect().call("CONFIG", "SET", "maxmemory-policy", policy));
        // The large group's leader has no limit, so it evicts only when it is asked to.
        long limit = usedBytes(small);
        small.call("CONFIG", "SET", "maxmemory", limit);

        write(small, "{b}", 200);

        assertThat(small.call("DBSIZE").number()).isGreaterThan(100);
        assertThat(large.call("DBSIZE").number()).isBetween(3600L, 3900L);
        Await.until("it is within its limit", () -> usedBytes(small) <= limit);
    }

    @Test
    void hotKeysAreThoseOfTheSelectedSlots() {
        Client leader = cluster.leaderOf("{a}").connect();
        long slot = leader.call("CLUSTER", "KEYSLOT", "{a}").number();
        for (long selected : new long[] {slot, slot + 1}) {
            leader.call("HOTKEYS", "START", "METRICS", 1, "NET", "SLOTS", 1, selected);
            leader.call("GET", "{a}");
            leader.call("HOTKEYS", "STOP");
            assertThat(leader.call("HOTKEYS", "GET").item(0).fields().get("by-net-bytes").items())
                    .hasSize(selected == slot ? 2 : 0);
        }
    }

    @Test
    void keysThatAreReadOnTheirLeaderOutliveNewerOnesThatAreNot() {
        Client reader = cluster.leaderOf("{a}").connect();
        Client writer = cluster.leaderOf("{b}").connect();
        cluster.nodes()
                .forEach(
                        node ->
                                node.connect()
                                        .call(
                                                "CONFIG",
                                                "SET",
                                                "maxmemory-policy",
                                                "allkeys-lfu",
                                                "lfu-log-factor",
                                                0));
        write(reader, "{a}", 1000);
        for (int i = 0; i < 5; i++) {
            reader.call(command("TOUCH", "{a}", 1000).toArray());
        }
        writer.call("CONFIG", "SET", "maxmemory", "4mb");

        write(writer, "{b}", 3000);

        assertThat(reader.call("DBSIZE").number()).isEqualTo(1000);
        assertThat(writer.call("DBSIZE").number()).isLessThan(1100);
    }

    @Test
    void aChangeOfLeaderIsAnErrorRatherThanAPartOfTheKeys() {
        Node leaving = cluster.leaderOf("{b}");
        write(leaving.connect(), "{b}", 100);
        leaving.server().stop();
        Node standIn = cluster.leaderOf("{b}");
        Map<String, Client> served = new HashMap<>();
        for (String command :
                List.of(
                        "SCAN 0",
                        "KEYS *",
                        "DBSIZE",
                        "KEYRANGE - +",
                        "RANDOMKEY",
                        "FLUSHALL",
                        "FLUSHDB",
                        "DELPREFIX {")) {
            served.put(command, standIn.connect());
            served.get(command).call("EXISTS", "{b}0");
        }
        Client redirected = standIn.connect();
        redirected.call("EXISTS", "{b}0");
        String cursor = standIn.connect().call("SCAN", 0, "COUNT", 1).item(0).text();
        assertThat(Long.parseLong(cursor)).isBetween(1L, (long) Integer.MAX_VALUE);

        cluster.start().awaitSettled();

        assertThat(cluster.leaderOf("{b}")).isEqualTo(leaving);
        assertThat(standIn.connect().attempt("SCAN", cursor).text())
                .startsWith("ERR invalid cursor");
        served.forEach(
                (command, client) -> {
                    assertThat(client.attempt((Object[]) command.split(" ")).text())
                            .as(command)
                            .startsWith("ERR this node has stopped leading");
                    client.call((Object[]) command.split(" "));
                });
        assertThat(redirected.attempt("GET", "{b}0").text()).startsWith("MOVED");
        redirected.expect("DBSIZE => :0");
        assertThat(scanAll(leaving.connect())).hasSize(100).doesNotHaveDuplicates();
    }

    private static List<String> scanAll(Client client) {
        List<String> keys = new ArrayList<>();
        String cursor = "0";
        do {
            ParsedReply reply = client.call("SCAN", cursor);
            cursor = "" + Integer.parseInt(reply.item(0).text()); // As clients parse it.
            keys.addAll(reply.item(1).texts());
        } while (!cursor.equals("0"));
        return keys;
    }

    /** Writes in small transactions, so that room is made all along. Later keys expire later. */
    private static void write(Client client, String tag, int count) {
        String script =
                "for i = ARGV[1], ARGV[1] + 19 do redis.call('SET', KEYS[1] .. i, ARGV[2], 'EX',"
                        + " 9000) end";
        for (int first = 0; first < count; first += 20) {
            client.call("EVAL", script, 1, tag, first, VALUE);
        }
    }

    private static List<String> command(String name, String tag, int count) {
        List<String> words = new ArrayList<>(List.of(name));
        IntStream.range(0, count).forEach(i -> words.add(tag + i));
        return words;
    }

    private static long usedBytes(Client client) {
        return Long.parseLong(client.info("memory").get("used_memory"));
    }
}
