package dev.olivine.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.generator.CommandGenerator;
import dev.olivine.it.generator.RandomArguments;
import dev.olivine.it.harness.Await;
import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Contents;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.ParsedReply;
import dev.olivine.it.harness.Peer;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.nodes.Cluster;
import dev.olivine.it.nodes.Node;

import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What a raw client sees of a cluster in which nothing fails. The error texts are Valkey 9.1's. The
 * keys b and f are in the first node's slots, c in the second's and a in the third's.
 */
@ExtendWith(Fixtures.class)
class ClusterCommandsIT {
    private static Cluster cluster;

    private Client first;
    private Client second;

    @BeforeAll
    static void start(Sandbox sandbox) {
        List<Node> nodes =
                Cluster.newNodes(sandbox, 3).stream()
                        .sorted(Comparator.comparingInt(Node::port))
                        .toList();
        // No election may come of a busy machine.
        cluster = new Cluster(nodes, "--cluster-election-timeout", "2000").start().awaitSettled();
    }

    @BeforeEach
    void connect() {
        cluster.nodes().forEach(node -> node.connect().call("FLUSHALL"));
        first = cluster.node(0).connect();
        second = cluster.node(1).connect();
    }

    @Test
    void aKeyIsServedByOneNodeAndTheOthersSayWhich() {
        first.expect(
                """
                SET b 1 => +OK
                GET a => -MOVED 15495 %s
                SET c 1 => -MOVED 7365 %s
                MGET b f => -CROSSSLOT Keys in request don't hash to the same slot
                MSET {b}1 x {b}2 y => +OK
                CLUSTER KEYSLOT {b}1 => :3300
                CLUSTER COUNTKEYSINSLOT 3300 => :3
                CLUSTER COUNTKEYSINSLOT 3301 => :0
                CLUSTER COUNTKEYSINSLOT 16384 => -ERR Invalid slot
                CLUSTER GETKEYSINSLOT 1 -1 => -ERR Invalid slot or number of keys
                ASKING => +OK
                """
                        .formatted(cluster.node(2).address(), cluster.node(1).address()));
        assertThat(first.call("CLUSTER", "GETKEYSINSLOT", 3300, 2).texts())
                .hasSize(2)
                .isSubsetOf("b", "{b}1", "{b}2");
    }

    @Test
    void slotsShardsNodesAndInfoTellOneStory() {
        String id = first.call("CLUSTER", "MYID").text();
        int port = cluster.node(0).port();
        Await.until(
                "every follower is shown",
                () ->
                        second.call("CLUSTER", "SLOTS").items().stream()
                                .allMatch(range -> range.items().size() == 5));
        assertThat(second.call("CLUSTER", "SLOTS").item(0).toString())
                .startsWith("[:0, :5460, [\"127.0.0.1\", :%d, \"%s\", []], [".formatted(port, id));
        Map<String, ParsedReply> shard = second.call("CLUSTER", "SHARDS").item(0).fields();
        assertThat(shard.get("slots")).hasToString("[:0, :5460]");
        assertThat(shard.get("nodes").items())
                .map(node -> node.fields().get("role").text())
                .containsExactly("master", "replica", "replica");
        assertThat(shard.get("nodes").item(0).fields())
                .containsOnlyKeys(
                        "id", "port", "ip", "endpoint", "role", "replication-offset", "health");
        assertThat(first.call("CLUSTER", "NODES").text())
                .hasLineCount(3)
                .containsPattern(
                        "%s 127.0.0.1:%d@%d myself,master - 0 0 \\d+ connected 0-5460\n"
                                .formatted(id, port, port + 10_000));
        assertThat(first.call("CLUSTER", "INFO").text())
                .contains(
                        "cluster_slots_ok:16384\r\n",
                        "cluster_known_nodes:3\r\n",
                        "cluster_size:3\r\n");
        assertThat(first.info())
                .containsEntry("cluster_enabled", "1")
                .containsEntry("role", "master")
                .containsEntry("connected_slaves", "2");
        assertThat(first.call("HELLO").fields().get("mode").text()).isEqualTo("cluster");
    }

