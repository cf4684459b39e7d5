package dev.olivine.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.ParsedReply;
import dev.olivine.it.harness.Peer;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.harness.ServerProcess;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

@ExtendWith(Fixtures.class)
class NotificationsIT {
    /** One of each way to change a key. They run in order, from an empty server. */
    private static final String COMMANDS =
            """
            SET s 1|SET s 2 EX 1000|SET s 3 KEEPTTL|SET s 4 NX|SET s 5 GET|SETEX s 1000 6|SETNX t 1|GETSET t 2
            MSET t 3 u 4|MSETNX v 1 w 2|INCR n|DECRBY n 2|INCRBYFLOAT n 0.5|APPEND s x|SETRANGE s 0 y|SETRANGE e 0 ''
            GETEX t EX 1000|GETEX t PERSIST|GETEX t PERSIST|GETDEL t|DELIFEQ u 4|GET absent|MGET s absent|EXISTS absent
            EXPIRE v 1000|PERSIST v|PERSIST v|UNLINK v w absent|DEL n|SETBIT b 7 1|SETBIT b 7 1|BITFIELD b SET u8 0 9
            BITOP NOT c b|BITOP OR c absent|RENAME s b|RENAME b b|COPY b b DB 1|DEL b|TYPE b|TTL b
            HSET h a 1 b 2|HMSET h c 3|HSETNX h c 4|HSETNX h d 4|HINCRBY h a 1|HINCRBYFLOAT h a 0.5|HDEL h z
            HDEL h a b|HDEL h c d|HGET h a
            LPUSH l a b|RPUSH l c d e f|LPUSHX l g|RPUSHX none g|LINSERT l BEFORE c x|LINSERT l AFTER z x|LSET l 0 y
            LREM l 0 x|LREM l 0 x|LTRIM l 0 -1|LPOP l|RPOP l 2|LPOP l 0|LMOVE l m LEFT RIGHT|RPOPLPUSH m m
            RPOPLPUSH m l|LMPOP 2 m l RIGHT|BLPOP m l 1|SORT l ALPHA STORE m|SORT none STORE m|LTRIM l 1 0
            SADD p a b c|SADD p a|SREM p z|SREM p a|SMOVE p q b|SMOVE p p c|SUNIONSTORE r p q|SDIFFSTORE r r p
            SINTERSTORE r p q|SPOP q|SADD q c|SMOVE p q c|SPOP q 5
            ZADD z 1 a 2 b 3 c 4 d 5 e 6 f 7 g 8 h|ZADD z 1 a|ZADD z INCR 1 a|ZINCRBY z 1 a|ZREM z none|ZREM z a
            ZUNIONSTORE y 1 z|ZINTERSTORE y 2 y z|ZRANGESTORE x z 0 1|ZDIFFSTORE y 2 y z|ZPOPMIN z|ZPOPMAX z 1
            ZMPOP 1 z MAX|BZPOPMIN z 1|ZREMRANGEBYRANK z 0 0|ZREMRANGEBYSCORE z 0 1|ZREMRANGEBYSCORE z 5 5
            GEOADD g 1 2 a 3 4 b|GEOADD g 1 2 a|GEOSEARCHSTORE o g FROMMEMBER a BYRADIUS 1 m|GEOPOS none a
            GEORADIUS g 1 2 900 km STORE o|GEORADIUSBYMEMBER g a 1 m STOREDIST o|GEORADIUS g 9 9 1 m STORE o
            PFADD f|PFADD f a b|PFADD f a|PFCOUNT f|PFCOUNT f none|PFMERGE i f none|PFDEBUG TODENSE i|PFADD i c
            PFADD i d e|PFCOUNT i|PFADD i f
            ZREMRANGEBYLEX z - +|EXPIRE x -1|SET s 1|SET s 1 PXAT 1|SET s 1|GETEX s PXAT 1|MSETEX 2 s 1 t 2 EX 1000
            """;

