package dev.olivine.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Await;
import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.Peer;
import dev.olivine.it.harness.Program;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.harness.ServerProcess;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Starts Olivine the way that packages and charts start Redis, and probes it as they do. */
@Tag("peer")
@ExtendWith(Fixtures.class)
class PeerDeploymentsIT {
    private static final String NO_FLUSHES =
            "rename-command FLUSHDB \"\"\nrename-command FLUSHALL \"\"\n";

    @Test
    void aDistributionsFileCanBeRewrittenAndStillStartsBothPeers(Sandbox sandbox) {
        String stock =
                """
                bind 127.0.0.1 -::1
                daemonize yes
                pidfile server.pid
                logfile server.log
                proc-title-template "{title} {listen-addr}"
                oom-score-adj no
                oom-score-adj-values 0 200 800
                appendonly no
                client-output-buffer-limit replica 256mb 64mb 60
                dynamic-hz yes
                """;
        String file = sandbox.file("redis.conf", stock);
        ServerProcess server = sandbox.start(file, "--supervised", "auto", "--daemonize", "no");
        Path pidFile = sandbox.data().root().resolve("server.pid");
        Await.until("the pid file is there", () -> Files.exists(pidFile));
        server.connect()
                .expect(
                        """
                        SET k v => +OK
                        CONFIG SET maxmemory-clients 10% shutdown-on-sigint nosave => +OK
                        CONFIG REWRITE => +OK
                        """);
        assertThat(cli(sandbox, "-p", server.port(), "SHUTDOWN")).isEmpty();
        assertThat(server.program().exitCode()).isZero();
        assertThat(pidFile).doesNotExist();

        for (Peer peer : Peer.values()) {
            ServerProcess back =
                    sandbox.launch(List.of(peer.tool("server").toString(), file)).start();
            assertThat(back.connect().setting("maxmemory-clients")).isEqualTo("10%");
            assertThat(back.connect().call("GET", "k").text()).isEqualTo("v");
            back.kill();
        }
    }

    @Test
    void aChartGivesOnlyFlagsAndIncludes(Sandbox sandbox) {
        String[] flags = {
            "--requirepass",
            "tulip",
            "--masterauth",
            "tulip",
            "--include",
            sandbox.file("redis.conf", "appendonly yes\nsave \"\""),
            "--include",
            sandbox.file("master.conf", NO_FLUSHES)
        };
        ServerProcess server = sandbox.olivine(flags).javaOptions("-XX:MaxRAM=192m").start();
        Client client = server.connect();
        client.call("AUTH", "tulip");
        assertThat(client.attempt("FLUSHALL").text()).startsWith("ERR unknown command");
        assertThat(cli(sandbox, "-p", server.port(), "--pass", "tulip", "PING")).isEqualTo("PONG");
        assertThat(cli(sandbox, "-p", server.port(), "--pass", "tulip", "ROLE"))
                .startsWith("master\n");
    }

    @Test
    void aChartsReplicaIsReadyOnceConnectedAndKeepsItsPromotion(Sandbox sandbox, Sandbox other) {
        String common =
                NO_FLUSHES + "min-replicas-to-write 1\nmin-replicas-max-lag 5\nsave 900 1\n";
        ServerProcess primary = sandbox.start(sandbox.file("redis.conf", common));
        Client writer = primary.connect();
        assertThat(writer.attempt("SET", "k", "v").text()).startsWith("NOREPLICAS");

        String file =
                other.file(
                        "redis.conf",
                        common
                                + "slaveof 127.0.0.1 "
                                + primary.port()
                                + "\nslave-announce-ip 127.0.0.1\n");
        ServerProcess replica = other.start(file);
        Await.until(
                "the probe passes",
                () ->
                        cli(other, "-p", replica.port(), "ROLE")
                                .matches("(?s)slave\n.*\nconnected\n.*"));
        Await.until("writes are taken", () -> !writer.attempt("SET", "k", "v").isError());

        replica.connect().expect("SLAVEOF NO ONE => +OK\nCONFIG REWRITE => +OK");
        assertThat(Path.of(file))
                .content()
                .startsWith(common)
                .doesNotContain("slaveof", "replicaof");
    }

    @Test
    void underRedissNameItHasRedissVersionLineAndAddresses(Sandbox sandbox) throws IOException {
        Path link =
                Files.createSymbolicLink(sandbox.root().resolve("redis-server"), Sandbox.LAUNCHER);
        Program version = sandbox.run(link, "--version");
        assertThat(version.exitCode()).isZero();
        assertThat(version.stdout())
                .containsPattern("^Redis server v=\\d+\\.\\d+\\.\\d+ \\(Olivine ");

        // As in GitLab, there is no TCP port, and the pid file cannot be written.
        Path socket = sandbox.root().resolve("redis.socket");
        String file =
                sandbox.file(
                        "redis.conf",
                        """
                        port 0
                        unixsocket redis.socket
                        unixsocketperm 777
                        pidfile "missing/redis_0.pid"
                        save 900 1
                        rename-command KEYS ""
                        """);
        Program server =
                sandbox.run("sh", "-c", "exec \"$0\" - --masterauth tulip <\"$1\"", link, file);
        Await.until(
                "it is ready",
                () -> !server.isAlive() || server.stdout().contains("Ready to accept"));
        assertThat(cli(sandbox, "-s", socket, "CONFIG", "GET", "bind")).isEqualTo("bind\n* -::*");
        assertThat(cli(sandbox, "-s", socket, "KEYS", "*")).startsWith("ERR unknown command");
        assertThat(server.terminate()).isZero();
    }

    private static String cli(Sandbox sandbox, Object... arguments) {
        Program cli =
                sandbox.run(
                        Stream.concat(Stream.of(Peer.REDIS.tool("cli")), Stream.of(arguments))
                                .toArray());
        assertThat(cli.exitCode()).isZero();
        return cli.stdout().strip();
    }
}
