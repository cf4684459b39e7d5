package dev.olivine.it;

import static dev.olivine.it.harness.Sandbox.LAUNCHER;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Await;
import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.DataFiles;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.Program;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.nodes.Ports;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.ExtendWith;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

@ExtendWith(Fixtures.class)
@EnabledOnOs(OS.LINUX)
class DaemonizeIT {
    @Test
    void theCommandEndsOnceTheServerServesInASessionOfItsOwn(Sandbox sandbox) {
        int port = Ports.claim(sandbox, 1);
        Program command =
                sandbox.run(
                        LAUNCHER,
                        "--daemonize",
                        "yes",
                        "--port",
                        port,
                        "--pidfile",
                        "pid",
                        "--requirepass",
                        "hunter");
        assertThat(command.exitCode()).isZero();
        Path pidFile = sandbox.root().resolve("pid");
        String pid = DataFiles.read(pidFile).strip();
        ProcessHandle server = ProcessHandle.of(Long.parseLong(pid)).orElseThrow();
        sandbox.onClose(server::destroyForcibly);

        assertThat(command.stderr()).contains("Ready to accept").doesNotContain("WARNING");
        assertThat(DataFiles.read(Path.of("/proc", pid, "stat")).split(" ", -1)[5])
                .as("session")
                .isEqualTo(pid);
        assertThat(DataFiles.read(Path.of("/proc", pid, "cmdline"))).doesNotContain("hunter");
        try (Client client = new Client(port, Duration.ofMinutes(1))) {
            client.call("AUTH", "hunter");
            assertThat(client.setting("daemonize")).isEqualTo("yes");
        }
        server.destroy();
        Await.until("the pid file is gone", () -> !Files.exists(pidFile));
        Await.until("the server has ended", () -> !Files.exists(Path.of("/proc", pid, "exe")));
    }

    @Test
    void aStartThatFailsInTheBackgroundFailsTheCommand(Sandbox sandbox) {
        Program command =
                sandbox.run(
                        LAUNCHER,
                        "--daemonize",
                        "yes",
                        "--port",
                        0,
                        "--rename-command",
                        "FLUSHAL",
                        "");
        assertThat(command.exitCode()).isOne();
        assertThat(command.stderr()).contains("rename-command names no command");
    }
}
