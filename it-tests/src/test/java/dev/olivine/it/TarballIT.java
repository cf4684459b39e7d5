package dev.olivine.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.security.auth.module.UnixSystem;

import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.Launch;
import dev.olivine.it.harness.Program;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.harness.ServerProcess;
import dev.olivine.it.nodes.Cluster;

import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.ExtendWith;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** The tarball, outside the checkout, with no Java on the PATH and as a user other than root. */
@ExtendWith(Fixtures.class)
@EnabledIfSystemProperty(
        named = "olivine.tarball",
        matches = ".+",
        disabledReason = "-Dquick builds no tarball")
class TarballIT {
    private static final int NOBODY = 65534;

    private static Path home;
    private static Path tools;

    @BeforeAll
    static void unpack(Sandbox sandbox) throws IOException {
        permit(sandbox.root(), "rwxr-xr-x");
        Path target = permit(Files.createDirectory(sandbox.root().resolve("my apps")), "rwxr-xr-x");
        // A strict umask shows up any directory that the tarball gives no mode.
        String unpack = "umask 077 && tar -xf \"$0\" -C \"$1\"";
        Program tar =
                sandbox.run("bash", "-c", unpack, System.getProperty("olivine.tarball"), target);
        assertThat(tar.exitCode()).as("%s", tar).isZero();
        home = target.resolve("olivine-" + Sandbox.VERSION);

        tools = permit(Files.createDirectory(sandbox.root().resolve("tools")), "rwxr-xr-x");
        String link = "ln -s $(type -P bash readlink grep) \"$0\"";
        assertThat(sandbox.run("bash", "-c", link, tools).exitCode()).isZero();
        Files.createSymbolicLink(tools.resolve("olivine"), home.resolve("bin/olivine"));
    }

    @Test
    void keepsAPasswordOutOfPs(Sandbox sandbox) throws IOException {
        ServerProcess server = olivine(sandbox, "--requirepass", "hunter2").start();
        assertThat(commandLine(server)).doesNotContain("hunter2");
        server.connect().call("AUTH", "hunter2");
    }

    @Test
    void runsScriptsOnItsOwnRuntimeAndKeepsTheirWrites(Sandbox sandbox) throws IOException {
        Launch launch = olivine(sandbox, home.resolve("olivine.conf").toString());
        ServerProcess server = launch.start();
        Path process = Path.of("/proc/" + server.program().pid());
        assertThat(Files.getAttribute(process, "unix:uid")).isNotEqualTo(0);
        assertThat(commandLine(server)).startsWith(home.resolve("runtime/bin/java").toString());
        server.connect()
                .call("EVAL", "return redis.call('SET', 'greeting', ('olleh'):reverse())", 0);
        server.stop();
        assertThat(server.program().stderr()).isEmpty();

        Program check = sandbox.run(command("check", sandbox.data().root().toString()).toArray());
        assertThat(check.exitCode()).isZero();
        assertThat(check.stdout()).contains("Database 0: 1 key");

        Client client = launch.start().connect();
        assertThat(client.call("GET", "greeting").text()).isEqualTo("hello");
        assertThat(client.info("everything")).containsKey("used_memory");
    }

    @Test
    void noJarHoldsANativeLibrary() throws IOException {
        List<Path> jars;
        try (Stream<Path> files = Files.walk(home)) {
            jars = files.filter(file -> file.toString().endsWith(".jar")).toList();
        }
        assertThat(jars)
                .map(jar -> jar.getFileName().toString())
                .contains("olivine.jar", "olivine-cluster.jar")
                .contains("olivine-json.jar", "olivine-search.jar");
        for (Path jar : jars) {
            try (ZipFile zip = new ZipFile(jar.toFile())) {
                assertThat(zip.stream().map(ZipEntry::getName))
                        .as("%s", jar)
                        .noneMatch(
                                name -> name.matches("(?i).*\\.(so(\\.\\d+)*|dll|dylib|jnilib)"));
            }
        }
    }

    @Test
    void sizesAndTunesTheJvmAsTheCheckoutsLauncherDoes(Sandbox sandbox, Sandbox other)
            throws IOException {
        List<String> packaged = jvmFlags(olivine(sandbox, "--maxmemory", "200mb").start());
        assertThat(packaged)
                .anyMatch(flag -> flag.startsWith("-XX:MaxRAMPercentage="))
                .isEqualTo(jvmFlags(other.olivine("--maxmemory", "200mb").optimized().start()));
    }

    @Test
    void runsAClusterOnItsOwnRuntime(Sandbox sandbox) throws IOException {
        int port = Cluster.tryDemo(sandbox, olivine(sandbox, "cluster-demo"));
        assertThat(sandbox.data().root().resolve(port + "/raft/plan")).isNotEmptyFile();
    }

    @Test
    void unitStartsTheLauncherWithTheSettingsFile() {
        assertThat(home.resolve("olivine.service"))
                .content()
                .contains(
                        "\n"
                                + "ExecStart=/opt/olivine/bin/olivine /etc/olivine/olivine.conf"
                                + " --supervised systemd --daemonize no\n")
                .contains("\nType=notify\n")
                .contains("\nUser=olivine\n");
    }

    private static Launch olivine(Sandbox sandbox, String... arguments) throws IOException {
        permit(sandbox.root(), "rwxr-xr-x");
        permit(sandbox.data().root(), "rwxrwxrwx");
        return sandbox.launch(command(arguments));
    }

    private static List<String> command(String... arguments) {
        List<String> command = new ArrayList<>();
        if (new UnixSystem().getUid() == 0) {
            command.addAll(
                    List.of("setpriv", "--reuid=" + NOBODY, "--regid=" + NOBODY, "--clear-groups"));
        }
        command.addAll(List.of("env", "-i", "PATH=" + tools, "olivine"));
        command.addAll(List.of(arguments));
        return command;
    }

    private static List<String> commandLine(ServerProcess server) throws IOException {
        Path file = Path.of("/proc/" + server.program().pid(), "cmdline");
        return List.of(Files.readString(file).split("\0", -1));
    }

    private static List<String> jvmFlags(ServerProcess server) throws IOException {
        List<String> words = commandLine(server);
        // Each has its own cache of classes.
        return words.subList(1, words.indexOf("-jar")).stream()
                .map(flag -> flag.replaceFirst("(-XX:AOTCache)=.*", "$1"))
                .toList();
    }

    private static Path permit(Path path, String permissions) throws IOException {
        return Files.setPosixFilePermissions(path, PosixFilePermissions.fromString(permissions));
    }
}