    @Test
    void aFollowerServesReadsOnlyAfterReadonly() {
        first.expect(
                """
                SET b 1 => +OK
                WAIT 1 0 => :1
                WAIT 2 0 => :2
                WAITAOF 1 2 0 => [:1, :2]
                """);
        second.expect(
                """
                GET b => -MOVED 3300...
                READONLY => +OK
                """);
        Await.until("the follower has it", () -> second.attempt("GET", "b").text().equals("1"));
        second.expect(
                """
                EVAL_RO return(redis.call('get',KEYS[1])) 1 b => "1"
                SET b 2 => -MOVED 3300...
                READWRITE => +OK
                GET b => -MOVED 3300...
                """);
    }

    @Test
    void aTransactionKeepsToOneSlot() {
        second.expect(
                """
                WATCH c => +OK
                MULTI => +OK
                INCR c => +QUEUED
                COPY c {c}2 DB 0 => +QUEUED
                EXEC => [:1, :1]
                """);
        first.expect(
                """
                MULTI => +OK
                SET b 1 => +QUEUED
                SET f 1 => +QUEUED
                EXEC => -CROSSSLOT Keys in request don't hash to the same slot
                MULTI => +OK
                SET b 1 => +QUEUED
                GET a => -MOVED 15495...
                EXEC => -EXECABORT Transaction discarded because of previous errors.
                WATCH b => +OK
                SET b 2 => +OK
                MULTI => +OK
                SET b 3 => +QUEUED
                EXEC => *-1
                READONLY => +OK
                """);
        Await.until(
                "a follower has the copy", () -> first.attempt("GET", "{c}2").text().equals("1"));
    }

    @Test
    void aScriptKeepsToItsGroupOrWithFlagsToItsSlot() {
        second.expect(
                """
                EVAL return(redis.call('incr',KEYS[1])) 1 c => :1
                EVAL return(redis.call('incr','c')) 0 => :2
                EVAL return(redis.call('get','a')) 1 c => -ERR Attempted to access a non local key in a cluster node...
                EVAL return(1) 1 a => -MOVED 15495...
                """);
        assertThat(first.attempt("EVAL", "#!lua\nreturn redis.call('get', 'f')", 1, "b").text())
                .startsWith(
                        "ERR Script attempted to access keys that do not hash to the same slot");
        assertThat(
                        first.call(
                                        "EVAL",
                                        "#!lua flags=allow-cross-slot-keys\n"
                                                + "return redis.call('incr', 'f')",
                                        1,
                                        "b")
                                .number())
                .isOne();
        assertThat(first.attempt("EVAL", "#!lua flags=no-cluster\nreturn 1", 0).text())
                .contains("'no-cluster' flag is set");
    }

    @Test
    void aLibraryLoadedOnOneNodeCanBeCalledOnEvery() {
        String library =
                "#!lua name=counting\n"
                    + "redis.register_function('count', function(keys) return redis.call('incr',"
                    + " keys[1]) end)";
        assertThat(first.call("FUNCTION", "LOAD", library).text()).isEqualTo("counting");
        second.expect("FCALL count 1 c => :1");
        assertThat(second.call("FUNCTION", "LOAD", library).text()).isEqualTo("counting");
        assertThat(second.attempt("FUNCTION", "LOAD", library + " ").text())
                .contains("already exists");
        second.expect("FUNCTION DELETE counting => +OK");
        first.expect("FCALL count 1 b => -ERR Function not found");
    }

    @Test
    void aBlockedClientIsServedAndADueKeyGoesFromTheFollowersToo() {
        Client waiting = cluster.node(1).connect();
        waiting.write(Client.request("BLPOP", "c", 0));
        second.awaitStat("blocked_clients", 1);
        second.expect(
                """
                RPUSH c job => :1
                SET {c}ttl x PX 1 => +OK
                SET {c}kept x => +OK
                """);
        assertThat(waiting.read().texts()).containsExactly("c", "job");
        Await.until(
                "a follower has only the key that stays",
                () ->
                        first.call("CLUSTER", "GETKEYSINSLOT", 7365, 9)
                                .texts()
                                .equals(List.of("{c}kept")));
        Await.until("the leader has removed the other", () -> second.call("DBSIZE").number() == 1);
    }

