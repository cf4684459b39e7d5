package dev.olivine.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.server.config.file.CommandLine;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Random;

class RewrittenUsersTest {
    @TempDir Path directory;

    @ParameterizedTest
    @ValueSource(strings = {"user old on >hunter2 +get\n", "user = \"old on >hunter2 +get\"\n"})
    void usersAreAsTheyWereAfterARestart(String text) throws Exception {
        Files.writeString(file(), text);
        run("CONFIG REWRITE");
        assertThat(file()).content().startsWith(text);

        List<Object> replies =
                run(
                        "ACL DELUSER old",
                        "ACL SETUSER new on >hunter2 '~a\"#${b}' ~caf\u00C3\u00A9 +get '(~c +set)'",
                        "CONFIG REWRITE",
                        "ACL LIST");
        assertThat(replies).startsWith(":1", "+OK", "+OK");
        assertThat(run("ACL LIST")).containsExactly(replies.getLast());
        assertThat(file()).content().doesNotContain("hunter2", "old", "default");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "user default on nopass ~* &* +@all\n"})
    void aNewPasswordIsAskedForAfterARestart(String text) throws Exception {
        Files.writeString(file(), text);
        run("CONFIG SET requirepass secret", "CONFIG REWRITE");
        assertThat(run("PING", "AUTH secret"))
                .containsExactly("-NOAUTH Authentication required.", "+OK");
    }

    @Test
    void changedUsersOfAnIncludedFileAreRefused() throws Exception {
        Files.writeString(directory.resolve("users.conf"), "user a on\n");
        Files.writeString(file(), "include users.conf\n");
        assertThat(run("CONFIG REWRITE", "ACL SETUSER a off", "CONFIG REWRITE").toString())
                .startsWith("[+OK, +OK, -ERR Rewriting config file: ")
                .contains("users.conf:1: 'user' has changed, but is in an included file");
    }

    private List<Object> run(String... commands) throws Exception {
        var settings =
                CommandLine.parse(List.of(file().toString(), "--port", "0", "--bind", "127.0.0.1"));
        var world =
                new Environment(
                        InstantSource.system(), new Random(1), new MemoryDisk(1), 512 << 20);
        try (Server server = Server.open(settings, world)) {
            server.serve();
            try (InlineClient client = new InlineClient(server.port())) {
                return client.pipeline(List.of(commands));
            }
        }
    }

    private Path file() {
        return directory.resolve("main.conf");
    }
}
