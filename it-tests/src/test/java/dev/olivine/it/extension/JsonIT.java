package dev.olivine.it.extension;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Await;
import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.Rewrites;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.harness.ServerProcess;
import dev.olivine.it.nodes.Cluster;
import dev.olivine.it.nodes.Node;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.List;
import java.util.stream.Stream;

/** The daemon comes with JSON, and treats documents as it does its own types. */
@ExtendWith(Fixtures.class)
class JsonIT {
    @Test
    void itIsReportedAndSpeaksResp3(Client client) {
        assertThat(client.call("INFO", "modules").text()).contains("module:name=ReJSON,ver=80800");
        assertThat(client.call("COMMAND", "LIST", "FILTERBY", "MODULE", "ReJSON").texts())
                .containsExactlyInAnyOrderElementsOf(client.call("ACL", "CAT", "json").texts())
                .contains("json.get");
        client.call("HELLO", 3);
        client.expect(
                """
                JSON.SET k $ {"a":[1,2.5,"s"]} => +OK
                JSON.GET k FORMAT EXPAND $ => [[%["a", [:1, ,2.5, "s"]]]]
                JSON.NUMINCRBY k .a[0] 1 => [:2]
                JSON.TYPE k $.a => [["array"]]
                JSON.ARRPOP k FORMAT EXPAND1 $.a 0 => [:2]
                EVAL redis.setresp(3);redis.call('JSON.SET','k','$',"true");return(type(redis.call('JSON.GET','k','FORMAT','EXPAND')[1][1])) 1 k => "boolean"
                """);
    }

    @Test
    void itObeysAclRulesGivesEventsAndIsEvicted(Sandbox sandbox) {
        ServerProcess server =
                sandbox.start(
                        "--notify-keyspace-events",
                        "Kdg",
                        "--maxmemory",
                        "1mb",
                        "--maxmemory-policy",
                        "allkeys-lru");
        Client client = server.connect();
        Client listener = server.connect();
        listener.call("SUBSCRIBE", "__keyspace@0__:k");
        client.expect(
                """
                ACL SETUSER u on nopass +@json ~k => +OK
                AUTH u any => +OK
                JSON.SET k $ [1] => +OK
                JSON.MGET k other $ => -NOPERM...
                JSON.DEBUG MEMORY other => -NOPERM...
                JSON.FORGET k => :1
                JSON.MSET k $ 1 => +OK
                """);
        assertThat(Stream.generate(() -> listener.read().item(2).text()).limit(3))
                .containsExactly("json.set", "json.del", "json.mset");

        Client admin = server.connect();
        admin.callEach(300, i -> List.of("JSON.SET", "d" + i, "$", '"' + "x".repeat(10_000) + '"'));
        assertThat(admin.call("DBSIZE").number()).isBetween(50L, 105L);
    }

    @Test
    void documentsSurviveAKillAndReachAReplica(Sandbox sandbox, Sandbox elsewhere) {
        ServerProcess server = sandbox.start();
        Client client = server.connect();
        client.call("JSON.SET", "k", "$", "{\"a\":[1,2],\"b\":[3]}");
        Rewrites.rewrite(client);
        client.call("HELLO", 3);
        client.call("JSON.ARRPOP", "k", "FORMAT", "EXPAND", "$.a");
        server.kill();

        server = sandbox.start();
        client = server.connect();
        ServerProcess follower = elsewhere.start();
        follower.connect().call("REPLICAOF", "127.0.0.1", server.port());
        client.expect("JSON.ARRAPPEND k $[?length(@)==1] 4 => [:2, :2]");
        client.expect("WAIT 1 0 => :1");
        assertThat(follower.connect().call("JSON.GET", "k").text())
                .isEqualTo("{\"a\":[1,4],\"b\":[3,4]}");
    }

    @ParameterizedTest
    @ValueSource(strings = {"JSON.SET", "RESTORE"})
    void aReplicaThatMayLackTheModuleIsNeverSentADocument(String command, Sandbox sandbox) {
        ServerProcess server = sandbox.start();
        Client client = server.connect();
        client.call("JSON.SET", "k", "$", 1);
        String payload = client.call("DUMP", "k").text();
        assertThat(sync(server).read().text()).contains("ReJSON-RL", "replicas-have-modules");

        client.call("DEL", "k");
        Client replica = sync(server);
        Await.until(
                "it is in step",
                () -> client.info("replication").toString().contains("state=online"));
        client.call("SET", "before", 1);
        if (command.equals("RESTORE")) {
            client.call("RESTORE", "document", 0, payload);
        } else {
            client.call("JSON.SET", "document", "$", 1);
        }
        assertThat(replica.readUntilClosed()).contains("before").doesNotContain("document");

        client.call("CONFIG", "SET", "replicas-have-modules", "yes");
        assertThat(sync(server).read().text()).startsWith("FULLRESYNC");
    }

    @Test
    void aClusterKeepsDocumentsThroughAFailover(Sandbox sandbox) {
        Cluster cluster = new Cluster(Cluster.newNodes(sandbox, 3)).start().awaitSettled();
        Node leader = cluster.leaderOf("k");
        leader.connect()
                .expect(
                        """
                        JSON.SET k $ [1,2] => +OK
                        JSON.NUMINCRBY k $[::-1] 1 => "[3,2]"
                        JSON.MGET k other $ => -CROSSSLOT...
                        """);
        leader.kill();
        cluster.leaderOf("k").connect().expect("JSON.GET k => \"[2,3]\"");
    }

    /** Asks for a full sync as Redis does, which says nothing of its modules. */
    private static Client sync(ServerProcess server) {
        Client replica = server.connect();
        replica.write(Client.request("PSYNC", "?", -1));
        return replica;
    }
}
