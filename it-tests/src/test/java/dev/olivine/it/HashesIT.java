package dev.olivine.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.harness.ServerProcess;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(Fixtures.class)
class HashesIT {
    @Test
    void floatIncrementsAreWrittenWithoutExponentOrTrailingZeros(Client client) {
        client.expect(
                """
                HINCRBYFLOAT h f -0.125 => "-0.125"
                HINCRBYFLOAT h f 0.125  => "0"
                HINCRBYFLOAT h f 4e7    => "40000000"
                HINCRBY h f 1           => :40000001
                HINCRBYFLOAT h f 2d     => -ERR value is not a valid float
                HGET h f                => "40000001"
                """);
    }

    @Test
    void aHashKeepsItsFieldsInOrderAndVanishesWithTheLast(Client client) {
        client.expect(
                """
                HSET h b 1 a 2 b 3     => :2
                HSETNX h a 9           => :0
                HINCRBY h a 5          => :7
                HINCRBYFLOAT h b 0.5   => "3.5"
                HINCRBY h b 1          => -ERR hash value is not an integer
                HGETALL h              => ["b", "3.5", "a", "7"]
                HMGET h a z            => ["7", $-1]
                GET h                  => -WRONGTYPE...
                HDEL h a z             => :1
                HGETDEL h FIELDS 2 b b => ["3.5", $-1]
                EXISTS h               => :0
                """);
    }

    @Test
    void aFieldKeepsItsDeadlineUntilItIsOverwritten(Client client) {
        client.expect(
                """
                HSETEX h EXAT 4200000000 FIELDS 3 a 1 b 1 c 1 => :1
                HINCRBY h a 1                                 => :2
                HSETEX h KEEPTTL FIELDS 1 b 2                 => :1
                HSET h c 2                                    => :0
                HEXPIRETIME h FIELDS 4 a b c z                => [:4200000000, :4200000000, :-1, :-2]
                HEXPIREAT h 4200000001 GT FIELDS 3 a a c      => [:1, :0, :0]
                HGETEX h PERSIST FIELDS 1 a                   => ["2"]
                HPERSIST h FIELDS 3 a b z                     => [:-1, :1, :-2]
                HSETEX h FNX FIELDS 2 z 1 a 1                 => :0
                HEXPIRE h 1 FIELDS 2 a                        => -ERR numfields should be...
                HEXPIRE h 0 FIELDS 4 a a b c                  => [:2, :-2, :2, :2]
                EXISTS h                                      => :0
                """);
    }

    @Test
    void memoryUsageFollowsGrowthInsideAKey(Client client) {
        client.call("HSET", "h", "a", 1);
        assertThat(client.call("MEMORY", "USAGE", "h").number()).isBetween(16L, 100L);
        client.call("HSET", "h", "b", "x".repeat(100_000));
        assertThat(client.call("MEMORY", "USAGE", "h", "SAMPLES", 0).number())
                .isBetween(100_000L, 110_000L);
        client.expect("MEMORY USAGE none => $-1");
    }

    @Test
    void subscribersHearOfEachStepOfAFieldsLife(Sandbox sandbox) {
        ServerProcess server = sandbox.start("--notify-keyspace-events", "KA");
        Client client = server.connect();
        Client subscriber = server.connect();
        subscriber.call("SUBSCRIBE", "__keyspace@0__:h");
        client.expect(
                """
                HSETEX h EX 1000 FIELDS 3 a 1 b 1 c 1 => :1
                HPERSIST h FIELDS 2 a b               => [:1, :1]
                HPERSIST h FIELDS 1 a                 => [:-1]
                HGETEX h EX 1000 FIELDS 1 a           => ["1"]
                HGETDEL h FIELDS 1 a                  => ["1"]
                HEXPIRE h 0 FIELDS 1 b                => [:2]
                HSETEX h EX 0 FIELDS 1 c 2            => :1
                HSETEX h PX 1 FIELDS 1 d 2            => :1
                """);
        String events =
                "hset hexpire hpersist hexpire hdel hexpired"
                        + " hset hexpire hexpired del".repeat(2);
        for (String event : events.split(" ", -1)) {
            assertThat(subscriber.read().item(2).text()).isEqualTo(event);
        }
    }
}
