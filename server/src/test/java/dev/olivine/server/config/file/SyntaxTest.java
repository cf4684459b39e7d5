package dev.olivine.server.config.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.olivine.server.config.Setting;
import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

class SyntaxTest {
    @TempDir Path dir;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "bind ::1\nport 7\nappendonly no\nsave 1 2\nsave 3 4",
                "\uFEFF# it's\r\n BIND\t'::1'\r\nPort 7\r\nAPPENDONLY No\r\nsave '1 2 3 4'\r\n",
                "bind = \"::1\"\nport = 7 # c\nappendonly = false\nsave = 1 2\nsave = 3 4",
"""
\uFEFF// c\r
port=1\r
PORT: 7\r
Bind=["::1"], appendonly=off\r
save=[[1,2] # c\r
[3,4]]
""",
"""
{"bind": "::1", "port": 7,
"appendonly": false, "save": ["1 2", "3 4"]}
"""
            })
    void everySpellingGivesTheSameSettings(String text) throws Exception {
        Settings settings = read(text);
        assertThat(settings.show(SettingCatalog.BIND)).isEqualTo("::1");
        assertThat(settings.get(SettingCatalog.PORT)).isEqualTo(7);
        assertThat(settings.get(SettingCatalog.PERSISTENCE.appendOnly)).isFalse();
        assertThat(settings.show(SettingCatalog.PERSISTENCE.save)).isEqualTo("1 2 3 4");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            textBlock =
                    """
                    requirepass a#b | a#b
                    requirepass #b | #b
                    requirepass =a//b | =a//b
                    requirepass {a} | {a}
                    requirepass "\\x41 é" | A é
                    requirepass = "a#b//c" # note | a#b//c
                    requirepass = 007 | 007
                    requirepass = 1e3 | 1e3
                    requirepass = 1.50 | 1.50
                    requirepass = true | true
                    requirepass = 99999999999999999999 | 99999999999999999999
                    requirepass = two  words | two  words
                    """)
    void passwordIsKeptExactly(String line, String password) throws Exception {
        assertThat(read(line).get(SettingCatalog.REQUIREPASS)).isEqualTo(password);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "hunter#2",
                "hunter #2",
                "hunter//2",
                "#hunter",
                "hunter,",
                "hunter,2",
                "[hunter]",
                "hunter\"2\"",
                "\"hunter\"2",
                "hunter}",
                "hunter@2",
                "'hunter'",
                "hunter${?X}",
                "\"hunter",
                "null"
            })
    void hoconPasswordThatWouldBeAlteredIsRefusedWithoutBeingShown(String password) {
        assertThatThrownBy(() -> read("port = 1\nRequirePass = " + password + "\ntimeout = 1"))
                .hasMessageContaining("any.txt:2: ")
                .hasMessageContaining("double quotes")
                .hasMessageNotContaining("hunter");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            textBlock =
                    """
                    port 1 | maxmemroy 1 | the nearest is 'maxmemory'
                    port = 1 | maxmemroy = 1 | the nearest is 'maxmemory'
                    port = 1 | maxmemory = 1 GB | a size such as 100mb
                    port 1 | timeout 1 # note | give a comment a line of its own
                    port 1 | requirepass "hunter | a quote is not closed
                    port 1 | requirepass=hunter | is read as redis.conf syntax
                    port 1 | requirepass = hunter | is read as redis.conf syntax
                    port 1 | rename-command config hunter 2 | takes a command and its new name
                    port = 1 | requirepass hunter | is read as HOCON
                    port = 1 | requirpass = hunter@2 | not valid HOCON
                    port = 1 | logfile = a#b | would cut this value short
                    port = 1 | dir = | needs a value
                    port = 1 | dir = ${OLIVINE_UNSET} | nor an environment variable
                    port = 1 | server { port = 2 } | do not nest
                    port = 1 | save = [1, 2 | not closed
                    port = 1 | save = [[[1, 2]]] | more than 2 deep
                    port = 1 | include classpath("a.conf") | include "file"
                    """)
    void mistakeIsReportedWithItsFileAndLine(String first, String second, String message) {
        assertThatThrownBy(() -> read(first + "\n\n# note\n" + second + "\n"))
                .hasMessageStartingWith(dir.resolve("any.txt") + ":4: ")
                .hasMessageContaining(message)
                .hasMessageNotContaining("hunter");
    }

    @Test
    void hoconSubstitutesEarlierSettingsAndTheEnvironment() throws Exception {
        Settings settings =
                read(
"""
port = 7
port = ${?OLIVINE_UNSET}
logfile = ${port}.log
requirepass = ${PATH}
""");
        assertThat(settings.get(SettingCatalog.LOGGING.file)).isEqualTo("7.log");
        assertThat(settings.get(SettingCatalog.REQUIREPASS)).isEqualTo(System.getenv("PATH"));
    }

    @Test
    void substitutionsCannotGrowWithoutBound() {
        assertThatThrownBy(
                        () -> read("logfile = a\n" + "logfile = ${logfile}${logfile}\n".repeat(64)))
                .hasMessageContaining("over 4096 characters");
    }

    @Test
    void otherEncodingsAreRefusedWhereTheyWouldChangeAValue() throws Exception {
        assertThat(read("# café\nport 7".getBytes(ISO_8859_1)).get(SettingCatalog.PORT))
                .isEqualTo(7);
        assertThatThrownBy(() -> read("requirepass café".getBytes(ISO_8859_1)))
                .hasMessageContaining("UTF-8");
        assertThatThrownBy(() -> read("port 7".getBytes(UTF_16))).hasMessageContaining("UTF-8");
    }

    @Test
    void fileOverTheLimitIsRefused() {
        assertThatThrownBy(() -> read("#".repeat(SettingsFileLoader.MAX_FILE_BYTES + 1)))
                .hasMessageContaining("1 MiB");
    }

    @Test
    void noSecretMayComeOutOfAVariableEmpty() {
        List<String> names = new ArrayList<>(List.of("aclfile", "user", "primaryauth"));
        SettingCatalog.all().stream()
                .filter(Setting::isPassword)
                .map(Setting::name)
                .forEach(names::add);
        for (String name : names) {
            for (String variable : List.of("${logfile}", "${?logfile}", "${?OLIVINE_UNSET}")) {
                assertThatThrownBy(() -> read("logfile = \"\"\n" + name + " = " + variable))
                        .hasMessageContaining(":2: '" + name + "' comes from a variable");
            }
        }
        assertThatThrownBy(() -> read("logfile = \"\"\nrequirepass = a\nrequirepass = ${logfile}"))
                .hasMessageContaining(":3: 'requirepass' comes from a variable");
    }

    @Test
    void anotherLineOrAFlagCanStandInForAMissingSecret() throws Exception {
        String missing = "requirepass = ${?OLIVINE_UNSET}\n";
        assertThat(read("requirepass = a\n" + missing).get(SettingCatalog.REQUIREPASS))
                .isEqualTo("a");
        assertThat(read(missing + "requirepass = b").get(SettingCatalog.REQUIREPASS))
                .isEqualTo("b");
        String file = Files.writeString(dir.resolve("missing.conf"), missing).toString();
        assertThat(
                        CommandLine.parse(List.of(file, "--requirepass", ""))
                                .get(SettingCatalog.REQUIREPASS))
                .isEmpty();
    }

    @Test
    void anUnsetOptionalVariableAsksForNothing() throws Exception {
        String text =
                "include = ${?OLIVINE_UNSET}\n"
                        + "hz = ${?OLIVINE_UNSET}\n"
                        + "daemonize = ${?OLIVINE_UNSET}";
        assertThat(read(text).ignored()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"locale-collate de_DE", "hash-seed a", "aof-disable-auto-gc yes"})
    void aSafeguardThatOlivineLacksIsRefused(String line) {
        assertThatThrownBy(() -> read(line)).hasMessageContaining("cannot honour");
    }

    @Test
    void aVariableInQuotesDoesNotBecomeThePassword() throws Exception {
        assertThatThrownBy(() -> read("requirepass = \"${PATH}\""))
                .hasMessageContaining("remove the quotes");
        assertThat(read("requirepass = \"\\u0024{PATH}\"").get(SettingCatalog.REQUIREPASS))
                .isEqualTo("${PATH}");
    }

    private Settings read(String text) throws Exception {
        return read(text.getBytes(UTF_8));
    }

    private Settings read(byte[] bytes) throws Exception {
        return CommandLine.parse(List.of(Files.write(dir.resolve("any.txt"), bytes).toString()));
    }
}
