package dev.olivine.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

@ExtendWith(Fixtures.class)
class SortedSetsIT {
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void addingObeysItsConditions(boolean paged, Client client) {
        fill(client, paged);
        client.expect(
                """
                ZADD k NX 1 ann 50 ed    => :1
                ZADD k XX CH 5 ann 1 fay => :1
                ZADD k GT CH 4 ann 60 ed => :1
                ZADD k LT INCR 1 ann     => $-1
                ZADD k INCR 0.5 ann      => "5.5"
                ZADD k NX GT 1 ann       => -ERR GT, LT, and/or NX...
                ZADD k 1 ann x bo        => -ERR value is not a valid float
                ZMSCORE k ann ed fay     => ["5.5", "60", $-1]
                ZREVRANK k di WITHSCORE  => [:1, "40"]
                """);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void rangesAndLimitsPastTheEndSelectNothing(boolean paged, Client client) {
        fill(client, paged);
        client.expect(
                """
                ZRANGE k 0 -5                                    => []
                ZRANGE k -9 -4                                   => ["ann"]
                ZRANGE k 3 4294967296 REV                        => ["ann"]
                ZREVRANGE k 4294967296 -1                        => []
                ZRANGEBYSCORE k 0 99 LIMIT 4 2                   => []
                ZRANGEBYSCORE k (10 40 LIMIT 4294967296 5        => []
                ZRANGEBYSCORE k 0 99 LIMIT -2 5                  => []
                ZRANGEBYSCORE k 0 99 LIMIT 2 -3                  => ["cy", "di"]
                ZRANGEBYSCORE k 0 99 LIMIT 1 0                   => []
                ZRANGEBYSCORE k 0 99 LIMIT 3 9223372036854775807 => ["di"]
                ZRANGE k (40 10 BYSCORE REV LIMIT 2 5            => ["ann"]
                ZREVRANGEBYSCORE k 99 0 LIMIT 4 1                => []
                ZCOUNT k (20 (20                                 => :0
                ZREMRANGEBYRANK k 0 -5                           => :0
                ZREMRANGEBYSCORE k (10 30                        => :2
                ZRANGE k 0 -1                                    => ["ann", "di"]
                """);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void equalScoresAreOrderedByUnsignedBytes(boolean paged, Client client) {
        fill(client, paged);
        client.expect(
                """
                ZADD k 0 ann 0 bo 0 cy 0 di 0 \377 0 '' => :2
                ZRANGEBYLEX k (ann [cy                  => ["bo", "cy"]
                ZREVRANGEBYLEX k + - LIMIT 0 2          => ["\377", "di"]
                ZRANGE k - + BYLEX LIMIT 6 1            => []
                ZLEXCOUNT k [ (b                        => :2
                ZLEXCOUNT k a +                         => -ERR min or max not valid string range item
                ZREMRANGEBYLEX k [bo +                  => :4
                """);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void combinationsWeighTheirInputsAndTakeSetsToo(boolean paged, Client client) {
        fill(client, paged);
        client.expect(
                """
                SADD s ann zoe                           => :2
                ZINTER 2 k s WEIGHTS 2 3 WITHSCORES      => ["ann", "23"]
                ZUNION 2 k s AGGREGATE MIN               => ["ann", "zoe", "bo", "cy", "di"]
                ZDIFF 2 s k WITHSCORES                   => ["zoe", "1"]
                ZINTERCARD 2 k k LIMIT 3                 => :3
                ZINTER 2 s s WEIGHTS inf -inf WITHSCORES => ["ann", "0", "zoe", "0"]
                EXPIRE k 1000                            => :1
                ZDIFFSTORE k 2 k s                       => :3
                TTL k                                    => :-1
                ZRANGESTORE k k 0 1 REV                  => :2
                ZMPOP 2 none k MIN COUNT 9               => ["k", [["cy", "30"], ["di", "40"]]]
                """);
    }

    @Test
    void scoresAreReadAndWrittenInTheNotationOfC(Client client) {
        client.expect(
                """
                ZADD k 1893456000250 a 3e7 b 6.0 c .5 d +inf e => :5
                ZMSCORE k a b c d e                            => ["1893456000250", "30000000", "6", "0.5", "inf"]
                ZINCRBY k 0.5 a                                => "1893456000250.5"
                ZADD k 9007199254740991 a -inf b 1e21 c 1e-7 d => :0
                ZMSCORE k a b c d                              => ["9007199254740991", "-inf", "1e+21", "1e-7"]
                ZINCRBY k -inf e                               => -ERR resulting score is not a number (NaN)
                ZADD k 3f bad                                  => -ERR value is not a valid float
                ZADD k NaN bad                                 => -ERR value is not a valid float
                ZADD k 1e999 bad                               => -ERR value is not a valid float
                ZCOUNT k 2d 3                                  => -ERR min or max is not a float
                ZUNION 1 k WEIGHTS 2d                          => -ERR weight value is not a float
                """);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void minusZeroEqualsZeroAndOnlyAPagedSetShowsItsSign(boolean paged, Client client) {
        fill(client, paged);
        client.call("ZADD", "k", 0, "a", "-0", "b");
        assertThat(client.call("ZSCORE", "k", "b").text()).isEqualTo(paged ? "-0" : "0");
        client.expect(
                """
                ZADD k CH 0 b        => :0
                ZRANGEBYSCORE k 0 -0 => ["a", "b"]
                """);
    }

    @Test
    void ranksStayRightAsStretchesOfALargeSetAreRemoved(Client client) {
        Random random = new Random(1);
        List<String> model =
                new ArrayList<>(IntStream.range(0, 20_000).mapToObj(i -> "m" + i).toList());
        client.callEach(model.size(), i -> List.of("ZADD", "k", i, model.get(i)));
        while (model.size() > 1) {
            int from = random.nextInt(model.size());
            int count = 1 + random.nextInt(1 + model.size() / (4 << random.nextInt(8)));
            List<String> stretch = model.subList(from, Math.min(from + count, model.size()));
            client.expect(
                    "ZREMRANGEBYRANK k %d %d => :%d"
                            .formatted(from, from + count - 1, stretch.size()));
            client.expect("ZSCORE k %s => $-1".formatted(stretch.getLast()));
            stretch.clear();
            int rank = random.nextInt(model.size());
            assertThat(client.call("ZRANK", "k", model.get(rank)).number()).isEqualTo(rank);
        }
        assertThat(client.call("ZRANGE", "k", 0, -1).texts()).isEqualTo(model);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void drawsAreMembersAndRepeatOnlyWithANegativeCount(boolean paged, Client client) {
        fill(client, paged);
        List<String> all = List.of("ann", "bo", "cy", "di");
        assertThat(client.call("ZRANDMEMBER", "k", 3).texts())
                .hasSize(3)
                .doesNotHaveDuplicates()
                .isSubsetOf(all);
        assertThat(client.call("ZRANDMEMBER", "k", -500).texts())
                .hasSize(500)
                .hasSameElementsAs(all);
    }

    private static void fill(Client client, boolean paged) {
        String filler = "x".repeat(paged ? 100 : 1);
        client.call("ZADD", "k", 0, filler, 10, "ann", 20, "bo", 30, "cy", 40, "di");
        client.call("ZREM", "k", filler);
    }
}
