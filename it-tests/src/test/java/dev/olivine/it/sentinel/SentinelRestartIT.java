package dev.olivine.it.sentinel;

import static dev.olivine.it.sentinel.WatchedServer.olivine;
import static dev.olivine.it.sentinel.WatchedServer.olivineWithoutFile;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Await;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.Peer;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.nodes.Ports;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The role that a server shows to Sentinel as it starts. */
@Tag("peer")
@ExtendWith(Fixtures.class)
class SentinelRestartIT {
    private static final String HELLO_CHANNEL = "__sentinel__:hello";

    /**
     * The test speaks for two Sentinels. One has only its settings file, or has missed the last
     * failover. The other, if it has an epoch, names another server.
     */
    @ParameterizedTest
    @CsvSource({"0, 0", "1, 2"})
    void outdatedSentinelCannotMakeAForgottenFlagReplaceNewerData(
            int outdatedEpoch, int otherEpoch, Sandbox sandbox) {
        WatchedServer old = WatchedServer.of(Peer.VALKEY, sandbox).start();
        WatchedServer successor = olivineWithoutFile(sandbox).startBehind(old);
        successor.awaitFollowing(old);
        successor.connect().expect("REPLICAOF NO ONE => +OK\nSET k newer => +OK");
        successor.process().kill();
        String hello = "127.0.0.1,1," + "a".repeat(40) + ",2,mymaster,127.0.0.1,%d,%d";

        successor.spawn("--replicaof", "127.0.0.1", "" + old.port());
        Await.until(
                "it listens for Sentinel",
                () ->
                        old.call(
                                                "PUBLISH",
                                                HELLO_CHANNEL,
                                                hello.formatted(successor.port(), otherEpoch))
                                        .number()
                                == 1);
        old.call("PUBLISH", HELLO_CHANNEL, hello.formatted(old.port(), outdatedEpoch));

        successor.process().awaitUp();
        assertThat(successor.field("role")).isEqualTo("master");
        assertThat(successor.call("GET", "k").text()).isEqualTo("newer");
    }

    /** The charts' start scripts ask Sentinel for the primary, and pass it as a setting. */
    @Test
    void serverThatWasDownDuringTwoFailoversFollowsItsFormerPrimary(Sandbox sandbox) {
        WatchedServer first = WatchedServer.of(Peer.VALKEY, sandbox).start();
        WatchedServer pod = olivineWithoutFile(sandbox, "replica-priority 1").startBehind(first);
        WatchedServer third = WatchedServer.of(Peer.VALKEY, sandbox).startBehind(first);
        SentinelProcess sentinel = new SentinelProcess(Peer.VALKEY, sandbox, first.port());
        sentinel.awaitReplicas(pod, third);
        first.killInStepWith(pod, third);
        sentinel.awaitAutomaticFailoverTo(pod);
        sentinel.forgetAllBut(third);
        pod.killInStepWith(third);
        sentinel.awaitAutomaticFailoverTo(third);
        first.startBehind(third);
        sentinel.forgetAllBut(first);
        sentinel.failOverTo(first);
        first.call("SET", "k", "newest");

        pod.start("--replicaof", "127.0.0.1", sentinel.primaryAddress().getLast());

        assertThat(pod.process().program().stdout()).doesNotContain("Ignoring");
        pod.awaitFollowing(first);
        assertThat(pod.call("GET", "k").text()).isEqualTo("newest");
    }

    @Test
    void replicaThatIsLoadingNeitherClaimsNorOffersToBeThePrimary(Sandbox sandbox) {
        WatchedServer replica = olivine(sandbox).start();
        replica.connect().callEach(200_000, i -> List.of("SET", "key" + i, i));
        replica.process().stop();
        List<Map<String, String>> replies = new ArrayList<>();

        replica.spawn("--replicaof", "127.0.0.1", "" + Ports.claim(sandbox, 1));
        Await.until(
                "it has loaded",
                () -> replies.add(replica.info()) && replies.getLast().get("loading").equals("0"));

        assertThat(replies).allSatisfy(info -> assertThat(info).containsEntry("role", "slave"));
        // The load may have ended while the last but one was being made.
        assertThat(replies.subList(0, Math.max(replies.size() - 2, 0)))
                .allSatisfy(info -> assertThat(info).containsEntry("slave_priority", "0"));
        replica.awaitField("slave_priority", 100);
    }
}
