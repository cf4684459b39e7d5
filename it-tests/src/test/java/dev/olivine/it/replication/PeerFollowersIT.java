package dev.olivine.it.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Await;
import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Contents;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.Peer;
import dev.olivine.it.harness.Program;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.harness.ServerProcess;
import dev.olivine.it.nodes.Ports;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

import java.util.List;

/** The ways in which the peers and their clients connect to Olivine as their primary. */
@Tag("peer")
@ExtendWith(Fixtures.class)
class PeerFollowersIT {
    @Test
    void replicasLogInAsAUserOverTls(
            Sandbox sandbox, Sandbox valkeys, Sandbox redises, Sandbox olivines) {
        String request =
                "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256"
                        + " -keyout tls.key -out tls.crt -subj /CN=localhost"
                        + " -addext subjectAltName=IP:127.0.0.1";
        assertThat(sandbox.run((Object[]) request.split(" ")).exitCode()).isZero();
        String tls =
                "--tls-cert-file %s.crt --tls-key-file %<s.key --tls-ca-cert-file %<s.crt"
                        .formatted(sandbox.root().resolve("tls"));
        int tlsPort = Ports.claim(sandbox, 1);
        ServerProcess primary = sandbox.start((tls + " --tls-port " + tlsPort).split(" "));
        Client writer = primary.connect();
        writer.call("ACL", "SETUSER", "follower", "on", ">sesame", "+psync", "+replconf", "+ping");
        writer.callEach(1000, i -> List.of("SET", "k" + i, "v".repeat(i)));
        String[] flags =
                "%s --tls-replication yes --replicaof 127.0.0.1 %d --masteruser follower --masterauth sesame"
                        .formatted(tls, tlsPort)
                        .split(" ");

        List<ServerProcess> replicas =
                List.of(
                        valkeys.start(Peer.VALKEY, flags),
                        redises.start(Peer.REDIS, flags),
                        olivines.start(flags));
        writer.expect("WAIT 3 0 => :3\nCLIENT KILL USER follower => :3");
        writer.call("SET", "large", "x".repeat(1_000_000));

        writer.expect("WAIT 3 0 => :3");
        assertThat(writer.info())
                .containsEntry("sync_full", "3")
                .containsEntry("sync_partial_ok", "3");
        for (ServerProcess replica : replicas) {
            assertThat(Contents.of(replica)).isEqualTo(Contents.of(primary));
            assertThat(replica.connect().info("commandstats").get("cmdstat_set"))
                    .startsWith("calls=1,");
        }
    }

    @ParameterizedTest
    @EnumSource(Peer.class)
    void clientPrintsTheStream(Peer peer, Sandbox sandbox) {
        ServerProcess primary = sandbox.start();
        Client writer = primary.connect();
        writer.call("SET", "before", 1);
        Program client =
                sandbox.run("stdbuf", "-oL", peer.tool("cli"), "-p", primary.port(), "--replica");
        Await.until("the snapshot has arrived", () -> client.stderr().contains("Logging commands"));

        assertThat(client.stderr()).doesNotContain("error");
        writer.call("SET", "after", 2, "NX");

        Await.until(
                "it prints the write", () -> client.stdout().contains("\"SET\",\"after\",\"2\""));
    }

    @Test
    void redisGetsItsLatestDeadlineForAFieldWithALaterOne(Sandbox sandbox, Sandbox theirs) {
        ServerProcess primary = sandbox.start();
        Client writer = primary.connect();
        writer.call("HSETEX", "h", "PXAT", 1L << 60, "FIELDS", 1, "f", "v");

        ServerProcess redis =
                theirs.start(Peer.REDIS, "--replicaof", "127.0.0.1", "" + primary.port());

        writer.expect("WAIT 1 0 => :1");
        redis.connect().expect("HPEXPIRETIME h FIELDS 1 f => [:70368744177663]");
    }
}
