package dev.olivine.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Await;
import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.Sandbox;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.ArrayList;
import java.util.List;

@ExtendWith(Fixtures.class)
class ExpiryIT {
    @Test
    void deadlineThatOverflowsIsRefusedAndChangesNothing(Client client) {
        client.expect(
                """
                SET lease a                       => +OK
                EXPIRE lease -9300000000000000    => -ERR invalid expire time in 'expire' command
                EXPIRE lease 9300000000000000     => -ERR invalid expire time in 'expire' command
                PEXPIRE lease 9223372036854775800 => -ERR invalid expire time in 'pexpire' command
                EXPIREAT lease 9300000000000000   => -ERR invalid expire time in 'expireat' command
                SET lease b EX 9300000000000000   => -ERR invalid expire time in 'set' command
                GET lease                         => "a"
                TTL lease                         => :-1
                EXPIREAT lease 95617584000        => :1
                PEXPIRETIME lease                 => :95617584000000
                """);
    }

    @Test
    void deadlineInThePastDeletesTheKey(Client client) {
        client.expect(
                """
                MSET a 1 b 2 c 3 d 4 => +OK
                EXPIRE a -7          => :1
                PEXPIREAT b 0        => :1
                GETEX c EXAT 1       => "3"
                SET d 5 PXAT 1       => +OK
                MSETEX 1 e 6 PXAT 1  => :1
                EXISTS a b c d e     => :0
                EXPIRE a 10          => :0
                TTL a                => :-2
                PEXPIRETIME a        => :-2
                """);
    }

    @Test
    void conflictingConditionsAreRefusedBeforeAnythingChanges(Client client) {
        client.expect(
                """
                SET token t                     => +OK
                PEXPIRE token 0 XX NX           => -ERR NX and XX, GT or LT options at the same time are not compatible
                EXPIRE token 75 NX GT           => -ERR NX and XX, GT or LT options at the same time are not compatible
                EXPIREAT token 4200000000 LT GT => -ERR GT and LT options at the same time are not compatible
                EXPIRE token 75 XX SOON         => -ERR Unsupported option SOON
                TTL token                       => :-1
                """);
    }

    @Test
    void conditionsTreatNoDeadlineAsAnInfiniteOne(Client client) {
        client.expect(
                """
                SET token t                     => +OK
                EXPIREAT token 4200000000 GT    => :0
                EXPIREAT token 4200000000 XX LT => :0
                EXPIREAT token 4200000000 LT    => :1
                EXPIREAT token 4200000000 GT    => :0
                EXPIREAT token 4200000001 NX    => :0
                EXPIREAT token 4200000050 XX GT => :1
                EXPIRETIME token                => :4200000050
                PERSIST token                   => :1
                PERSIST token                   => :0
                """);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SET k v EX 1000",
                "SET k v PX 1000000",
                "SETEX k 1000 v",
                "PSETEX k 1000000 v",
                "GETEX k EX 1000",
                "GETEX k PX 1000000",
                "EXPIRE k 1000",
                "PEXPIRE k 1000000",
                "MSETEX 1 k v EX 1000"
            })
    void relativeDeadlineCountsFromTheCommand(String command, Client client) {
        client.call("SET", "k", "v");
        long before = System.currentTimeMillis();
        client.call((Object[]) command.split(" "));
        long remaining = client.call("PTTL", "k").number();
        long after = System.currentTimeMillis();
        assertThat(client.call("PEXPIRETIME", "k").number() - 1_000_000).isBetween(before, after);
        assertThat(remaining).isBetween(1_000_000 - (after - before), 1_000_000L);
    }

    @Test
    void editsKeepADeadlineAndReplacementsClearIt(Client client) {
        client.expect(
                """
                SET k 1 PXAT 4200000000123 => +OK
                INCR k                     => :2
                APPEND k 0                 => :2
                SETRANGE k 0 3             => :2
                INCRBYFLOAT k 0.5          => "30.5"
                SET k kept KEEPTTL         => +OK
                GETEX k                    => "kept"
                RENAME k a                 => +OK
                COPY a b                   => :1
                COPY a c                   => :1
                PEXPIRETIME c              => :4200000000123
                SET a new                  => +OK
                TTL a                      => :-1
                GETSET b new               => "kept"
                TTL b                      => :-1
                GETEX c PERSIST            => "kept"
                TTL c                      => :-1
                """);
    }

    @Test
    void expiredKeyIsAbsentForEveryCommand(Client client) {
        for (String key : List.of("mutex", "spare", "count", "source", "revived", "listed")) {
            client.call("SET", key, 41, "PX", 20);
        }
        Await.passingOf(21);
        client.expect(
                """
                SET mutex a-longer-owner NX EX 900 => +OK
                SET mutex w3 NX EX 900             => $-1
                GET mutex                          => "a-longer-owner"
                SET spare w2 XX GET                => $-1
                EXISTS spare                       => :0
                INCR count                         => :1
                TTL count                          => :-1
                RENAME source target               => -ERR no such key
                PERSIST revived                    => :0
                KEYS l*                            => []
                """);
    }

    @Test
    void keysThatFallDueTogetherAreReclaimedUntouchedAmongManyThatDoNot(Sandbox sandbox) {
        Client client = sandbox.start().connect();
        client.callEach(
                2000,
                batch -> {
                    List<String> mset = new ArrayList<>(List.of("MSET"));
                    for (int i = 0; i < 1000; i++) {
                        mset.addAll(List.of("stays:" + batch + ":" + i, "v"));
                    }
                    return mset;
                });
        client.callEach(20_000, i -> List.of("SET", "later:" + i, "v", "EX", 100_000));
        client.callEach(200_000, i -> List.of("SET", "due:" + i, "v", "PX", 1000));

        client.awaitStat("expired_keys", 200_000);
        client.expect("DBSIZE => :2020000");
    }

    @Test
    void lastDueKeyInAnotherDatabaseIsReclaimedUntouched(Client client) {
        client.call("SELECT", 9);
        client.callEach(20_000, i -> List.of("SET", "later:" + i, "v", "EX", 100_000));
        client.call("SET", "due", "v", "PX", 50);
        Await.until("the key is reclaimed", () -> client.call("DBSIZE").number() <= 20_000);
        client.expect("DBSIZE => :20000");
    }
}
