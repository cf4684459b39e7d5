package dev.olivine.server.config.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
import dev.olivine.server.config.value.SettingsException;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;

class SettingsFileRewriteTest {
    @TempDir Path directory;

    @Test
    void onlyTheChangedLinesOfARedisFileAreTouched() throws Exception {
        String before =
                """
                # Limits
                  MAXMEMORY 1GB
                timeout 5

                # Snapshots
                save 900 1
                save 300 10
                hash-max-ziplist-entries 64
                hz 10\
                """;
        assertThat(
                        rewrite(
                                before,
                                "maxmemory=2gb",
                                "save=60 5",
                                "hash-max-listpack-entries=7",
                                "hz=50",
                                "appendfsync=always"))
                .isEqualTo(
                        """
                        # Limits
                          maxmemory 2gb
                        timeout 5

                        # Snapshots
                        save 60 5
                        hash-max-listpack-entries 7
                        hz 50

                        # Added by CONFIG REWRITE
                        appendfsync always
                        """);
    }

    @Test
    void hoconKeepsItsCommentsBracesAndReferences() throws Exception {
        String before =
                """
                {
                  timeout : 5, maxclients = 9 // few
                  save = [
                    900, 1
                  ] # seldom
                  lfu-log-factor = ${?OLIVINE_NO_SUCH_VARIABLE}
                  tcp-keepalive = ${timeout}
                }
                """;
        assertThat(rewrite(before, "maxclients=10", "save=", "appendfsync=no"))
                .isEqualTo(
                        """
                        {
                          timeout : 5, maxclients = 10 // few
                          save = "" # seldom
                          lfu-log-factor = ${?OLIVINE_NO_SUCH_VARIABLE}
                          tcp-keepalive = ${timeout}

                        # Added by CONFIG REWRITE
                        appendfsync = no
                        appendonly = yes
                        }
                        """);
        assertThat(rewrite(before, "timeout=6")).contains("timeout = 6,", "tcp-keepalive = 5\n");
    }

