package dev.olivine.it;

import static dev.olivine.it.harness.Client.request;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.Peer;
import dev.olivine.it.harness.Program;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.harness.Server;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

import java.nio.file.Path;
import java.util.stream.Stream;

@Tag("peer")
@ExtendWith(Fixtures.class)
class PeerToolsIT {
    private Server server;
    private Sandbox sandbox;

    @BeforeEach
    void useSharedDaemon(Server server, Sandbox sandbox) {
        this.server = server;
        this.sandbox = sandbox;
    }

    @ParameterizedTest
    @EnumSource(Peer.class)
    void cliRunsCommandsAndScans(Peer peer) {
        Path cli = peer.tool("cli");
        assertThat(output(cli, "SET", "greeting", "hello there")).isEqualTo("OK\n");
        assertThat(output(cli, "-3", "GET", "greeting")).isEqualTo("hello there\n");
        assertThat(output(cli, "--scan")).isEqualTo("greeting\n");
    }

    @Test
    void cliLoadsAFileThroughItsPipeMode(Client client) {
        String file = sandbox.file("load.resp", request("INCR", "n").repeat(50_000));
        Program load =
                sandbox.run(
                        "bash",
                        "-c",
                        "exec \"$0\" -p $1 --pipe < \"$2\"",
                        Peer.VALKEY.tool("cli"),
                        server.port(),
                        file);
        assertThat(load.exitCode()).isZero();
        assertThat(load.stdout()).contains("errors: 0, replies: 50000");
        client.expect("GET n => \"50000\"");
    }

    @ParameterizedTest
    @EnumSource(Peer.class)
    void benchmarkRunsItsStringTestsWithoutAWarning(Peer peer, Client client) {
        String csv =
                output(
                        peer.tool("benchmark"),
                        "-t",
                        "ping,set,get,incr,mset",
                        "-n",
                        "8000",
                        "-P",
                        "16",
                        "--csv");
        assertThat(csv).contains("\"PING_INLINE\"", "\"SET\"", "\"GET\"", "\"INCR\"", "\"MSET");
        assertThat(client.call("GET", "counter:__rand_int__").number())
                .isGreaterThanOrEqualTo(8000);
    }

    private String output(Path tool, String... arguments) {
        Program program =
                sandbox.run(
                        Stream.concat(Stream.of(tool, "-p", server.port()), Stream.of(arguments))
                                .toArray());
        assertThat(program.exitCode()).isZero();
        assertThat(program.stderr()).isEmpty();
        return program.stdout();
    }
}