    @Test
    void messagesReachSubscribersOnEveryNodeInOrder() {
        List<Client> subscribers = cluster.nodes().stream().map(Node::connect).toList();
        subscribers.forEach(subscriber -> subscriber.call("SUBSCRIBE", "news"));
        subscribers.forEach(subscriber -> subscriber.call("SSUBSCRIBE", "b"));
        first.callEach(200, i -> List.of("PUBLISH", "news", i));
        first.call(
                "EVAL", "redis.call('incr', KEYS[1]) redis.call('spublish', 'b', 'last')", 1, "b");
        for (Client subscriber : subscribers) {
            for (int i = 0; i < 200; i++) {
                assertThat(subscriber.read().texts()).containsExactly("message", "news", "" + i);
            }
            assertThat(subscriber.read().texts()).containsExactly("smessage", "b", "last");
            subscriber.close();
        }
    }

    @Test
    void aCommandOnTheWholeDatabaseIsAboutTheGroupsThatItsNodeLeads() {
        first.call("SET", "b", 1);
        second.expect(
                """
                SET c 1 => +OK
                DBSIZE => :1
                KEYS * => ["c"]
                SCAN 0 COUNT 1000 => ["0", ["c"]]
                RANDOMKEY => "c"
                FLUSHDB => +OK
                DBSIZE => :0
                """);
        first.expect("GET b => \"1\"");
        assertThat(first.info("keyspace")).containsOnlyKeys("db0");
    }

    @Test
    void whatCannotWorkInAClusterIsRefusedByName() {
        second.expect(
                """
                SELECT 0 => +OK
                SELECT 1 => -ERR DB index is out of range
                MOVE c 1 => -ERR DB index is out of range
                SWAPDB 0 0 => -ERR SWAPDB is not allowed in cluster mode
                REPLICAOF NO ONE => -ERR REPLICAOF not allowed in cluster mode.
                SYNC => -ERR SYNC is not allowed in cluster mode...
                SORT c BY w* => -ERR BY option of SORT denied in Cluster mode when keys formed by the pattern may be in different slots.
                SORT c BY {c}* GET # => []
                """);
        assertThat(second.attempt("CONFIG", "SET", "appendonly", "no").text())
                .contains("appendonly", "a cluster logs every write");
    }

    @Test
    void aFollowerEndsWithItsLeadersDataWhateverTheCommands() {
        List<CommandGenerator> families =
                Stream.of(Peer.values())
                        .flatMap(peer -> CommandGenerator.judgedBy(peer).stream())
                        .toList();
        Client namer = cluster.node(0).connect();
        RandomArguments random = new RandomArguments(1);
        first.call("READONLY");
        int compared = 0;
        for (int round = 0; round < 5; round++) {
            for (int step = 0; step < 300; step++) {
                List<String> words = random.pick(families).next(random).words();
                List<String> keys =
                        namer.attempt(
                                        Stream.concat(
                                                        Stream.of("COMMAND", "GETKEYS"),
                                                        words.stream())
                                                .toArray())
                                .texts();
                second.attempt(
                        words.stream()
                                .map(word -> keys.contains(word) ? "{c}" + word : word)
                                .toArray());
            }
            second.call("RESET");
            second.call("SET", "{c}round", round);
            String mark = "" + round;
            Await.until(
                    "the follower has caught up",
                    () -> first.attempt("GET", "{c}round").text().equals(mark));
            assertThat(contents(first)).isEqualTo(contents(second));
            compared += contents(first).size();
        }
        assertThat(compared).isGreaterThan(20);
    }

    private static Map<String, Contents.Entry> contents(Client client) {
        return Contents.of(client, client.call("CLUSTER", "GETKEYSINSLOT", 7365, 10_000).texts());
    }
}
