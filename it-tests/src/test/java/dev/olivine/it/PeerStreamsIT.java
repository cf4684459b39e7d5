package dev.olivine.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Contents;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.Peer;
import dev.olivine.it.harness.Rewrites;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.harness.ServerProcess;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.List;

/** What the peers write about streams, in their logs and snapshots. */
@Tag("peer")
@ExtendWith(Fixtures.class)
class PeerStreamsIT {
    private static final String HISTORY =
            """
            XADD s MINID ~ 0 LIMIT 5 * a 1
            XADD s NOMKSTREAM MAXLEN ~ 210 * b 2 c 3
            XGROUP CREATE s g 0
            XGROUP CREATE s late $ ENTRIESREAD 2
            XREADGROUP GROUP g ann COUNT 150 STREAMS s >
            XREADGROUP GROUP g bob NOACK COUNT 2 STREAMS s >
            XDEL s 1-105 1-250
            XCLAIM s g bob 0 1-104 1-105 IDLE 5000 RETRYCOUNT 7
            XAUTOCLAIM s g cy 0 1-110 COUNT 3
            XACK s g 1-120
            XTRIM s MINID ~ 1-202 LIMIT 1000
            XGROUP CREATE empty g $ MKSTREAM
            XSETID empty 9-9 ENTRIESADDED 4 MAXDELETEDID 8-8
            """;

    private static final String ONLY_IN_REDIS =
            """
            XTRIM s KEEPREF MAXLEN 100
            XADD s DELREF MAXLEN 90 * a 1
            XACK s g 1-230 1-232
            XADD s ACKED MAXLEN 5 * a 1
            XADD once IDMP producer first * a 1
            XADD once IDMP producer first * a 1
            XADD once IDMPAUTO producer * a 2
            """;

    private static final String RELEASES_AND_PRODUCERS =
            """
            XADD s 9000000000000-0 a 0
            XCFGSET s IDMP-MAXSIZE 7
            XADD s IDMP p first * a 1
            XADD s IDMP p first * a 1
            XADD s IDMPAUTO q * a 1 b 2
            XGROUP CREATE s g 0
            XREADGROUP GROUP g ann STREAMS s >
            XNACK s g FATAL IDS 2 9000000000000-2 9000000000000-0
            """;
    private static final String FOR_VALKEY_TOO =
            """
            XGROUP DESTROY s late
            XREADGROUP GROUP g dee CLAIM 0 COUNT 200 STREAMS s >
            XACKDEL s g DELREF IDS 2 1-210 1-211
            XDELEX s ACKED IDS 2 1-212 1-213
            XTRIM s KEEPREF MAXLEN 110
            XADD s DELREF MAXLEN 100 * a 1
            XACK s g 1-240 1-242
            XTRIM s ACKED MAXLEN 5
            INCREX n BYINT 5 UBOUND 3 SATURATE EX 100000
            INCREX n BYFLOAT 0.5
            ZADD a 5 x 6 y
            ZADD b 7 y
            ZUNIONSTORE a 2 a b WEIGHTS 0.1 2 AGGREGATE COUNT
            """;

    @ParameterizedTest
    @EnumSource(Peer.class)
    void aPeersLogOfStreamCommandsReplays(Peer peer, Sandbox sandbox) {
        ServerProcess theirs = sandbox.start(peer, "--appendonly", "yes");
        try (Client client = theirs.connect()) {
            write(client);
            // The base is a snapshot, and then the same commands are in the log.
            Rewrites.rewrite(client);
            client.call("RENAME", "s", "s-in-base");
            client.call("RENAME", "empty", "empty-in-base");
            write(client);
            if (peer == Peer.REDIS) {
                run(client, ONLY_IN_REDIS);
            }
        }
        var expected = Contents.of(theirs);
        theirs.stop();

        assertThat(Contents.of(sandbox.start())).isNotEmpty().isEqualTo(expected);
    }

    @Test
    void releasedEntriesAndProducersPassBetweenTheServersInPayloads(
            Client olivine, Sandbox sandbox) {
        Client redis = sandbox.start(Peer.REDIS).connect();
        for (List<Client> pair : List.of(List.of(redis, olivine), List.of(olivine, redis))) {
            Client source = pair.getFirst();
            Client target = pair.getLast();
            source.call("FLUSHALL");
            run(source, RELEASES_AND_PRODUCERS);

            target.call("RESTORE", "s", 0, source.call("DUMP", "s").text(), "REPLACE");

            assertHasReleasesAndProducers(target);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void redisReplaysOlivinesLogOfReleasesAndProducers(boolean rewritten, Sandbox sandbox) {
        ServerProcess ours = sandbox.start();
        Client client = ours.connect();
        run(client, RELEASES_AND_PRODUCERS);
        if (rewritten) {
            Rewrites.rewrite(client);
        }
        ours.stop();

        assertHasReleasesAndProducers(sandbox.start(Peer.REDIS, "--appendonly", "yes").connect());
    }

    @ParameterizedTest
    @ValueSource(strings = {"yes", "no"})
    void redisRewrittenLogOfReleasesAndProducersLoads(String asRdb, Sandbox sandbox) {
        ServerProcess theirs =
                sandbox.start(Peer.REDIS, "--appendonly", "yes", "--aof-use-rdb-preamble", asRdb);
        Client client = theirs.connect();
        run(client, RELEASES_AND_PRODUCERS);
        Rewrites.rewrite(client);
        theirs.stop();

        assertHasReleasesAndProducers(sandbox.start().connect());
    }

    @Test
    void valkeyReplaysOlivinesLogOfTheOtherAdditions(Sandbox sandbox) {
        ServerProcess ours = sandbox.start();
        Client client = ours.connect();
        write(client);
        run(client, FOR_VALKEY_TOO);
        var expected = Contents.of(ours);
        ours.stop();

        assertThat(Contents.of(sandbox.start(Peer.VALKEY, "--appendonly", "yes")))
                .isEqualTo(expected);
    }

    private static void assertHasReleasesAndProducers(Client client) {
        client.expect(
                """
                XADD s IDMP p first * a 1 => "9000000000000-1"
                XADD s IDMPAUTO q * b 2 a 1 => "9000000000000-2"
                XPENDING s g IDLE 3600000 - + 1 => [["9000000000000-0", "", :-1, :9223372036854775807]]
                XREADGROUP GROUP g bob CLAIM 3600000 COUNT 1 STREAMS s > => [["s", [["9000000000000-2"...
                """);
        assertThat(client.call("XINFO", "STREAM", "s").fields().get("idmp-maxsize").number())
                .isEqualTo(7);
    }

    private static void write(Client client) {
        client.callEach(320, i -> List.of("XADD", "s", "1-" + i, "n", i));
        run(client, HISTORY);
    }

    private static void run(Client client, String commands) {
        commands.lines().forEach(line -> client.call((Object[]) line.split(" ")));
    }
}
