package dev.olivine.it.sentinel;

import static dev.olivine.it.sentinel.WatchedServer.olivine;
import static dev.olivine.it.sentinel.WatchedServer.olivineWithoutFile;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Await;
import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.DataFiles;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.Peer;
import dev.olivine.it.harness.Sandbox;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

@Tag("peer")
@ExtendWith(Fixtures.class)
class SentinelFailoverIT {
    @Test
    void killedPrimaryIsReplacedAndEveryOtherServerGoesOnByPartialSync(Sandbox sandbox) {
        WatchedServer first = olivine(sandbox).start();
        WatchedServer second =
                olivine(
                                sandbox,
                                "replica-priority 10",
                                "replica-serve-stale-data no",
                                "replicaof 127.0.0.1 " + first.port())
                        .start();
        WatchedServer third = olivine(sandbox).startBehind(first);
        WatchedServer valkey = WatchedServer.of(Peer.VALKEY, sandbox).startBehind(first);
        WatchedServer redis = WatchedServer.of(Peer.REDIS, sandbox).startBehind(first);
        SentinelProcess leader = new SentinelProcess(Peer.VALKEY, sandbox, first.port());
        SentinelProcess voter = new SentinelProcess(Peer.VALKEY, sandbox, first.port());
        leader.awaitReplicas(second, third, valkey, redis);
        leader.awaitOtherSentinels(1);
        first.call("INCR", "n");

        first.killInStepWith(second, third, valkey, redis);
        leader.awaitAutomaticFailoverTo(second);
        voter.awaitPrimary(second);
        second.call("INCR", "n");
        first.start();

        for (WatchedServer replica : List.of(first, third, valkey, redis)) {
            replica.awaitFollowing(second);
            assertThat(replica.call("GET", "n").text()).isEqualTo("2");
        }
        assertThat(second.field("sync_full")).isEqualTo("0");

        // Sentinel has rewritten both files, so the roles outlast a restart without its help.
        leader.stop();
        voter.stop();
        Stream.of(first, second).forEach(member -> member.process().kill());
        Stream.of(first, second).forEach(WatchedServer::start);
        assertThat(second.field("role")).isEqualTo("master");
        assertThat(second.process().program().stdout()).doesNotContain("Ignoring");
        first.awaitFollowing(second);
    }

    /** Each peer has a group of its own, because Valkey cannot load Redis's snapshot. */
    @ParameterizedTest
    @EnumSource(Peer.class)
    void peerAndOlivineTakeTurnsAndThenClientsAreLeftAlone(Peer peer, Sandbox sandbox) {
        WatchedServer theirs = WatchedServer.of(peer, sandbox).start();
        WatchedServer ours = olivineWithoutFile(sandbox).startBehind(theirs);
        SentinelProcess sentinel = new SentinelProcess(peer, sandbox, theirs.port());

        sentinel.failOverTo(ours);
        ours.call("INCR", "n");
        theirs.awaitFollowing(ours);
        sentinel.failOverTo(theirs);
        theirs.call("INCR", "n");
        ours.awaitFollowing(theirs);

        assertThat(ours.call("GET", "n").text()).isEqualTo("2");
        // Sentinel corrects a wrong role, and drops all clients, after four of its messages.
        Client subscriber = ours.connect();
        subscriber.call("SUBSCRIBE", "__sentinel__:hello");
        for (int i = 0; i < 16; i++) {
            assertThat(subscriber.read().item(2).text()).contains("," + theirs.port() + ",");
        }
    }

    @Test
    void coordinatedFailoverLosesNoWriteAndNeedsNoFullSync(Sandbox sandbox) {
        WatchedServer first = olivine(sandbox).start();
        WatchedServer second = olivine(sandbox).startBehind(first);
        WatchedServer valkey = WatchedServer.of(Peer.VALKEY, sandbox).startBehind(first);
        SentinelProcess sentinel = new SentinelProcess(Peer.VALKEY, sandbox, first.port());
        sentinel.awaitReplicas(second, valkey);

        try (WriteLoad load = new WriteLoad(List.of(first.port(), second.port(), valkey.port()))) {
            WatchedServer old = first;
            for (WatchedServer successor : List.of(second, valkey, first)) {
                sentinel.failOverTo(successor, "COORDINATED");
                load.assertNothingIsLostOn(successor.port());
                sentinel.awaitReplicas(old);
                assertThat(old.settingsFile())
                        .containsPattern("replicaof \\S+ " + successor.port());
                old = successor;
            }
        }

        // The replicas' first syncs are the only full ones.
        assertThat(Stream.of(first, second, valkey).map(member -> member.field("sync_full")))
                .containsExactly("2", "0", "0");
    }

