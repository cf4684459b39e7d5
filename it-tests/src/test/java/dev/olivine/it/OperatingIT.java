package dev.olivine.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.harness.ServerProcess;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;

@ExtendWith(Fixtures.class)
class OperatingIT {
    @Test
    void theLogFollowsItsLevelAndItsRotation(Sandbox sandbox) throws IOException {
        Path log = sandbox.root().resolve("olivine.log");
        ServerProcess server = sandbox.start("--logfile", log.toString());
        Client client = server.connect();
        Path rotated = Files.move(log, sandbox.root().resolve("olivine.log.1"));

        client.expect("CONFIG SET loglevel nothing hz 20 => +OK");
        assertThat(log).doesNotExist();
        client.expect("CONFIG SET loglevel warning io-threads 2 => +OK");
        client.expect("CONFIG REWRITE => -ERR The server is running without a config file");
        server.stop();

        assertThat(Files.getPosixFilePermissions(rotated))
                .isEqualTo(Files.getPosixFilePermissions(log))
                .isEqualTo(PosixFilePermissions.fromString("rw-------"));
        assertThat(rotated).content().contains("[INFO] Ready to accept connections");
        assertThat(log).content().hasLineCount(1).contains("[WARN] CONFIG SET io-threads");
        assertThat(server.program().stdout() + server.program().stderr()).isEmpty();
    }

    @Test
    void rewrittenSettingsOutliveARestart(Sandbox sandbox) {
        String file = sandbox.file("olivine.conf", "# Mine\ntimeout = 100\n");
        ServerProcess first = sandbox.start(file);
        first.connect().expect("CONFIG SET timeout 200 slowlog-max-len 7 => +OK");
        first.connect().expect("CONFIG REWRITE => +OK");
        first.stop();

        assertThat(Path.of(file)).content().startsWith("# Mine\ntimeout = 200\n");
        Client client = sandbox.start(file).connect();
        assertThat(client.call("CONFIG", "GET", "slowlog-max-len").item(1).text()).isEqualTo("7");
    }

    @ParameterizedTest
    @CsvSource({"INT, true", "TERM, false"})
    void eachSignalStopsTheServerInItsOwnWay(String signal, boolean saves, Sandbox sandbox) {
        // A job in the background would inherit an ignored SIGINT.
        ServerProcess server =
                sandbox.launch(
                                List.of(
                                        "env",
                                        "--default-signal=INT",
                                        Sandbox.LAUNCHER.toString(),
                                        "--appendonly no",
                                        "--save 900 1"))
                        .start();
        server.connect().expect("SET k v => +OK");
        server.connect().expect("CONFIG SET shutdown-on-sigterm nosave => +OK");
        server.program().signal(signal);

        assertThat(server.program().exitCode()).isZero();
        assertThat(Files.exists(sandbox.data().root().resolve("dump.rdb"))).isEqualTo(saves);
    }

    @Test
    void sighupIsIgnored(Sandbox sandbox) throws IOException {
        // Under nohup a server would inherit that.
        ServerProcess server =
                sandbox.launch(List.of("env", "--default-signal=HUP", Sandbox.LAUNCHER.toString()))
                        .start();
        server.program().signal("HUP");
        assertThat(Path.of("/proc/" + server.program().pid(), "status"))
                .content()
                .as("the lowest bit of the ignored signals")
                .containsPattern("SigIgn:\t\\w+[13579bdf]\n");
        server.connect().expect("PING => +PONG");
    }
}
