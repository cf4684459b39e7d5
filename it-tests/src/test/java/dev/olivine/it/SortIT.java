package dev.olivine.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.harness.ServerProcess;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

import java.util.List;

@ExtendWith(Fixtures.class)
class SortIT {
    @Test
    void elementsSortAsNumbersUnlessAlphaIsGiven(Client client) {
        client.expect(
                """
                RPUSH k 10 9 -inf 1e1       => :4
                SORT k                      => ["-inf", "9", "10", "1e1"]
                SORT_RO k ALPHA DESC        => ["9", "1e1", "10", "-inf"]
                SORT k BY nosort LIMIT 1 2  => ["9", "-inf"]
                RPUSH k x                   => :5
                SORT k                      => -ERR One or more scores can't be converted into double
                SORT_RO k ALPHA STORE other => -ERR syntax error
                """);
    }

    @Test
    void patternsReachStringsAndFieldsOfOtherKeys(Client client) {
        client.expect(
                """
                SADD k a b c                     => :3
                MSET w:a 3 w:b -1                => +OK
                HSET h:a name Ann                => :1
                SORT k BY w:* GET # GET h:*->name => ["b", $-1, "c", $-1, "a", "Ann"]
                SORT k ALPHA GET w:* STORE w:a   => :3
                LRANGE w:a 0 -1                  => ["3", "-1", ""]
                SORT w:b                         => -WRONGTYPE ...
                SORT none STORE w:a              => :0
                EXISTS w:a                       => :0
                """);
    }

    @Test
    void aLimitPicksFromAllOfALongList(Client client) {
        client.callEach(5000, i -> List.of("RPUSH", "k", i * 7919 % 5000));
        client.expect(
                """
                SORT k LIMIT 2 3      => ["2", "3", "4"]
                SORT k DESC LIMIT 0 2 => ["4999", "4998"]
                SORT k LIMIT 4999 9   => ["4999"]
                SORT k LIMIT 0 0      => []
                """);
    }

    @Test
    void theLastStoreNamesTheDestination(Client client) {
        client.expect(
                """
                COMMAND GETKEYS SORT k STORE a GET store STORE b => ["k", "b"]
                COMMAND GETKEYS SORT k BY store ALPHA            => ["k"]
                """);
    }

    @Test
    void aStoredSetWithEqualWeightsComesBackInTheSameOrder(Sandbox sandbox) {
        ServerProcess server = sandbox.start("--appendonly", "yes");
        Client client = server.connect();
        client.callEach(1000, i -> List.of("SADD", "k", "member" + i));
        client.call("SORT", "k", "BY", "none:*", "ALPHA", "STORE", "out");
        List<String> stored = client.call("LRANGE", "out", 0, -1).texts();
        server.kill();

        Client again = sandbox.start("--appendonly", "yes").connect();
        assertThat(again.call("LRANGE", "out", 0, -1).texts()).hasSize(1000).isEqualTo(stored);
    }
}