    @Test
    void includedFilesAreOverriddenButNeitherChangedNorCopied() throws Exception {
        String included = "requirepass hunter2\ntimeout 7\nsave 1 1\n";
        Path other = Files.writeString(directory.resolve("other.conf"), included);
        assertThat(rewrite("timeout 1\ninclude other.conf\n", "timeout=2", "save=5 5"))
                .doesNotContain("hunter2");
        assertThat(other).hasContent(included);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "port 1\n", "port = 1\n", "requirepass x\n", "{ port = 1 }"})
    void anyTextStaysText(String before) throws Exception {
        List<String> pieces =
                List.of(
                        "\"",
                        "'",
                        "\\",
                        "\n",
                        "\r",
                        "\0",
                        " ",
                        "#",
                        "//",
                        "=",
                        ":",
                        "{",
                        "}",
                        ",",
                        "${port}",
                        "null",
                        "include x",
                        "é",
                        "\u00A0",
                        "\uD83D\uDE00",
                        "1e3",
                        "a");
        Random random = new Random(1);
        for (int round = 0; round < 25; round++) {
            StringBuilder text = new StringBuilder();
            random.ints(1 + round % 4, 0, pieces.size()).forEach(i -> text.append(pieces.get(i)));
            assertThat(rewrite(before, "requirepass=" + text, "tls-ciphers=" + text))
                    .containsOnlyOnce("requirepass");
        }
    }

    @Test
    void theShippedFileChangesByOneLineForOneSetting() throws Exception {
        String shipped = Files.readString(Path.of("../olivine.conf"), ISO_8859_1);
        assertThat(rewrite(shipped)).isEqualTo(shipped);
        assertThat(rewrite(shipped, "timeout=9"))
                .isEqualTo(shipped.replace("\ntimeout = 0", "\ntimeout = 9"));
    }

    @Test
    void lineEndsAndBytesOfAnotherEncodingSurvive() throws Exception {
        String before = "\u00EF\u00BB\u00BFport 1\r\n# café\r\ntimeout 1\r\n";
        assertThat(rewrite(before, "timeout=2"))
                .isEqualTo(before.replace("timeout 1", "timeout 2"));
    }

    @Test
    void aLinkStaysALinkAndItsFileKeepsItsPermissions() throws Exception {
        Path real = Files.writeString(directory.resolve("real.conf"), "");
        Files.setPosixFilePermissions(real, PosixFilePermissions.fromString("rw-r-----"));
        Files.createSymbolicLink(file(), real);
        rewrite("timeout 1\n", "timeout=2");
        assertThat(file()).isSymbolicLink();
        assertThat(real).hasContent("timeout 2\n");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(real)))
                .isEqualTo("rw-r-----");
    }

    @Test
    void flagsAreWrittenAndADeletedFileComesBackPrivate() throws Exception {
        Files.writeString(file(), "timeout 1\n");
        Settings live = CommandLine.parse(List.of(file().toString(), "--port", "7000"));
        Files.delete(file());
        SettingsFileRewrite.rewrite(file(), live, Map.of());
        assertThat(file()).content().contains("\nport 7000\n", "\ntimeout 1\n");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file())))
                .isEqualTo("rw-------");
    }

    @Test
    void aFileThatWasBrokenSinceTheStartIsLeftAlone() throws Exception {
        Files.writeString(file(), "port 1\ntimeuot 1\n");
        assertThatThrownBy(() -> SettingsFileRewrite.rewrite(file(), Settings.defaults(), Map.of()))
                .hasMessageContaining(":2: unknown setting 'timeuot'");
        assertThat(file()).hasContent("port 1\ntimeuot 1\n");
    }

    @ParameterizedTest
    @CsvSource({"timeout=2, rw-r--r--", "requirepass=x, rw-r-----", "masterauth=x, rw-r-----"})
    void aFileThatGainsAPasswordIsNoLongerForEverybodyToRead(String change, String permissions)
            throws Exception {
        Files.writeString(file(), "");
        Files.setPosixFilePermissions(file(), PosixFilePermissions.fromString("rw-r--r--"));
        rewrite("timeout 1\n", change);
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file())))
                .isEqualTo(permissions);
    }

    @Test
    void switchingTheLogWritesNoSaveThatNobodyGave() throws Exception {
        assertThat(rewrite("appendonly no\n", "appendonly=yes")).isEqualTo("appendonly yes\n");
        assertThat(rewrite("appendonly yes\n", "appendonly=no")).isEqualTo("appendonly no\n");
    }

    @Test
    void anEmptySaveIsWrittenOnce() throws Exception {
        assertThat(rewrite("timeout 1\n", "appendonly=no", "save=")).containsOnlyOnce("save");
    }

    /** Returns the new bytes, having checked that they give the changed settings and are stable. */
    private String rewrite(String before, String... changes) throws Exception {
        Files.writeString(file(), before, ISO_8859_1);
        List<Map.Entry<String, String>> pairs = new ArrayList<>();
        for (String change : changes) {
            String[] pair = change.split("=", 2);
            pairs.add(Map.entry(pair[0], pair[1]));
        }
        Settings live = start().with(pairs);
        SettingsFileRewrite.rewrite(file(), live, Map.of());
        String after = Files.readString(file(), ISO_8859_1);
        assertThat(SettingCatalog.all().stream().map(start()::show))
                .containsExactlyElementsOf(SettingCatalog.all().stream().map(live::show).toList());
        SettingsFileRewrite.rewrite(file(), live, Map.of());
        assertThat(Files.readString(file(), ISO_8859_1)).isEqualTo(after);
        return after;
    }

    private Settings start() throws SettingsException {
        return CommandLine.parse(List.of(file().toString()));
    }

    private Path file() {
        return directory.resolve("main.conf");
    }
}
