package dev.olivine.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;

class AclFileTest {
    private static final String ALICE =
            "user alice on nopass sanitize-payload ~a:* resetchannels alldbs -@all +get (~b"
                    + " resetchannels alldbs -@all +set)";

    private Path file;

    @BeforeEach
    void choose(@TempDir Path directory) {
        file = directory.resolve("users.acl");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "user alice on nopass ~a:* +get (+set ~b)",
                "\uFEFF# users\r\n\r\n  USER\talice  ON nopass ~a:* +GET ( +set ~b ) \r\n",
                "user bob\ruser alice on nopass ~a:* +get (+set ~b)\r"
            })
    void aFileIsReadAsPeopleSaveIt(String text) throws IOException {
        try (TestServer server = start(text)) {
            assertThat(server.client.call("ACL LIST")).startsWith("[" + ALICE + ",");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "user alice on nopass ~a:* +get (+set ~b)\nuser bob",
                "user = \"alice on nopass ~a:* +get (+set ~b)\"\nuser = \"bob\""
            })
    void usersMayBeLinesOfASettingsFileInEitherSyntax(String text) throws IOException {
        Files.writeString(file, text);
        try (TestServer server = new TestServer(new MemoryDisk(1), "--include=" + file)) {
            assertThat(server.client.call("ACL LIST")).startsWith("[" + ALICE + ", user bob off");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "user bob -flushal, rule '-flushal': Unknown command",
        "user bob >open hunter2, a word is not a rule",
        "user bob <hunter2, does not exist",
        "user bob (+get, Unmatched parenthesis",
        "user bob ~a\u00A0-get, no-break space",
        "user alice, Duplicate user 'alice'",
        "hunter2, should start with 'user'"
    })
    void aBadLineIsNamedAndChangesNoUser(String line, String cause) throws IOException {
        try (TestServer server = start(ALICE)) {
            Files.writeString(file, "user alice off\n" + line);
            assertThat(server.client.call("ACL LOAD"))
                    .contains(file + ":2: ", cause)
                    .doesNotContain("hunter2");
            assertThat(server.client.call("ACL LIST")).contains(ALICE);
        }
        assertThatThrownBy(() -> start("user alice\n" + line)).hasMessageContaining(cause);
    }

    @Test
    void savedUsersComeBackTheSameAndTheFileKeepsItsLinkAndPermissions() throws IOException {
        Path real = Files.createFile(file.resolveSibling("real.acl"));
        Files.setPosixFilePermissions(real, PosixFilePermissions.fromString("rw-r-----"));
        Files.createSymbolicLink(file, real);
        String users;
        try (TestServer server = start("")) {
            String rules = "on >hunter2 %R~* %W~* \"~\\xff\" &c db=2,1 +select|1 -debug (resetdbs)";
            assertThat(server.client.pipeline(List.of("ACL SETUSER u " + rules, "ACL SAVE")))
                    .containsOnly("+OK");
            users = server.client.call("ACL LIST");
        }
        assertThat(file).isSymbolicLink();
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(real)))
                .isEqualTo("rw-r-----");
        try (TestServer server =
                new TestServer(
                        new MemoryDisk(1),
                        "--aclfile=" + file,
                        "--acl-pubsub-default=allchannels")) {
            assertThat(server.client.call("ACL LIST")).isEqualTo(users).doesNotContain("hunter2");
            assertThat(server.client.call("AUTH u hunter2")).isEqualTo("+OK");
        }
    }

    @Test
    void loadingClosesTheClientsOfAUserThatIsGoneAndChangesTheOthers() throws IOException {
        try (TestServer server = start("user a on nopass +@all\nuser b on nopass +@all");
                InlineClient kept = server.newClient();
                InlineClient gone = server.newClient()) {
            kept.call("AUTH a x");
            gone.call("AUTH b x");
            Files.writeString(file, "user a on nopass +echo");
            assertThat(server.client.call("ACL LOAD")).isEqualTo("+OK");
            assertThat(kept.call("PING")).startsWith("-NOPERM");
            assertThatThrownBy(gone::read).isInstanceOf(IOException.class);
        }
    }

    @Test
    void aFileWithoutTheDefaultUserLeavesItRequirepass() throws IOException {
        Files.writeString(file, ALICE);
        try (TestServer server =
                new TestServer(new MemoryDisk(1), "--aclfile=" + file, "--requirepass=secret")) {
            assertThat(server.client.call("PING")).startsWith("-NOAUTH");
            assertThat(server.client.call("AUTH secret")).isEqualTo("+OK");
        }
    }

    @Test
    void aMissingFileOrUsersInTwoPlacesStopTheStart() {
        assertThatThrownBy(() -> TestServer.open(new MemoryDisk(1), "--aclfile=" + file))
                .hasMessageContaining(file.toString());
        assertThatThrownBy(
                        () -> TestServer.open(new MemoryDisk(1), "--aclfile=" + file, "--user=a"))
                .hasMessageContaining("not from both");
    }

    @Test
    void aSavedNopassDoesNotOverruleALaterRequirepass() throws IOException {
        try (TestServer server = start("")) {
            assertThat(server.client.call("ACL SAVE")).isEqualTo("+OK");
        }
        try (TestServer server =
                new TestServer(new MemoryDisk(1), "--aclfile=" + file, "--requirepass=secret")) {
            assertThat(server.client.call("PING")).startsWith("-NOAUTH");
            assertThat(server.client.call("AUTH secret")).isEqualTo("+OK");
        }
    }

    @Test
    void anEmptyPasswordInAFileOrAFlagStopsTheStart() {
        assertThatThrownBy(() -> start("user default on > ~* +@all"))
                .hasMessageContainingAll(":1: ", "is empty");
        assertThatThrownBy(() -> TestServer.open(new MemoryDisk(1), "--user=app on > +@all"))
                .hasMessageContainingAll("--user: ", "is empty");
    }

    @Test
    void savedHashesAreNotForEverybodyToRead() throws IOException {
        try (TestServer server = start("")) {
            Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-r--r--"));
            assertThat(server.client.call("ACL SAVE")).isEqualTo("+OK");
        }
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                .isEqualTo("rw-r-----");
    }

    private TestServer start(String text) throws IOException {
        Files.writeString(file, text);
        return new TestServer(new MemoryDisk(1), "--appendonly=no", "--aclfile=" + file);
    }
}
