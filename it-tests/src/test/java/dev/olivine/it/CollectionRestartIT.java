package dev.olivine.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Await;
import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.harness.ServerProcess;

import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.List;

@ExtendWith(Fixtures.class)
class CollectionRestartIT {
    private static final int BRIEF_MILLIS = 300;

    @ParameterizedTest
    @ValueSource(strings = {"yes", "no"})
    void whatWasPoppedOrFellDueStaysGoneAfterEachRestart(String appendonly, Sandbox sandbox) {
        ServerProcess server = sandbox.start("--appendonly", appendonly);
        Client client = server.connect();
        client.expect(
                """
                RPUSH work w1 w2 w3 w4 w5 w6   => :6
                LPOP work                      => "w1"
                BRPOP work 0                   => ["work", "w6"]
                BLMPOP 0 1 work RIGHT          => ["work", ["w5"]]
                BLMOVE work taken LEFT RIGHT 0 => "w2"
                RPUSH drained d1               => :1
                BLPOP drained 0                => ["drained", "d1"]
                ZADD ranks 1 a 2 b 3 c         => :3
                BZPOPMIN ranks 0               => ["ranks", "a", "1"]
                BZMPOP 0 1 ranks MAX           => ["ranks", [["c", "3"]]]
                """);
        client.callEach(100, i -> List.of("SADD", "pool", i));
        client.call("SPOP", "pool");
        client.call("SPOP", "pool", 40);
        List<String> pool = client.call("SMEMBERS", "pool").texts();
        // One transaction, so that the second push comes before the deadline.
        client.call("MULTI");
        client.call("RPUSH", "fleeting", "a");
        client.call("PEXPIRE", "fleeting", BRIEF_MILLIS);
        client.call("RPUSH", "fleeting", "b");
        client.call("EXEC");
        server.stop();
        Await.passingOf(BRIEF_MILLIS);

        server = sandbox.start("--appendonly", appendonly);
        client = server.connect();
        assertThat(client.call("SMEMBERS", "pool").texts()).hasSameElementsAs(pool);
        client.expect(
                """
                LRANGE taken 0 -1       => ["w2"]
                ZRANGE ranks 0 -1       => ["b"]
                EXISTS drained fleeting => :0
                RPUSH work w7           => :3
                """);
        server.stop();

        client = sandbox.start("--appendonly", appendonly).connect();
        assertThat(client.call("LRANGE", "work", 0, -1).texts()).containsExactly("w3", "w4", "w7");
    }
}
