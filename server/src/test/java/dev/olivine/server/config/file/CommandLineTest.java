package dev.olivine.server.config.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
import dev.olivine.server.config.value.BindAddress;
import dev.olivine.server.config.value.SettingsException;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

class CommandLineTest {
    @TempDir Path dir;

    @Test
    void flagsOverrideTheFile() throws Exception {
        Path file =
                Files.writeString(dir.resolve("a"), "port 1\ntimeout 2\nsave 3 4\ndaemonize yes");
        Settings settings =
                parse(
                        file.toString(),
                        "--PORT=5",
                        "--save",
                        "6",
                        "7",
                        "--save",
                        "8 9",
                        "--daemonize",
                        "no");
        assertThat(settings.file()).isEqualTo(file);
        assertThat(settings.get(SettingCatalog.PORT)).isEqualTo(5);
        assertThat(settings.get(SettingCatalog.TIMEOUT)).isEqualTo(2);
        assertThat(settings.show(SettingCatalog.PERSISTENCE.save)).isEqualTo("6 7 8 9");
    }

    @Test
    void valuesArriveAsTheShellGaveThem() throws Exception {
        Settings settings = parse("--save", "", "--bind", "*", "-::*", "--requirepass=--a \"b\"#=");
        assertThat(settings.get(SettingCatalog.PERSISTENCE.save)).isEmpty();
        assertThat(settings.get(SettingCatalog.BIND))
                .containsExactly(new BindAddress("*", false), new BindAddress("::*", true));
        assertThat(settings.get(SettingCatalog.REQUIREPASS)).isEqualTo("--a \"b\"#=");
    }

    @Test
    void oneArgumentMayHoldAFlagAndItsWords() throws Exception {
        Settings settings =
                parse("--maxmemory 48mb", "--save 500 5", "50", "5000", "--requirepass 'a b=c'");
        assertThat(settings.get(SettingCatalog.MAXMEMORY)).isEqualTo(48L << 20);
        assertThat(settings.show(SettingCatalog.PERSISTENCE.save)).isEqualTo("500 5 50 5000");
        assertThat(settings.get(SettingCatalog.REQUIREPASS)).isEqualTo("a b=c");
        assertThatThrownBy(() -> parse("--requirepass 'hunter"))
                .hasMessage("--requirepass: a quote is not closed");
        assertThatThrownBy(() -> parse("--port 1 --timeout 2"))
                .hasMessageContaining("takes one value, not 3");
    }

    @ParameterizedTest
    @ValueSource(strings = {"--save|\"\"", "--save|''", "--save \"\"", "--save=\"\"", "--save"})
    void quotesThatNoShellRemovedStillEmptyAList(String args) throws Exception {
        assertThat(parse(args.split("\\|", -1)).saveRulesWithoutLog()).isEmpty();
    }

    @Test
    void quotesInASingleValueArePartOfIt() throws Exception {
        assertThat(parse("--requirepass", "\"\"").get(SettingCatalog.REQUIREPASS))
                .isEqualTo("\"\"");
    }

    @Test
    void knobsWithNoEffectAreNamedOnce() throws Exception {
        assertThat(
                        parse("--hz", "1", "--io-threads", "4", "--HZ", "2", "--rdma-port", "0")
                                .ignored())
                .containsExactly("hz", "io-threads");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    --prot 1 | --prot: unknown setting 'prot'; the nearest is 'port'
                    --max_memory 1 | the nearest is 'maxmemory'
                    --port | --port: 'port' needs a value
                    --port 70000 | allowed: 0 to 65535
                    --port 1 a.conf | takes one value, not 2
                    --hz 10 a.conf | 'hz' must be a number
                    --appendfsync often | one of the following: everysec, always, no
                    --appenddirname ../x | must be a plain name
                    --bind | allowed: 1 to 16 addresses
                    -p 1 | argument 1: expected [FILE]
                    missing.conf | cannot read missing.conf: no such file
                    --rdma-port 6380 | --rdma-port: cannot honour 'rdma-port', because Olivine has no RDMA
                    --import-mode yes | cannot suspend expiry
                    --rename-command FLUSHALL | takes a command and its new name
                    --supervised upstart | one of the following: no, systemd, auto
                    --daemonize yes --include /dev/null | could not read /dev/null again
                    --shutdown-on-sigterm save nosave | can't be used simultaneously
                    --maxmemory-clients 101% | less or equal to 100
                    --oom-score-adj-values 0 200 | wrong number of arguments
                    --oom-score-adj-values 0 200 2001 | between -2000 and 2000
                    --user | 'user' needs a name
                    """)
    void mistakeStopsTheStartAndSaysWhy(String args, String message) {
        assertThatThrownBy(() -> parse(args.split(" ", -1)))
                .isInstanceOf(SettingsException.class)
                .hasMessageContaining(message);
    }

    @Test
    void aDashAfterAFlagsNameIsItsValue() throws Exception {
        assertThat(parse("--requirepass", "-").get(SettingCatalog.REQUIREPASS)).isEqualTo("-");
    }

    @Test
    void redissAddressesYieldToAGivenBind() throws Exception {
        assertThat(
                        CommandLine.parseAsRedis(List.of("--bind", "127.0.0.1"))
                                .show(SettingCatalog.BIND))
                .isEqualTo("127.0.0.1");
    }

    @Test
    void helpListsEachSettingWithItsDefault() {
        assertThat(CommandLine.describe())
                .hasLineCount(SettingCatalog.all().size())
                .containsPattern("--proto-max-bulk-len +512mb\n");
    }

    private static Settings parse(String... args) throws SettingsException {
        return CommandLine.parse(List.of(args));
    }
}
