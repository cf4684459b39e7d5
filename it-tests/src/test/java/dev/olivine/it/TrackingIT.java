package dev.olivine.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Await;
import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.FourCarriers;
import dev.olivine.it.harness.ParsedReply;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.harness.ServerProcess;
import dev.olivine.it.harness.Threads;

import io.lettuce.core.RedisClient;
import io.lettuce.core.TrackingArgs;
import io.lettuce.core.support.caching.CacheAccessor;
import io.lettuce.core.support.caching.ClientSideCaching;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.csc.CacheConfig;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

@ExtendWith(Fixtures.class)
@FourCarriers
class TrackingIT {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "HSET k f 2",
                "HDEL k f",
                "RENAME k other",
                "EXPIRE k 100",
                "DELPREFIX k",
                "EVAL redis.call('del','k') 0"
            })
    void aReaderHearsOnceOfAnyChange(String change, ServerProcess server, Client writer) {
        writer.call("HSET", "k", "f", 1);
        Client reader = tracked(server);
        reader.call("HGET", "k", "f");
        writer.call((Object[]) change.split(" "));
        assertInvalidated(reader, "[\"k\"]");
        writer.call("SET", "k", "again");
        reader.expect("PING => +PONG");
    }

    @ParameterizedTest
    @ValueSource(strings = {"FLUSHALL", "FLUSHDB", "SWAPDB 0 1"})
    void aChangeOfWholeDatabasesInvalidatesEverything(
            String change, ServerProcess server, Client writer) {
        Client reader = tracked(server);
        writer.call((Object[]) change.split(" "));
        assertInvalidated(reader, "_");
        reader.expect("PING => +PONG");
    }

    @Test
    void noLoopHidesOnlyWhatTheClientItselfAskedFor(ServerProcess server, Client blocked) {
        Client client = tracked(server, "NOLOOP");
        client.expect(
                """
                GET own       => _
                SET own 1     => +OK
                LLEN done     => :0
                """);
        blocked.write(Client.request("BLMOVE", "jobs", "done", "LEFT", "LEFT", 0));
        client.awaitStat("blocked_clients", 1);
        client.expect("RPUSH jobs a => :1");
        assertInvalidated(client, "[\"done\"]");
        client.write(
                Client.request("MULTI")
                        + Client.request("SET", "brief", 1, "PX", 20)
                        + Client.request("GET", "brief")
                        + Client.request("EXEC"));
        for (int i = 0; i < 4; i++) {
            assertThat(client.read().isError()).isFalse();
        }
        assertInvalidated(client, "[\"brief\"]");
    }

    @Test
    void trackingThatBeginsInATransactionSeesItsWrites(ServerProcess server, Client writer) {
        writer.awaitStat("tracking_clients", 0);
        Client client = server.connect();
        client.call("HELLO", 3);
        client.expect(
                """
                MULTI              => +OK
                CLIENT TRACKING ON => +QUEUED
                GET k              => +QUEUED
                SET k 1            => +QUEUED
                """);
        client.call("EXEC");
        assertInvalidated(client, "[\"k\"]");
    }

    @Test
    void theReplyToABlockedReadIsNotLeftInTheCache(ServerProcess server, Client writer) {
        Client reader = tracked(server);
        reader.write(Client.request("XREAD", "BLOCK", 0, "STREAMS", "k", 0));
        writer.awaitStat("blocked_clients", 1);
        writer.call("XADD", "k", 1, "f", "v");
        assertThat(afterPushes(reader).toString()).contains("1-0");
        writer.call("XADD", "k", 2, "f", "v");
        assertInvalidated(reader, "[\"k\"]");
    }

    @Test
    void aBlockedMoveIsAnsweredBeforeItsInvalidation(ServerProcess server, Client writer) {
        Client mover = tracked(server);
        mover.call("LLEN", "done");
        mover.write(Client.request("BLMOVE", "jobs", "done", "LEFT", "LEFT", 0));
        writer.awaitStat("blocked_clients", 1);
        writer.call("RPUSH", "jobs", "a");
        assertThat(mover.read().text()).isEqualTo("a");
        assertInvalidated(mover, "[\"done\"]");
    }

    @Test
    void cachingCoversTheNextRequestOnly(ServerProcess server, Client writer) {
        Client in = tracked(server, "OPTIN");
        Client out = tracked(server, "OPTOUT");
        in.call("CLIENT", "CACHING", "YES");
        out.call("CLIENT", "CACHING", "NO");
        for (Client client : new Client[] {in, out}) {
            client.call("GET", "first");
            client.call("EVAL", "return redis.call('get', 'second')", 1, "unread");
        }
        writer.call("MSET", "unread", 1, "first", 1, "second", 1);
        assertInvalidated(in, "[\"first\"]");
        assertInvalidated(out, "[\"second\"]");
        in.expect("PING => +PONG");
        out.expect("PING => +PONG");
    }

    @Test
    void aBroadcastGathersAUnitsKeysByPrefix(ServerProcess server, Client writer) {
        Client reader = tracked(server, "BCAST", "PREFIX", "a:", "PREFIX", "bb:");
        writer.call("MSET", "a:1", 1, "b:1", 1, "bb:1", 1, "a:1", 2, "a:2", 1, "a", 1);
        assertInvalidated(reader, "[\"a:1\", \"a:2\"]");
        assertInvalidated(reader, "[\"bb:1\"]");
        reader.expect(
                """
                CLIENT TRACKING ON BCAST PREFIX b => -ERR Prefix 'b' overlaps with an existing prefix 'bb:'...
                CLIENT TRACKING ON                => -ERR You can't switch BCAST mode...
                RESET                             => +RESET
                CLIENT GETREDIR                   => :-1
                """);
    }

    @Test
    void aRedirectReachesASubscriberOrAnIdleClientUntilItIsGone(
            ServerProcess server, Client writer) {
        Client subscriber = server.connect();
        Client idle = server.connect();
        idle.call("HELLO", 3);
        Client first = tracked(server, "REDIRECT", subscriber.call("CLIENT", "ID").number());
        long idleId = idle.call("CLIENT", "ID").number();
        Client second = tracked(server, "BCAST", "REDIRECT", idleId);
        subscriber.call("SUBSCRIBE", "__redis__:invalidate");
        first.call("GET", "k");
        writer.call("SET", "k", 1);
        assertThat(subscriber.read())
                .hasToString("[\"message\", \"__redis__:invalidate\", [\"k\"]]");
        assertInvalidated(idle, "[\"k\"]");

        idle.call("QUIT");
        writer.call("SET", "k", 2);
        assertThat(second.read()).hasToString(">[\"tracking-redir-broken\", :" + idleId + "]");
    }

    @Test
    void evictionAndAFullTableInvalidateAndADisconnectEmptiesTheTable(Sandbox sandbox) {
        ServerProcess server =
                sandbox.start(
                        "--tracking-table-max-keys", "2", "--maxmemory-policy", "volatile-ttl");
        Client writer = server.connect();
        writer.call("SET", "c", "x".repeat(100_000), "EX", 1000);
        Client reader = tracked(server);
        reader.call("EXISTS", "a", "b", "c");
        assertInvalidated(reader, "[\"a\"]");
        writer.call("CONFIG", "SET", "maxmemory", "50kb");
        writer.call("SET", "d", 1);
        assertInvalidated(reader, "[\"c\"]");
        assertThat(writer.stat("tracking_total_keys")).isOne();
        reader.close();
        writer.awaitStat("tracking_total_keys", 0);
    }

    @Test
    void anInvalidationNeverComesBeforeTheReplyThatItOutdates(ServerProcess server) {
        Client reader = tracked(server);
        for (int round = 0; round < 30; round++) {
            Threads writers =
                    new Threads()
                            .start(
                                    1,
                                    _ -> {
                                        try (Client writer = server.connect()) {
                                            for (int i = 0; i < 40; i++) {
                                                writer.call("INCR", "n");
                                            }
                                        }
                                    });
            ParsedReply cached = null;
            do {
                reader.write(Client.request("GET", "n"));
                cached = afterPushes(reader);
            } while (writers.running());
            writers.join();
            reader.write(Client.request("PING"));
            boolean dropped = reader.read().type() == '>';
            if (dropped) {
                assertThat(afterPushes(reader)).hasToString("+PONG");
            } else {
                assertThat(cached.text()).isEqualTo("" + 40 * (round + 1));
            }
        }
    }

    @Test
    @SuppressWarnings("deprecation") // It is the cache that Lettuce's users have.
    void lettuceKeepsItsCacheFresh(ServerProcess server, Client writer) {
        writer.call("SET", "k", "old");
        Map<String, String> cache = new ConcurrentHashMap<>();
        try (RedisClient lettuce = RedisClient.create("redis://127.0.0.1:" + server.port());
                var front =
                        ClientSideCaching.enable(
                                CacheAccessor.forMap(cache),
                                lettuce.connect(),
                                TrackingArgs.Builder.enabled())) {
            assertThat(front.get("k")).isEqualTo("old");
            assertThat(cache).containsKey("k");
            writer.call("SET", "k", "new");
            Await.until("the key leaves the cache", cache::isEmpty);
            assertThat(front.get("k")).isEqualTo("new");
        }
    }

    @Test
    void jedisKeepsItsCacheFresh(ServerProcess server, Client writer) {
        writer.call("SET", "k", "old");
        try (var jedis =
                redis.clients.jedis.RedisClient.builder()
                        .hostAndPort("127.0.0.1", server.port())
                        .clientConfig(DefaultJedisClientConfig.builder().resp3().build())
                        .cacheConfig(CacheConfig.builder().build())
                        .build()) {
            assertThat(jedis.get("k")).isEqualTo("old");
            assertThat(jedis.get("k")).isEqualTo("old");
            assertThat(jedis.getCache().getStats().getHitCount()).isOne();
            writer.call("SET", "k", "new");
            Await.until("Jedis reads the new value", () -> jedis.get("k").equals("new"));
        }
    }

    private static Client tracked(ServerProcess server, Object... options) {
        Client client = server.connect();
        client.call("HELLO", 3);
        Object[] words = new Object[3 + options.length];
        System.arraycopy(new Object[] {"CLIENT", "TRACKING", "ON"}, 0, words, 0, 3);
        System.arraycopy(options, 0, words, 3, options.length);
        client.call(words);
        return client;
    }

    private static ParsedReply afterPushes(Client client) {
        ParsedReply reply = client.read();
        return reply.type() == '>' ? afterPushes(client) : reply;
    }

    private static void assertInvalidated(Client client, String keys) {
        assertThat(client.read()).hasToString(">[\"invalidate\", " + keys + "]");
    }
}
