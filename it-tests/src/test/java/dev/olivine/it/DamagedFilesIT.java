package dev.olivine.it;

import static dev.olivine.it.harness.DataFiles.flip;
import static dev.olivine.it.harness.DataFiles.read;
import static dev.olivine.it.harness.DataFiles.write;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Await;
import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.DataFiles;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.Rewrites;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.harness.ServerProcess;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;

@ExtendWith(Fixtures.class)
@Tag("slow")
class DamagedFilesIT {
    private Sandbox sandbox;
    private DataFiles data;

    /** Leaves a base and an increment of three frames, without the mark of a clean stop. */
    @BeforeEach
    void crashAfterThreeWrites(Sandbox sandbox) throws IOException {
        this.sandbox = sandbox;
        data = sandbox.data();
        ServerProcess server = sandbox.start();
        Client client = server.connect();
        client.call("SET", "base", "value-in-base");
        Rewrites.rewrite(client);
        Await.until("one increment is left", () -> data.files(".incr.aof").size() == 1);
        client.call("SET", "first", "value-one");
        client.call("SET", "second", "value-two");
        client.call("MSET", "left", "value-left", "right", "value-right");
        client.call("WAITAOF", 1, 0, 0);
        server.kill();
        for (Path queue : data.files(".queue")) {
            Files.delete(queue); // It would mend the last frames.
        }
    }

    @Test
    void tornTailIsCutOffAndKeptAsideAndLaterWritesSurvive() {
        Path increment = data.file(".incr.aof");
        String log = read(increment);
        String torn = log.substring(0, log.indexOf("value-right"));
        write(increment, torn);

        ServerProcess repaired = sandbox.start();
        assertThat(read(data.file(".torn")))
                .isEqualTo(torn.substring(frameStart(log, "value-left")));
        assertThat(repaired.program().stdout()).contains(increment.getFileName().toString());
        repaired.connect()
                .expect(
                        """
                        MGET second left right => ["value-two", $-1, $-1]
                        SET later kept         => +OK
                        """);
        repaired.kill();

        sandbox.start()
                .connect()
                .expect("MGET second left later => [\"value-two\", $-1, \"kept\"]");
    }

    @Test
    void zerosAfterTheLastFrameAreATornTail() {
        Path increment = data.file(".incr.aof");
        write(increment, read(increment) + "\0".repeat(4096));
        sandbox.start().connect().expect("DBSIZE => :5");
        assertThat(data.file(".torn")).hasSize(4096);
    }

    @Test
    void flippedByteInMidLogIsRefusedWithItsFileAndOffset() {
        Path increment = data.file(".incr.aof");
        String log = read(increment);
        int frame = frameStart(log, "value-two");
        // The frame's mark, its length, and its payload.
        for (int offset : new int[] {frame, indexOfDigit(log, frame), log.indexOf("value-two")}) {
            flip(increment, offset);
            assertThat(refusalThatChangesNothing())
                    .contains(increment.getFileName().toString())
                    .containsPattern("\\b" + frame + "\\b");
            flip(increment, offset);
        }
        sandbox.start().connect().expect("DBSIZE => :5");
    }

    @Test
    void flippedByteInTheLastWriteBeforeACleanStopIsDamageAndNotATornTail() {
        ServerProcess server = sandbox.start();
        server.connect().call("SET", "last", "value-last");
        server.stop();
        Path increment = data.files(".incr.aof").getFirst();
        flip(increment, read(increment).indexOf("value-last"));
        assertThat(refusalThatChangesNothing()).contains(increment.getFileName().toString());
    }

    @Test
    void flippedByteInTheBaseIsRefused() {
        Path base = data.file(".base.rdb");
        flip(base, read(base).indexOf("value-in-base"));
        assertThat(refusalThatChangesNothing()).contains(base.getFileName().toString());
    }

    @ParameterizedTest
    @ValueSource(strings = {".manifest", ".base.rdb", ".incr.aof"})
    void missingFileIsRefused(String suffix) throws IOException {
        Path file = data.file(suffix);
        Files.delete(file);
        assertThat(refusalThatChangesNothing()).contains(suffix.substring(1));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "not a manifest\n"})
    void manifestThatListsNoFilesIsRefused(String text) {
        write(data.manifest(), text);
        assertThat(refusalThatChangesNothing()).contains("appendonly.aof.manifest");
    }

    @Test
    void secondServerOnTheDirectoryIsRefused() {
        Client owner = sandbox.start().connect();
        assertThat(refusalThatChangesNothing()).contains(data.root().toString());
        owner.expect("APPEND first ! => :10");
    }

    private String refusalThatChangesNothing() {
        var before = data.contents();
        String message = sandbox.olivine().refusal();
        assertThat(data.contents()).isEqualTo(before);
        return message;
    }

    private static int frameStart(String log, String payload) {
        return log.lastIndexOf("\n#", log.indexOf(payload)) + 1;
    }

    private static int indexOfDigit(String text, int from) {
        return IntStream.range(from, text.length())
                .filter(i -> Character.isDigit(text.charAt(i)))
                .findFirst()
                .orElseThrow();
    }
}
