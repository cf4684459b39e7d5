package dev.olivine.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

@ExtendWith(Fixtures.class)
class SetsIT {
    @Test
    void aSmallSetOfIntegersIsInOrderAndVanishesWithTheLast(Client client) {
        client.expect(
                """
                SADD s 10 -3 2 2 => :3
                SMEMBERS s       => ["-3", "2", "10"]
                SMISMEMBER s 2 3 => [:1, :0]
                SADD u 5         => :1
                SUNION s u       => ["-3", "2", "5", "10"]
                SREM s 2 10 11   => :2
                SMOVE s t -3     => :1
                EXISTS s         => :0
                SPOP t           => "-3"
                EXISTS t         => :0
                """);
    }

    @Test
    void aStoredResultReplacesTheKeyAndItsDeadline(Client client) {
        client.expect(
                """
                SADD a 1 2 3            => :3
                SADD b 2 3 4            => :3
                SET out x EX 1000       => +OK
                SUNION a out            => -WRONGTYPE...
                SINTERSTORE out a b     => :2
                TTL out                 => :-1
                SDIFF a out none        => ["1"]
                SINTERCARD 2 a b LIMIT 1 => :1
                SUNIONSTORE a a b       => :4
                SDIFFSTORE out b a      => :0
                EXISTS out              => :0
                """);
    }

    @Test
    void popsGiveEachMemberOnce(Client client) {
        List<String> members = IntStream.range(0, 5000).mapToObj(i -> "m" + i).toList();
        client.callEach(members.size(), i -> List.of("SADD", "s", members.get(i)));
        List<String> popped = new ArrayList<>(List.of(client.call("SPOP", "s").text()));
        for (int count : new int[] {10, 1500, 3000, 3000}) {
            popped.addAll(client.call("SPOP", "s", count).texts());
        }
        assertThat(popped.stream().sorted().toList()).isEqualTo(members.stream().sorted().toList());
        client.expect("EXISTS s => :0");
    }
}
