package dev.olivine.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.Peer;
import dev.olivine.it.harness.Program;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.harness.ServerProcess;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.List;

/**
 * A data directory on a real file system: backups that are put back, copies, modes and other
 * servers.
 */
@ExtendWith(Fixtures.class)
class DataDirectoryIT {
    @ParameterizedTest
    @ValueSource(strings = {"cp", "cp -a"})
    void aBackupThatIsPutBackIsRestoredByTheCommandThatTheRefusalPrints(
            String copy, Sandbox sandbox) {
        ServerProcess server = sandbox.start();
        Client client = server.connect();
        client.call("SET", "k", "good");
        client.call("SAVE");
        shell(sandbox, copy + " data/dump.rdb backup.rdb");
        client.call("SET", "k", "bad");
        server.stop();
        shell(sandbox, copy + " backup.rdb data/dump.rdb");

        String refusal = sandbox.olivine().refusal();
        assertThat(refusal).contains("To start on dump.rdb");
        shell(sandbox, refusal.lines().toList().getLast());
        sandbox.start().connect().expect("GET k => \"good\"");
    }

    @Test
    void aCopyOfADirectoryStartsOnItsLog(Sandbox sandbox) {
        ServerProcess server = sandbox.start();
        Client client = server.connect();
        client.call("SAVE");
        client.call("SET", "k", "new");
        server.stop();
        shell(sandbox, "mv data old && cp -r old data");

        sandbox.start().connect().expect("GET k => \"new\"");
    }

    @Test
    void onlyItsOwnerCanReadWhatAServerOrARestoreWrites(Sandbox sandbox) {
        shell(sandbox, "rmdir data");
        Client client = sandbox.start().connect();
        client.call("SET", "k", "v");
        client.call("SAVE");
        client.call("FLUSHALL");
        shell(sandbox, Sandbox.LAUNCHER + " restore data --until last-flush --to restored");

        assertThat(shell(sandbox, "find data restored -printf '%y%m\\n'").lines())
                .containsOnly("d700", "f600");
    }

    @Test
    void cachesShareADirectoryAndLeaveItEmpty(Sandbox sandbox) {
        for (ServerProcess cache :
                List.of(sandbox.start("--save", ""), sandbox.start("--save", ""))) {
            cache.connect().call("SET", "k", "v");
            cache.stop();
        }
        assertThat(sandbox.data().root()).isEmptyDirectory();
    }

    @Tag("peer")
    @ParameterizedTest
    @CsvSource({"VALKEY, yes", "REDIS, no"})
    void theDirectoryOfARunningPeerIsRefusedButCanBeChecked(
            Peer peer, String appendonly, Sandbox sandbox) {
        ServerProcess running = sandbox.start(peer, "--appendonly", appendonly);
        running.connect().call("SAVE");
        running.connect().call("SET", "k", "v");
        var before = sandbox.data().contents();
        String process = "-server (process " + running.program().pid() + ")";

        assertThat(sandbox.olivine().refusal()).contains(process);
        assertThat(shell(sandbox, Sandbox.LAUNCHER + " check data")).contains(process);
        assertThat(sandbox.data().contents()).isEqualTo(before);
    }

    /** Runs a command that must succeed, and returns its output. */
    private static String shell(Sandbox sandbox, String command) {
        Program program = sandbox.run("bash", "-c", command);
        assertThat(program.exitCode()).as(command).isZero();
        return program.stdout();
    }
}
