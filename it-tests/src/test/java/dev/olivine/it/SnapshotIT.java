package dev.olivine.it;

import static dev.olivine.it.harness.DataFiles.read;
import static dev.olivine.it.harness.DataFiles.write;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Await;
import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Contents;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.Launch;
import dev.olivine.it.harness.Sample;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.harness.ServerProcess;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Servers with {@code appendonly no}. */
@ExtendWith(Fixtures.class)
class SnapshotIT {
    @Test
    void snapshotAtShutdownHoldsEveryKindOfWrite(Sandbox sandbox) {
        ServerProcess server = launch(sandbox, "3600 1").start();
        Sample.writeTo(server);
        var before = Contents.of(server);
        server.stop();
        assertThat(sandbox.data().manifest()).doesNotExist();
        assertThat(Contents.of(launch(sandbox, "3600 1").start()))
                .containsExactlyInAnyOrderEntriesOf(before);
    }

    @Test
    void scheduleSavesOnceEnoughHasChanged(Sandbox sandbox) {
        ServerProcess server = launch(sandbox, "1 3").start();
        Client client = server.connect();
        client.call("MSET", "a", 1, "b", 2);
        assertThat(client.stat("rdb_changes_since_last_save")).isEqualTo(2);

        long started = client.call("LASTSAVE").number();
        client.call("SET", "c", 3);
        Await.until("LASTSAVE moves", () -> client.call("LASTSAVE").number() > started);
        client.awaitStat("rdb_changes_since_last_save", 0);
        server.kill();
        launch(sandbox, "").start().connect().expect("DBSIZE => :3");
    }

    @ParameterizedTest
    @CsvSource({"SAVE, +OK", "BGSAVE, +Background saving started"})
    void snapshotOnDemandHoldsTheDataAsOfTheCommand(String command, String reply, Sandbox sandbox) {
        ServerProcess server = launch(sandbox, "").start();
        Client client = server.connect();
        int keys = 50_000;
        client.callEach(keys, i -> List.of("SET", i, 1));
        assertThat(client.call(command)).hasToString(reply);
        client.callEach(1000, i -> List.of("INCR", i));
        client.call("FLUSHDB");
        client.awaitStat("rdb_bgsave_in_progress", 0);
        server.kill();

        assertThat(launch(sandbox, "").start().connect().callEach(keys, i -> List.of("GET", i)))
                .allMatch(value -> value.text().equals("1"));
    }

    @ParameterizedTest
    @CsvSource({"'', SHUTDOWN, false", "'', SHUTDOWN SAVE, true", "3600 1, SHUTDOWN NOSAVE, false"})
    void shutdownSavesAsTheScheduleOrItsArgumentSays(
            String schedule, String command, boolean saves, Sandbox sandbox) {
        ServerProcess server = launch(sandbox, schedule).start();
        server.connect().write("SET k v\r\n" + command + "\r\n");
        assertThat(server.program().exitCode()).isZero();
        assertThat(Files.exists(sandbox.data().snapshot())).isEqualTo(saves);
    }

    @Test
    void damagedOrShortSnapshotIsRefusedAndLeftAlone(Sandbox sandbox) {
        ServerProcess server = launch(sandbox, "3600 1").start();
        server.connect().call("SET", "k", "the-value");
        server.stop();
        Path snapshot = sandbox.data().snapshot();
        String whole = read(snapshot);
        for (String damaged :
                List.of(
                        whole.replace("the-value", "the-valve"),
                        whole.substring(0, whole.length() - 9))) {
            write(snapshot, damaged);
            assertThat(launch(sandbox, "3600 1").refusal()).contains("dump.rdb");
            assertThat(read(snapshot)).isEqualTo(damaged);
        }
    }

    private static Launch launch(Sandbox sandbox, String schedule) {
        return sandbox.olivine("--appendonly", "no", "--save", schedule);
    }
}
