package dev.olivine.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.Program;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.harness.ServerProcess;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(Fixtures.class)
class RecoveryIT {
    @Test
    void aFlushallOnARunningServerIsUndoneFromTheCommandLine(
            ServerProcess server, Sandbox sandbox) {
        Client client = server.connect();
        client.call("FLUSHALL");
        client.call("MSET", "a", 1, "b", 2);
        client.call("FLUSHALL");

        Program restore =
                sandbox.run(
                        Sandbox.LAUNCHER,
                        "restore",
                        client.setting("dir"),
                        "--until",
                        "last-flush",
                        "--to",
                        "restored");
        assertThat(restore.exitCode()).isZero();
        Program check = sandbox.run(Sandbox.LAUNCHER, "check", "restored");
        assertThat(check.exitCode()).isZero();
        assertThat(check.stdout()).contains("Database 0: 2 keys");
    }
}
