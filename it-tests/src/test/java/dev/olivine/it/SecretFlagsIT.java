package dev.olivine.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Await;
import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.DataFiles;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.Program;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.harness.ServerProcess;
import dev.olivine.it.nodes.Ports;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Passwords that are given as flags reach the server, and {@code ps} does not show them. */
@ExtendWith(Fixtures.class)
class SecretFlagsIT {
    private static final String AWKWARD = "hunter \\n \\ \n\r$HOME `id` \"'* & (secret-1)\n";

    @Test
    void everyPasswordSettingIsHiddenAndArrivesWhole(Sandbox sandbox) {
        List<String> names =
                DataFiles.read(Sandbox.CHECKOUT.resolve("docs/reference/settings.md"))
                        .lines()
                        .filter(row -> row.contains("| a password |"))
                        .map(row -> row.split("`", -1)[1])
                        .toList();
        assertThat(names).contains("requirepass", "cluster-secret");
        List<String> flags =
                new ArrayList<>(List.of("--maxmemory", "50mb", "--PrimaryAuth=--hunter"));
        names.forEach(name -> flags.addAll(List.of("--" + name, AWKWARD + name)));
        flags.addAll(
                List.of(
                        "--user",
                        "a",
                        "on",
                        ">hunter-a",
                        "--user=b on >hunter-b",
                        "--user c on >hunter=c"));
        ServerProcess server = sandbox.start(flags.toArray(String[]::new));

        assertThat(shownByPs(server.program().pid()))
                .contains(
                        "--port " + server.port(),
                        "--dir " + sandbox.data().root(),
                        "-XX:MaxRAMPercentage")
                .doesNotContain("hunter");
        Client client = server.connect();
        client.call("AUTH", AWKWARD + "requirepass");
        names.forEach(name -> assertThat(client.setting(name)).isEqualTo(AWKWARD + name));
        client.call("AUTH", "a", "hunter-a");
        client.call("AUTH", "b", "hunter-b");
        client.call("AUTH", "c", "hunter=c");
    }

    @Test
    void theLauncherHidesThemBeforeItDoesAnythingSlow(Sandbox sandbox) {
        // The search for a JDK waits at a pipe, as a build would wait for Maven.
        String fakeJdk = "mkdir -p jdk/bin && ln -s /bin/sh jdk/bin/java && mkfifo jdk/release";
        assertThat(sandbox.run("sh", "-c", fakeJdk).exitCode()).isZero();
        Program launcher =
                sandbox.run("env", "JAVA_HOME=jdk", Sandbox.LAUNCHER, "--requirepass", "hunter");
        ProcessHandle shell = ProcessHandle.of(launcher.pid()).orElseThrow();
        Await.until(
                "the launcher looks for a JDK",
                () ->
                        shell.descendants()
                                .anyMatch(
                                        child ->
                                                child.info()
                                                        .commandLine()
                                                        .orElse("")
                                                        .contains("find-jdk")));
        List<ProcessHandle> children = shell.descendants().toList();
        sandbox.onClose(() -> children.forEach(ProcessHandle::destroyForcibly));

        assertThat(shownByPs(shell.pid())).doesNotContain("hunter");
        assertThat(children).noneMatch(child -> shownByPs(child.pid()).contains("hunter"));
    }

    @Test
    void aCommandThatWasCopiedFromPsIsRefused(Sandbox sandbox) {
        assertThat(sandbox.olivine("--requirepass", "(secret-1)").refusal())
                .contains("what ps shows for a password");
    }

    @Test
    void theDemoHidesThemForItsNodesAndEndsWithItsTerminal(Sandbox sandbox) {
        int port = Ports.claim(sandbox, 3);
        Program demo =
                sandbox.launch(
                                List.of(
                                        "env",
                                        "--default-signal=HUP",
                                        Sandbox.LAUNCHER.toString(),
                                        "cluster-demo",
                                        "--requirepass",
                                        "hunter"))
                        .spawn(port, sandbox.data())
                        .program();
        Await.until("the demo is up", () -> demo.stdout().contains("is up in") || !demo.isAlive());
        List<ProcessHandle> nodes = ProcessHandle.of(demo.pid()).orElseThrow().children().toList();
        sandbox.onClose(() -> nodes.forEach(ProcessHandle::destroyForcibly));

        assertThat(shownByPs(demo.pid())).doesNotContain("hunter");
        assertThat(nodes).hasSize(3).noneMatch(node -> shownByPs(node.pid()).contains("hunter"));
        try (Client client = new Client(port + 2, Duration.ofMinutes(1))) {
            client.call("AUTH", "hunter");
        }
        demo.signal("HUP");
        demo.exitCode();
        assertThat(nodes).noneMatch(ProcessHandle::isAlive);
    }

    /** The arguments and the environment, as {@code ps e} has them. */
    private static String shownByPs(long pid) {
        Path process = Path.of("/proc/" + pid);
        return (DataFiles.read(process.resolve("cmdline"))
                        + DataFiles.read(process.resolve("environ")))
                .replace('\0', ' ');
    }
}
