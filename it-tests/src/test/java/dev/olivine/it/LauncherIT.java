package dev.olivine.it;

import static dev.olivine.it.harness.Sandbox.LAUNCHER;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.Proc;
import dev.olivine.it.harness.Program;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.harness.ServerProcess;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

@ExtendWith(Fixtures.class)
class LauncherIT {
    @Test
    void helpShowsHowToPassAFileAndSettings(Sandbox sandbox) {
        Program help = sandbox.run(LAUNCHER, "--help");
        assertThat(help.exitCode()).isZero();
        assertThat(help.stdout()).containsIgnoringCase("usage").contains("FILE", "--version");
    }

    @Test
    void versionIsTheBuildsOwn(Sandbox sandbox) {
        assertPrintsVersion(sandbox.run(LAUNCHER, "--version"));
    }

    @Test
    void worksThroughAChainOfSymlinks(Sandbox sandbox) throws IOException {
        Path links = Files.createDirectory(sandbox.root().resolve("my links"));
        Files.createSymbolicLink(links.resolve("absolute"), LAUNCHER);
        Path relative = Files.createSymbolicLink(links.resolve("relative"), Path.of("absolute"));
        assertPrintsVersion(sandbox.run(relative, "--version"));
    }

    @Test
    void findsItsJdkWithoutJavaHome(Sandbox sandbox) {
        // The JDK that runs this test may be known through JAVA_HOME alone.
        assumeTrue(System.getProperty("java.home").startsWith("/usr/lib/jvm/"));
        assertPrintsVersion(sandbox.run("env", "-u", "JAVA_HOME", LAUNCHER, "--version"));
    }

    @Test
    void relativeFileIsFoundFromTheCallersDirectory(Sandbox sandbox) {
        sandbox.file("my settings.conf", "maxclients = 77\n");
        assertThat(sandbox.start("my settings.conf").connect().setting("maxclients"))
                .isEqualTo("77");
    }

    @ParameterizedTest
    @ValueSource(strings = {"PIPE", "PIPE --maxmemory 99mb", "--include PIPE", "--include=PIPE"})
    void settingsFromAPipeReachTheServer(String arguments, Sandbox sandbox) {
        String script =
                "exec \"$0\" " + arguments.replace("PIPE", "<(echo maxclients 77)") + " \"$@\"";
        ServerProcess server =
                sandbox.launch(List.of("bash", "-c", script, LAUNCHER.toString())).start();
        assertThat(server.connect().setting("maxclients")).isEqualTo("77");
    }

    @ParameterizedTest
    @ValueSource(strings = {"LC_ALL=C", "LC_ALL=xx_XX.UTF-8"})
    @EnabledOnOs(OS.LINUX)
    void pathsAreUtf8WithoutAUsableLocale(String locale, Sandbox sandbox) {
        String file = sandbox.file("redis.conf", "appenddirname journal-\u00e9\n");
        sandbox.launch(List.of("env", locale, LAUNCHER.toString(), file)).start();
        Program test = sandbox.run("bash", "-c", "test -d data/journal-$'\\xc3\\xa9'");
        assertThat(test.exitCode()).isZero();
    }

    @Test
    void theHeapOfAnotherCollectorIsNotTrimmed(Sandbox sandbox) {
        ServerProcess server =
                sandbox.olivine().javaOptions("-XX:-UseG1GC -XX:+UseSerialGC").start();
        ProcessHandle jvm = ProcessHandle.of(server.program().pid()).orElseThrow();
        assertThat(jvm.info().arguments().orElseThrow())
                .contains("-XX:+UseSerialGC")
                .noneMatch(flag -> flag.contains("trimsHeap"));
    }

    @Test
    void portInUseIsNamedInTheRefusal(ServerProcess running, Sandbox sandbox) {
        Program second = sandbox.run(LAUNCHER, "--port", running.port());
        assertThat(second.exitCode()).isOne();
        assertThat(second.stderr()).contains("" + running.port()).doesNotContain("\tat ");
    }

    @Test
    void defaultsAreDurableAndProtected(Client client) {
        assertThat(client.setting("appendonly")).isEqualTo("yes");
        assertThat(client.setting("appendfsync")).isEqualTo("everysec");
        assertThat(client.setting("protected-mode")).isEqualTo("yes");
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void listensOnLoopbackOnlyByDefault(ServerProcess server) {
        String ipv4 = "0100007F";
        String ipv4Mapped = "0000000000000000FFFF00000100007F";
        String ipv6 = "00000000000000000000000001000000";
        assertThat(new Proc(server).listeningAddresses())
                .isNotEmpty()
                .isSubsetOf(ipv4, ipv4Mapped, ipv6);
    }

    private static void assertPrintsVersion(Program program) {
        assertThat(program.exitCode()).isZero();
        assertThat(program.stdout())
                .containsIgnoringCase("olivine")
                .contains(Sandbox.VERSION)
                .containsPattern(" v=\\d+\\.\\d+\\.\\d+ ");
    }
}
