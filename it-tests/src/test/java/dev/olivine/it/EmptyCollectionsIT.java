package dev.olivine.it;

import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;

import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.List;

/** No key ever holds an empty collection. */
@ExtendWith(Fixtures.class)
class EmptyCollectionsIT {
    @ParameterizedTest
    @CsvSource({
        "RPUSH k %, LPOP k",
        "RPUSH k %, RPOP k 5",
        "RPUSH k %, LMPOP 1 k LEFT",
        "RPUSH k %, LREM k 0 %",
        "RPUSH k %, LTRIM k 5 9",
        "RPUSH k %, LMOVE k to LEFT LEFT",
        "RPUSH k %, RPOPLPUSH k to",
        "RPUSH k %, BRPOP k 0",
        "RPUSH k %, BLMOVE k to LEFT LEFT 0",
        "SADD k %, SPOP k",
        "SADD k %, SPOP k 5",
        "SADD k %, SREM k % other",
        "SADD k %, SMOVE k to %",
        "HSET k % v, HDEL k % other",
        "HSET k % v, HGETDEL k FIELDS 1 %",
        "HSET k % v, HPEXPIREAT k 1 FIELDS 1 %",
        "ZADD k 2 %, ZREM k %",
        "ZADD k 2 %, ZPOPMIN k",
        "ZADD k 2 %, ZPOPMAX k 5",
        "ZADD k 2 %, ZMPOP 1 k MIN",
        "ZADD k 2 %, BZPOPMIN k 0",
        "ZADD k 2 %, ZREMRANGEBYRANK k 0 -1",
        "ZADD k 2 %, ZREMRANGEBYSCORE k -inf +inf",
        "ZADD k 2 %, ZREMRANGEBYLEX k - +"
    })
    void aKeyVanishesWithItsLastElementAndTakesItsDeadlineAlong(
            String add, String remove, Client client) {
        for (int length : new int[] {1, 10_000}) {
            String element = "e".repeat(length);
            client.call(words(add, element));
            client.call("EXPIRE", "k", 900);
            client.call(words(remove, element));
            client.expect("TYPE k => +none");
            client.expect("KEYS k => []");
            client.call(words(add, element));
            client.expect("TTL k => :-1");
            client.call("FLUSHALL");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "LPUSHX k a",
                "LINSERT k BEFORE a b",
                "LSET k 0 a",
                "LMOVE none k LEFT LEFT",
                "SMOVE none k a",
                "ZADD k XX 1 a",
                "ZADD k XX INCR 1 a",
                "ZADD k 1 a nan b",
                "ZINCRBY k x a",
                "HINCRBY k f x",
                "HINCRBYFLOAT k f inf"
            })
    void aWriteThatAddsNothingCreatesNoKey(String command, Client client) {
        client.attempt(words(command, ""));
        client.expect("DBSIZE => :0");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SINTERSTORE k reds blues",
                "SUNIONSTORE k none",
                "SDIFFSTORE k reds reds",
                "ZINTERSTORE k 2 ranks reds",
                "ZUNIONSTORE k 1 none",
                "ZDIFFSTORE k 2 reds reds",
                "ZRANGESTORE k ranks 4 8",
                "SORT none STORE k"
            })
    void storingAnEmptyResultDeletesATargetOfAnyType(String store, Client client) {
        client.call("SADD", "reds", "r");
        client.call("SADD", "blues", "b");
        client.call("ZADD", "ranks", 1, "a");
        for (String old : List.of("SET k v", "RPUSH k v", "HSET k f v", "SADD k v", "ZADD k 1 v")) {
            client.call(words(old, ""));
            client.expect(store + " => :0");
            client.expect("DBSIZE => :3");
        }
    }

    private static Object[] words(String command, String element) {
        return command.replace("%", element).split(" ");
    }
}
