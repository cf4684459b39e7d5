package dev.olivine.it;

import static dev.olivine.it.harness.Client.request;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Await;
import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.Peer;
import dev.olivine.it.harness.Program;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.harness.ServerProcess;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

@Tag("peer")
@ExtendWith(Fixtures.class)
class PeerToolsIT {
    private ServerProcess server;
    private Sandbox sandbox;

    @BeforeEach
    void useSharedDaemon(ServerProcess server, Sandbox sandbox) {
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

    @ParameterizedTest
    @EnumSource(Peer.class)
    void cliFindsBigAndHotKeys(Peer peer, Client client) {
        Path cli = peer.tool("cli");
        client.call("SET", "text", "x".repeat(5000));
        client.call("RPUSH", "queue", "a", "b", "c");
        client.call("XADD", "events", "*", "a", "b");
        assertThat(output(cli, "--bigkeys"))
                .containsPattern("Biggest +string found .*text.* has 5000 bytes")
                .containsPattern("Biggest +list found .*queue.* has 3 items");
        assertThat(output(cli, "--memkeys"))
                .containsPattern("Biggest +string found .*text.* has 5\\d{3} bytes");

        client.call("CONFIG", "SET", "maxmemory-policy", "allkeys-lfu", "lfu-log-factor", 0);
        client.callEach(50, _ -> List.of("GET", "text"));
        String hot = output(cli, "--hotkeys");
        client.call("CONFIG", "SET", "maxmemory-policy", "noeviction", "lfu-log-factor", 10);
        assertThat(hot).containsPattern("counter: \\d{2,}\\s+keyname: .*text");
    }

    @ParameterizedTest
    @EnumSource(Peer.class)
    void cliShowsRollingStatisticsAndHelp(Peer peer, Client client) {
        Path cli = peer.tool("cli");
        client.call("MSET", "a", 1, "b", 2);
        Program stat = sandbox.run("stdbuf", "-oL", cli, "-p", server.port(), "--stat");
        Await.until("a line of figures", () -> stat.stdout().contains("(+0)"));
        stat.kill();
        assertThat(stat.stdout()).containsPattern("\n2 +[0-9.]+[KM] +[1-9]\\d* +0 +[1-9]");
        assertThat(output(cli, "help", "getdel")).contains("GETDEL", "summary:", "6.2.0");
    }

    @ParameterizedTest
    @EnumSource(Peer.class)
    void cliLoadsAFileThroughItsPipeMode(Peer peer, Client client) {
        String file = sandbox.file("load.resp", request("INCR", "n").repeat(50_000));
        Program load =
                sandbox.run(
                        "bash",
                        "-c",
                        "exec \"$0\" -p $1 --pipe < \"$2\"",
                        peer.tool("cli"),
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
