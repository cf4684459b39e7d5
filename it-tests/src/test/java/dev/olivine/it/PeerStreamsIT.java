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
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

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

    private static void write(Client client) {
        client.callEach(320, i -> List.of("XADD", "s", "1-" + i, "n", i));
        run(client, HISTORY);
    }

    private static void run(Client client, String commands) {
        commands.lines().forEach(line -> client.call((Object[]) line.split(" ")));
    }
}