    @Test
    void failoverStartsAndIsAbortedInsideTransactions(Sandbox sandbox) {
        WatchedServer primary = olivine(sandbox).start();
        WatchedServer replica = WatchedServer.of(Peer.VALKEY, sandbox).startBehind(primary);
        replica.awaitFollowing(primary);
        replica.process().program().signal("STOP");

        primary.connect()
                .expect(
                        """
                        INCR n => :1
                        MULTI => +OK
                        FAILOVER => +QUEUED
                        INCR n => +QUEUED
                        EXEC => [+OK, :2]
                        FAILOVER => -ERR FAILOVER already in progress.
                        MULTI => +OK
                        FAILOVER ABORT => +QUEUED
                        EXEC => [+OK]
                        INCR n => :3\
                        """);
    }

    @Test
    void haltedReplicaIsPassedOverWhateverItsPriority(Sandbox sandbox) {
        WatchedServer primary = WatchedServer.of(Peer.VALKEY, sandbox).start();
        WatchedServer halted =
                olivine(sandbox, "databases 1", "replica-priority 1").startBehind(primary);
        WatchedServer whole = olivine(sandbox).startBehind(primary);
        SentinelProcess sentinel = new SentinelProcess(Peer.VALKEY, sandbox, primary.port());
        sentinel.awaitReplicas(halted, whole);
        sentinel.awaitPriority(halted, 1);

        primary.connect().expect("SELECT 5 => +OK\nSET k v => +OK");
        sentinel.awaitPriority(halted, 0);
        primary.killInStepWith(whole);

        sentinel.suspectQuickly();
        whole.awaitField("role", "master");
        assertThat(halted.field("role")).isEqualTo("slave");
    }

    @Test
    void primaryWithAFullDiskIsReplacedAndNotChosenAgain(Sandbox sandbox) {
        WatchedServer full = olivine(sandbox).withFileLimit(2560).start();
        WatchedServer replica = WatchedServer.of(Peer.VALKEY, sandbox).startBehind(full);
        SentinelProcess sentinel = new SentinelProcess(Peer.VALKEY, sandbox, full.port());
        sentinel.awaitReplicas(replica);
        Client client = full.connect();

        Await.until(
                "the disk is full",
                () -> client.attempt("SET", "k", "x".repeat(100_000)).isError());

        client.expect("PING => -MISCONF...");
        sentinel.awaitAutomaticFailoverTo(replica);
        full.awaitField("master_port", replica.port());
        assertThat(full.field("slave_priority")).isEqualTo("0");
    }

    @Test
    void groupWithLoginsRenamedCommandsAndHostNamesFailsOver(Sandbox sandbox) {
        String settings =
                """
                requirepass for-clients
                user sentinel on >for-sentinel %s
                user replica on >for-replicas %s
                masteruser replica
                masterauth for-replicas
                rename-command CONFIG settings
                rename-command SLAVEOF follow
                replica-announce-ip localhost\
                """
                        .formatted(documentedRights("sentinel"), documentedRights("replica"));
        WatchedServer first = olivine(sandbox, settings).withPassword("for-clients").start();
        WatchedServer second =
                olivine(sandbox, settings).withPassword("for-clients").startBehind(first);
        SentinelProcess sentinel =
                new SentinelProcess(
                        Peer.VALKEY,
                        sandbox,
                        first.port(),
                        """
                        sentinel announce-hostnames yes
                        sentinel auth-user mymaster sentinel
                        sentinel auth-pass mymaster for-sentinel
                        sentinel rename-command mymaster CONFIG settings
                        sentinel rename-command mymaster SLAVEOF follow
                        """);
        sentinel.awaitReplicas(second);

        sentinel.failOver("COORDINATED");
        sentinel.awaitPrimary(second);
        sentinel.awaitReplicas(first);
        second.killInStepWith(first);
        sentinel.awaitAutomaticFailoverTo(first);
        second.start().awaitFollowing(first);

        assertThat(sentinel.primaryAddress()).containsExactly("localhost", "" + first.port());
        assertThat(second.settingsFile()).contains("replicaof localhost " + first.port());
        assertThat(first.call("ACL", "LOG").items()).isEmpty();
    }

    @Test
    void sentinelKillsAScriptThatKeepsThePrimaryBusy(Sandbox sandbox) {
        WatchedServer primary = olivine(sandbox, "busy-reply-threshold 50").start();
        SentinelProcess sentinel = new SentinelProcess(Peer.VALKEY, sandbox, primary.port());
        Client client = primary.connect();

        client.write(Client.request("EVAL", "while true do end", 0));
        sentinel.suspectQuickly();

        assertThat(client.read().text()).contains("SCRIPT KILL");
        Await.until("Sentinel sees it recover", () -> sentinel.log().contains("-sdown master"));
    }

    /** Returns the rules that the manual gives for a user. */
    private static String documentedRights(String user) {
        String page = DataFiles.read(Sandbox.CHECKOUT.resolve("docs/operate/sentinel.md"));
        Matcher line = Pattern.compile("(?m)^user " + user + " on \\S+ (.*)$").matcher(page);
        assertThat(line.find()).as("the manual has the user " + user).isTrue();
        return line.group(1);
    }
}
