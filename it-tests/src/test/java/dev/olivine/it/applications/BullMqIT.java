package dev.olivine.it.applications;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.Peer;
import dev.olivine.it.harness.Program;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.harness.ServerProcess;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

import java.nio.file.Path;

@Tag("peer")
@ExtendWith(Fixtures.class)
class BullMqIT {
    @Test
    void everyScenarioPasses(ServerProcess server, Sandbox sandbox) {
        Path modules = Peer.HOME.resolve("node/node_modules");
        assertThat(modules).as("BullMQ: run .ci/run, or set OLIVINE_PEERS").isDirectory();
        Path script = Sandbox.CHECKOUT.resolve("it-tests/src/test/node/bullmq.test.js");
        Program node =
                sandbox.run(
                        "env",
                        "NODE_PATH=" + modules,
                        "node",
                        "--test-reporter=tap",
                        script,
                        server.port());
        assertThat(node.exitCode()).isZero();
        assertThat(node.stdout()).containsPattern("# pass [1-9]").contains("# fail 0");
    }
}
