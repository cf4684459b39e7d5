package dev.olivine.it.sentinel;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Await;
import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.DataFiles;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.Peer;
import dev.olivine.it.harness.Program;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.nodes.Ports;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Runs the commands of docs/operate/switching.md under write load, with only the ports changed.
 * {@code -Dreleased=PATH} names the launcher of 0.1.0 to upgrade from, in place of this build's.
 */
@Tag("peer")
@ExtendWith(Fixtures.class)
class SwitchingGuideIT {
    private static final Path PAGE = Sandbox.CHECKOUT.resolve("docs/operate/switching.md");
    private static final List<String> PORTS_IN_PAGE = List.of("6379", "6380", "6381");

    private Sandbox sandbox;
    private List<Integer> ports;
    private int sentinelPort;

    /** Puts a launcher where the page expects one. It notes the servers that must be ended. */
    @BeforeEach
    void install(Sandbox sandbox) throws IOException {
        this.sandbox = sandbox;
        int first = Ports.claim(sandbox, PORTS_IN_PAGE.size());
        ports = List.of(first, first + 1, first + 2);
        Path pids = Path.of(sandbox.file("pids", ""));
        String launcher =
                "#!/bin/sh\necho $$ >> '%s'\nexec '%s' \"$@\"\n".formatted(pids, Sandbox.LAUNCHER);
        for (String name : List.of("bin/olivine", "new/bin/olivine")) {
            Files.createDirectories(sandbox.root().resolve(name).getParent());
            assertThat(new File(sandbox.file(name, launcher)).setExecutable(true)).isTrue();
        }
        sandbox.onClose(() -> Files.readAllLines(pids).forEach(SwitchingGuideIT::kill));
    }

    @ParameterizedTest
    @CsvSource({"REDIS, Without Sentinel", "VALKEY, With Sentinel"})
    void switchingInAndBackAndUpgradingLoseNoWrite(Peer peer, String method) {
        List<String> command =
                List.of(
                        peer.tool("server").toString(),
                        sandbox.file("old.conf", "bind 127.0.0.1\nrepl-diskless-sync-delay 0\n"));
        sandbox.launch(command).spawn(ports.getFirst(), sandbox.data()).awaitUp();
        if (method.equals("With Sentinel")) {
            sentinelPort = new SentinelProcess(Peer.REDIS, sandbox, ports.getFirst()).port();
        }
        String functions = commandsUnder("Handing over") + commandsUnder(method);

        try (WriteLoad load = new WriteLoad(ports)) {
            load.assertNothingIsLostOn(ports.get(0));
            run(functions + commandsUnder("Switching in"));
            load.assertNothingIsLostOn(ports.get(1));
            run(functions + commandsUnder("Switching back"));
            load.assertNothingIsLostOn(ports.get(0));
            run(functions + "hand_over 6379 6380\n" + commandsUnder("Upgrading"));
            load.assertNothingIsLostOn(ports.get(2));
        }
    }

    /** The guide waits for replicas to reach this offset. The log takes a write a little later. */
    @Test
    void offsetOfAPrimaryCoversEveryAcknowledgedWrite() {
        WatchedServer primary = WatchedServer.olivine(sandbox).start();
        WatchedServer.of(Peer.VALKEY, sandbox).startBehind(primary).awaitFollowing(primary);
        Client client = primary.connect();
        long offset = 0;

        for (int i = 0; i < 200; i++) {
            client.call("SET", "k", i);
            long reported = client.stat("master_repl_offset");
            assertThat(reported).isGreaterThan(offset);
            offset = reported;
        }
    }

    @Test
    void upgradeInPlaceLosesNoWrite() {
        int port = ports.get(1);
        String file =
                sandbox.file(
                        port + ".conf", "port %d\ndir %s\n".formatted(port, sandbox.data().root()));
        String old = System.getProperty("released", Sandbox.LAUNCHER.toString());
        sandbox.launch(List.of(old, file)).spawn(port, sandbox.data()).awaitUp();

        try (WriteLoad load = new WriteLoad(List.of(port))) {
            load.assertNothingIsLostOn(port);
            run(commandsUnder("Upgrading from 0.1.0"));
            load.assertNothingIsLostOn(port);
        }
    }

    /** Returns the first block of shell commands after a heading. */
    private static String commandsUnder(String heading) {
        Matcher block =
                Pattern.compile("(?s)# " + Pattern.quote(heading) + "\n.*?```sh\n(.*?)```")
                        .matcher(DataFiles.read(PAGE));
        assertThat(block.find()).as("commands under " + heading).isTrue();
        return block.group(1);
    }

    private void run(String commands) {
        String script =
                Pattern.compile("\\b(26379|6379|6380|6381)\\b")
                        .matcher(commands)
                        .replaceAll(found -> "" + portFor(found.group()));
        Program shell =
                sandbox.run(
                        "env",
                        "PATH="
                                + Peer.REDIS.tool("cli").getParent()
                                + File.pathSeparator
                                + System.getenv("PATH"),
                        "OLIVINE_JAVA_OPTS=-Xmx300m -XX:TieredStopAtLevel=1",
                        "bash",
                        "-e",
                        "-c",
                        script);
        assertThat(shell.exitCode()).isZero();
        assertThat(shell.stdout()).doesNotContainPattern("(?m)^ERR");
    }

    private int portFor(String inPage) {
        return PORTS_IN_PAGE.contains(inPage)
                ? ports.get(PORTS_IN_PAGE.indexOf(inPage))
                : sentinelPort;
    }

    private static void kill(String pid) {
        ProcessHandle.of(Long.parseLong(pid))
                .ifPresent(
                        server -> {
                            server.destroyForcibly();
                            // An orphan that has ended may never be reaped, and then has no
                            // command.
                            Await.until(
                                    "the server has ended",
                                    () -> server.info().command().isEmpty());
                        });
    }
}
