package dev.olivine.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Await;
import dev.olivine.it.harness.DataFiles;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.harness.ServerProcess;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;

/** {@code hide-user-data-from-log}. Every key and argument here has the word "private" in it. */
@ExtendWith(Fixtures.class)
class LogPrivacyIT {
    private static final String END_OF_DUMP = "\u00FF" + "\0".repeat(8);

    @Test
    void aDamagedDumpsKeyIsShownOnlyOnRequest(Sandbox sandbox) {
        // A set whose one member has an encoding that does not exist.
        DataFiles.write(
                sandbox.data().snapshot(), "REDIS0009\2\11\"private\"\1\u00CF" + END_OF_DUMP);
        Path log = sandbox.root().resolve("olivine.log");

        assertThat(sandbox.olivine("--logfile", log.toString()).refusal())
                .contains("at offset", "key (redacted)")
                .doesNotContain("private");
        assertThat(log).content().contains("key (redacted)").doesNotContain("private");
        assertThat(sandbox.olivine("--hide-user-data-from-log", "no").refusal())
                .contains("private");
    }

    @Test
    void aCommandThatCannotBeReplayedIsNamedWithoutItsArguments(Sandbox sandbox) {
        DataFiles.write(
                sandbox.data().root().resolve("appendonly.aof"),
                resp("GRAPH.QUERY private-key private-value"));
        assertThat(sandbox.olivine().refusal())
                .contains("GRAPH.QUERY", "unknown command")
                .doesNotContain("private");
    }

    @ParameterizedTest
    @ValueSource(strings = {"yes", "no"})
    void aHaltedReplicaFollowsTheSettingAsItIsNow(String hides, Sandbox sandbox)
            throws IOException {
        ServerProcess replica = sandbox.start();
        replica.connect().call("CONFIG", "SET", "hide-user-data-from-log", hides);
        try (ServerSocket primary = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            replica.connect().call("REPLICAOF", "127.0.0.1", primary.getLocalPort());
            try (Socket link = primary.accept()) {
                String dump = "REDIS0009" + END_OF_DUMP;
                String stream =
                        "+OK\r\n".repeat(3)
                                + "+FULLRESYNC %s 0\r\n$%d\r\n"
                                        .formatted("a".repeat(40), dump.length())
                                + dump
                                + resp("XCLAIM private-key private-group c 0 1-1");
                link.getOutputStream().write(stream.getBytes(StandardCharsets.ISO_8859_1));
                Await.until("it halts", () -> replica.program().stdout().contains("HAS STOPPED"));
            }
        }
        String log = replica.program().stdout();
        assertThat(log).contains("XCLAIM", "NOGROUP").doesNotContain("private-group");
        assertThat(log.contains("private")).isEqualTo(hides.equals("no"));
    }

    private static String resp(String command) {
        String[] words = command.split(" ", -1);
        StringBuilder text = new StringBuilder("*" + words.length + "\r\n");
        for (String word : words) {
            text.append("$" + word.length() + "\r\n" + word + "\r\n");
        }
        return text.toString();
    }
}
