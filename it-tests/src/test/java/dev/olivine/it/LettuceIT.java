package dev.olivine.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.ServerProcess;

import io.lettuce.core.ClientOptions;
import io.lettuce.core.ExpireArgs;
import io.lettuce.core.KeyValue;
import io.lettuce.core.LcsArgs;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.RedisURI;
import io.lettuce.core.ScanArgs;
import io.lettuce.core.ScanIterator;
import io.lettuce.core.SetArgs;
import io.lettuce.core.StringMatchResult;
import io.lettuce.core.api.sync.RedisCommands;
import io.lettuce.core.models.command.CommandDetail;
import io.lettuce.core.models.command.CommandDetailParser;
import io.lettuce.core.protocol.ProtocolVersion;
import io.lettuce.core.resource.ClientResources;

import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/** Each command family as a client library sees it, in RESP2 and in RESP3. */
@ExtendWith(Fixtures.class)
@ParameterizedClass
@EnumSource(ProtocolVersion.class)
class LettuceIT {
    /** A deadline in 2103, in Unix seconds. */
    private static final long FAR_FUTURE = 4_200_000_000L;

    private static ClientResources resources;

    @Parameter ProtocolVersion protocol;
    private RedisCommands<String, String> redis;
    private RedisClient lettuce;

    @BeforeAll
    static void startEventLoops() {
        resources = ClientResources.create();
    }

    @AfterAll
    static void stopEventLoops() {
        resources.shutdown(0, 5, TimeUnit.SECONDS).syncUninterruptibly();
    }

    @BeforeEach
    void connect(ServerProcess server) {
        lettuce = RedisClient.create(resources, RedisURI.create("127.0.0.1", server.port()));
        lettuce.setOptions(
                ClientOptions.builder().protocolVersion(protocol).autoReconnect(false).build());
        redis = lettuce.connect().sync();
    }

    @AfterEach
    void disconnect() {
        lettuce.shutdown();
    }

    @Test
    void handshakeSettlesTheProtocolAndNamesTheLibrary() {
        String version = protocol == ProtocolVersion.RESP2 ? "2" : "3";
        assertThat(redis.clientInfo()).contains(" resp=" + version + " ", " lib-name=Lettuce ");
        assertThat(redis.ping()).isEqualTo("PONG");
    }

    @Test
    void stringsAreWrittenEditedAndReadBack() {
        assertThat(redis.set("greeting", "héllo")).isEqualTo("OK");
        assertThat(redis.append("greeting", " world")).isEqualTo(12);
        assertThat(redis.setrange("greeting", 7, "W")).isEqualTo(12);
        assertThat(redis.getrange("greeting", -5, -1)).isEqualTo("World");
        assertThat(redis.setGet("greeting", "bye")).isEqualTo("héllo World");
        assertThat(redis.set("greeting", "again", SetArgs.Builder.nx())).isNull();
        assertThat(redis.getdel("greeting")).isEqualTo("bye");
        assertThat(redis.get("greeting")).isNull();
    }

    @Test
    void severalKeysAreWrittenAndReadAtOnce() {
        redis.mset(Map.of("a", "1", "b", "2"));
        assertThat(redis.msetnx(Map.of("b", "3", "c", "4"))).isFalse();
        assertThat(redis.mget("a", "c", "b"))
                .containsExactly(
                        KeyValue.just("a", "1"), KeyValue.empty("c"), KeyValue.just("b", "2"));
    }

    @Test
    void countersCountAndRefuseText() {
        assertThat(redis.incrby("n", 41)).isEqualTo(41);
        assertThat(redis.decr("n")).isEqualTo(40);
        assertThat(redis.incrbyfloat("n", 0.5)).isEqualTo(40.5);
        assertThatThrownBy(() -> redis.incr("n"))
                .isInstanceOf(RedisCommandExecutionException.class)
                .hasMessage("ERR value is not an integer or out of range");
    }

    @Test
    void lcsPositionsAreUnderstood() {
        redis.mset(Map.of("a", "forsterite", "b", "fayalite"));
        StringMatchResult result = redis.lcs("a", "b", new LcsArgs().withIdx());
        assertThat(result.getLen()).isEqualTo(4);
        assertThat(result.getMatches())
                .map(match -> List.of(match.getA().getStart(), match.getB().getStart()))
                .containsExactly(List.of(7L, 5L), List.of(0L, 0L));
    }

    @Test
    void deadlinesAreSetReadAndRemoved() {
        redis.set("lease", "mine", SetArgs.Builder.ex(1000));
        assertThat(redis.ttl("lease")).isBetween(800L, 1000L);
        assertThat(redis.expireat("lease", FAR_FUTURE, ExpireArgs.Builder.lt())).isFalse();
        assertThat(redis.expireat("lease", FAR_FUTURE, ExpireArgs.Builder.gt())).isTrue();
        assertThat(redis.expiretime("lease")).isEqualTo(FAR_FUTURE);
        assertThat(redis.persist("lease")).isTrue();
        assertThat(redis.ttl("lease")).isEqualTo(-1);
    }

    @Test
    void scanIteratorVisitsEveryMatchingKey() {
        List<String> users = IntStream.range(0, 300).mapToObj(i -> "user:" + i).toList();
        users.forEach(user -> redis.mset(Map.of(user, "v", "other:" + user, "v")));
        assertThat(ScanIterator.scan(redis, ScanArgs.Builder.matches("user:*")).stream())
                .hasSameElementsAs(users);
    }

    @Test
    void keysMoveBetweenDatabases() {
        redis.set("k", "v");
        assertThat(redis.move("k", 3)).isTrue();
        assertThat(redis.randomkey()).isNull();
        redis.select(3);
        redis.rename("k", "renamed");
        assertThat(redis.keys("*")).containsExactly("renamed");
        assertThat(redis.type("renamed")).isEqualTo("string");
    }

    @Test
    void transactionReturnsEachResult() {
        redis.multi();
        redis.set("n", "1");
        redis.incr("n");
        redis.get("absent");
        assertThat(redis.exec().stream()).containsExactly("OK", 2L, null);
    }

    @Test
    void transactionIsDiscardedWhenAWatchedKeyChanges() {
        redis.watch("seat");
        lettuce.connect().sync().set("seat", "theirs");
        redis.multi();
        redis.set("seat", "mine");
        assertThat(redis.exec().wasDiscarded()).isTrue();
        assertThat(redis.get("seat")).isEqualTo("theirs");
    }

    @Test
    void serverDescriptionsAreUnderstood() {
        assertThat(redis.configGet("appendonly")).containsExactly(Map.entry("appendonly", "yes"));
        assertThat(redis.info("server")).startsWith("# Server").contains("redis_version:7.4.0");
        assertThat(CommandDetailParser.parse(redis.command()))
                .hasSize(redis.commandCount().intValue())
                .filteredOn(command -> command.getName().equals("mset"))
                .map(CommandDetail::getKeyStepCount)
                .containsExactly(2);
    }
}