    @Tag("peer")
    @Test
    void eachCommandGivesTheEventsThatItGivesOnValkey(Sandbox sandbox, Sandbox other) {
        Listener ours = new Listener(sandbox.start("--notify-keyspace-events", "KEAnm"));
        Listener theirs =
                new Listener(other.start(Peer.VALKEY, "--notify-keyspace-events", "KEAnm"));
        List<String> differences = new ArrayList<>();
        int events = 0;
        for (String command : COMMANDS.strip().split("[|\n]", -1)) {
            List<String> expected = theirs.eventsOf(command);
            List<String> actual = ours.eventsOf(command);
            events += expected.size();
            if (!actual.equals(expected)) {
                differences.add(command + " gave " + actual + ", and on Valkey " + expected + "\n");
            }
        }
        assertThat(differences).isEmpty();
        assertThat(events).isGreaterThan(200);
    }

    @Test
    void onlyTheClassesAndChannelsThatAreSetArePublished(Sandbox sandbox) {
        ServerProcess server = sandbox.start();
        Listener listener = new Listener(server);
        assertThat(listener.eventsOf("LPUSH l a")).isEmpty();
        server.connect()
                .expect(
                        """
                        CONFIG SET notify-keyspace-events lE  => +OK
                        CONFIG SET notify-keyspace-events KEq => -ERR CONFIG SET failed ...
                        """);
        assertThat(listener.eventsOf("SET s v")).isEmpty();
        assertThat(listener.eventsOf("LPUSH l a b")).containsExactly("__keyevent@0__:lpush l");
        server.connect()
                .expect(
                        "CONFIG SET notify-keyspace-events KnA => +OK\n"
                            + "CONFIG GET notify-keyspace-events => [\"notify-keyspace-events\","
                            + " \"AnK\"]");
        assertThat(listener.eventsOf("MOVE l 3"))
                .containsExactly(
                        "__keyspace@3__:l new",
                        "__keyspace@0__:l move_from",
                        "__keyspace@3__:l move_to");
        assertThat(listener.eventsOf("DELPREFIX s")).containsExactly("__keyspace@0__:s del");
    }

    @Test
    void everyDueKeyAmongManyIsAnnouncedUntouched(Sandbox sandbox) {
        ServerProcess server = sandbox.start("--notify-keyspace-events", "Ex");
        Client subscriber = server.connect();
        subscriber.call("SUBSCRIBE", "__keyevent@0__:expired");
        Client client = server.connect();
        client.callEach(100_000, i -> List.of("SET", i, "v", "EX", 100_000));
        client.callEach(1000, i -> List.of("SET", "due" + i, "v", "PX", 200));
        Set<String> expired = new HashSet<>();
        for (int i = 0; i < 1000; i++) {
            expired.add(subscriber.read().item(2).text());
        }
        assertThat(expired).hasSize(1000).allMatch(key -> key.startsWith("due"));
    }

    @Test
    void anEvictedKeyIsAnnounced(Sandbox sandbox) {
        ServerProcess server =
                sandbox.start(
                        "--notify-keyspace-events", "Ee", "--maxmemory-policy", "allkeys-lru");
        Client subscriber = server.connect();
        subscriber.call("SUBSCRIBE", "__keyevent@0__:evicted");
        server.connect().expect("SET k v => +OK\nCONFIG SET maxmemory 1 => +OK");
        assertThat(subscriber.read().item(2).text()).isEqualTo("k");
    }

    /** A client, and another that hears every event. */
    private static final class Listener {
        private final Client client;
        private final Client subscriber;

        Listener(ServerProcess server) {
            client = server.connect();
            subscriber = server.connect();
            subscriber.call("PSUBSCRIBE", "*");
        }

        List<String> eventsOf(String command) {
            client.call((Object[]) command.replace("''", "").split(" ", -1));
            client.call("PUBLISH", "end", "");
            List<String> events = new ArrayList<>();
            for (ParsedReply message = subscriber.read();
                    !message.item(2).text().equals("end");
                    message = subscriber.read()) {
                events.add(message.item(2).text() + " " + message.item(3).text());
            }
            return events;
        }
    }
}
