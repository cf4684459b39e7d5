package dev.olivine.it.applications;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import static redis.clients.jedis.StreamEntryID.NEW_ENTRY;
import static redis.clients.jedis.StreamEntryID.XREADGROUP_UNDELIVERED_ENTRY;

import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.ServerProcess;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

import redis.clients.jedis.AbstractPipeline;
import redis.clients.jedis.AbstractTransaction;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.RedisClient;
import redis.clients.jedis.RedisProtocol;
import redis.clients.jedis.Response;
import redis.clients.jedis.StreamEntryID;
import redis.clients.jedis.args.GeoUnit;
import redis.clients.jedis.exceptions.JedisNoScriptException;
import redis.clients.jedis.params.SetParams;
import redis.clients.jedis.params.XAutoClaimParams;
import redis.clients.jedis.params.XReadGroupParams;
import redis.clients.jedis.resps.GeoRadiusResponse;
import redis.clients.jedis.resps.StreamEntry;
import redis.clients.jedis.resps.Tuple;

import java.util.List;
import java.util.Map;

@ExtendWith(Fixtures.class)
@ParameterizedClass
@EnumSource(names = {"RESP2", "RESP3"})
class JedisIT {
    @Parameter RedisProtocol protocol;
    private RedisClient jedis;

    @BeforeEach
    void connect(ServerProcess server) {
        var config = DefaultJedisClientConfig.builder().protocol(protocol).timeoutMillis(40_000);
        jedis =
                RedisClient.builder()
                        .hostAndPort("127.0.0.1", server.port())
                        .clientConfig(config.build())
                        .build();
    }

    @AfterEach
    void disconnect() {
        jedis.close();
    }

    @Test
    void pipelineGivesEachReplyItsType() {
        try (AbstractPipeline pipeline = jedis.pipelined()) {
            pipeline.hset("user", Map.of("name", "Zoë"));
            pipeline.zadd("board", Map.of("low", 0.1, "high", Double.POSITIVE_INFINITY));
            Response<Map<String, String>> user = pipeline.hgetAll("user");
            Response<List<Tuple>> board = pipeline.zrangeWithScores("board", 0, -1);
            pipeline.sync();
            assertThat(user.get()).isEqualTo(Map.of("name", "Zoë"));
            assertThat(board.get())
                    .extracting(Tuple::getScore)
                    .containsExactly(0.1, Double.POSITIVE_INFINITY);
        }
    }

    @Test
    void transactionIsDroppedWhenAWatchedKeyChanges() {
        try (AbstractTransaction transaction = jedis.transaction(false)) {
            transaction.watch("stock");
            jedis.set("stock", "5");
            transaction.multi();
            transaction.decr("stock");
            assertThat(transaction.exec()).isNull();
        }
        try (AbstractTransaction transaction = jedis.multi()) {
            transaction.decr("stock");
            assertThat(transaction.exec()).containsExactly(4L);
        }
    }

    @Test
    void scriptReleasesALockOnlyForItsHolder() {
        String release =
                jedis.scriptLoad(
                        """
                        if redis.call('get', KEYS[1]) ~= ARGV[1] then return 0 end
                        return redis.call('del', KEYS[1])
                        """);
        assertThat(jedis.set("lock", "mine", SetParams.setParams().nx().ex(600))).isEqualTo("OK");
        assertThat(jedis.evalsha(release, List.of("lock"), List.of("yours"))).isEqualTo(0L);
        assertThat(jedis.evalsha(release, List.of("lock"), List.of("mine"))).isEqualTo(1L);
        assertThat(jedis.exists("lock")).isFalse();
        assertThatThrownBy(() -> jedis.evalsha("0".repeat(40)))
                .isInstanceOf(JedisNoScriptException.class);
    }

    @Test
    void entryThatOneConsumerLeftPendingIsClaimedByAnother() {
        StreamEntryID start = new StreamEntryID();
        jedis.xgroupCreate("orders", "packers", start, true);
        StreamEntryID done = jedis.xadd("orders", NEW_ENTRY, Map.of("item", "tea"));
        StreamEntryID left = jedis.xadd("orders", NEW_ENTRY, Map.of("item", "milk"));
        var read =
                jedis.xreadGroupAsMap(
                        "packers",
                        "first",
                        XReadGroupParams.xReadGroupParams(),
                        Map.of("orders", XREADGROUP_UNDELIVERED_ENTRY));
        assertThat(read.get("orders")).extracting(StreamEntry::getID).containsExactly(done, left);
        assertThat(jedis.xack("orders", "packers", done)).isOne();

        var claim =
                jedis.xautoclaim("orders", "packers", "second", 0, start, new XAutoClaimParams());
        assertThat(claim.getValue())
                .extracting(StreamEntry::getFields)
                .containsExactly(Map.of("item", "milk"));
        assertThat(jedis.xpending("orders", "packers").getConsumerMessageCount())
                .isEqualTo(Map.of("second", 1L));
        assertThat(jedis.xinfoStream("orders").getLastGeneratedId()).isEqualTo(left);
    }

    @Test
    void placesAreFoundByDistanceAndVisitorsAreCounted() {
        jedis.geoadd("cities", 2.3522, 48.8566, "Paris");
        jedis.geoadd("cities", -0.1276, 51.5072, "London");
        jedis.geoadd("cities", 12.4964, 41.9028, "Rome");
        assertThat(jedis.geodist("cities", "Paris", "London", GeoUnit.KM))
                .isCloseTo(343.6, within(0.5));
        assertThat(jedis.geosearch("cities", "Paris", 500, GeoUnit.KM))
                .extracting(GeoRadiusResponse::getMemberByString)
                .containsExactlyInAnyOrder("Paris", "London");

        jedis.pfadd("monday", "a", "b");
        jedis.pfadd("tuesday", "b", "c");
        assertThat(jedis.pfcount("monday", "tuesday")).isEqualTo(3);
    }
}
