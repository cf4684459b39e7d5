package dev.olivine.server.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import static java.util.Map.entry;

import dev.olivine.server.config.value.AppendFsync;
import dev.olivine.server.config.value.BindAddress;
import dev.olivine.server.config.value.SavePoint;
import dev.olivine.server.config.value.SettingsException;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.util.List;

class SettingsTest {
    private final Settings settings = Settings.defaults();

    @Test
    void defaultsAreDurableAndLocal() {
        assertThat(settings.get(SettingCatalog.BIND))
                .containsExactly(new BindAddress("127.0.0.1", false), new BindAddress("::1", true));
        assertThat(settings.get(SettingCatalog.PROTECTED_MODE)).isTrue();
        assertThat(settings.get(SettingCatalog.PERSISTENCE.appendOnly)).isTrue();
        assertThat(settings.get(SettingCatalog.PERSISTENCE.appendFsync))
                .isEqualTo(AppendFsync.EVERYSEC);
        assertThat(settings.get(SettingCatalog.PERSISTENCE.dir)).isAbsolute();
    }

    @Test
    void changesShowOnlyOnceAdoptedAndOnlyInThatServer() throws Exception {
        Settings changed =
                settings.with(List.of(entry("TIMEOUT", "5"), entry("appendfsync", "Always")));
        assertThat(settings.get(SettingCatalog.TIMEOUT)).isZero();
        settings.adopt(changed);
        assertThat(settings.get(SettingCatalog.TIMEOUT)).isEqualTo(5);
        assertThat(settings.get(SettingCatalog.PERSISTENCE.appendFsync))
                .isEqualTo(AppendFsync.ALWAYS);
        assertThat(Settings.defaults().get(SettingCatalog.TIMEOUT)).isZero();
    }

    @Test
    void oneBadValueUndoesTheOthers() {
        assertThatThrownBy(() -> settings.with(List.of(entry("timeout", "5"), entry("save", "x"))))
                .isInstanceOf(SettingsException.class);
        assertThat(settings.get(SettingCatalog.TIMEOUT)).isZero();
    }

    @ParameterizedTest
    @CsvSource({
        "7,7",
        "7b,7",
        "1k,1000",
        "1KB,1024",
        "2m,2000000",
        "010mb,10485760",
        "1g,1000000000",
        "8Gb,8589934592"
    })
    void sizesHaveRedisUnits(String text, String bytes) throws Exception {
        assertThat(set("maxmemory", text).show(SettingCatalog.MAXMEMORY)).isEqualTo(bytes);
    }

    @Test
    void saveIsReplacedWhileOutputLimitsMergeByClass() throws Exception {
        assertThat(set("save", "1 0").get(SettingCatalog.PERSISTENCE.save))
                .containsExactly(new SavePoint(1, 0));
        assertThat(set("save", "").get(SettingCatalog.PERSISTENCE.save)).isEmpty();
        Settings limited = set("client-output-buffer-limit", "NORMAL 1mb 2k 3 replica 1 2 3");
        assertThat(limited.show(SettingCatalog.CLIENT_OUTPUT_BUFFER_LIMIT))
                .isEqualTo("normal 1048576 2000 3 slave 1 2 3 pubsub 33554432 8388608 60");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    DataBases | 2 | can't set immutable config
                    dir | /tmp | can't set protected config
                    dbfilename | a | can't set protected config
                    timeout | 007 | argument couldn't be parsed into an integer
                    timeout | -1 | argument must be between 0 and 2147483647 inclusive
                    maxclients | 0 | argument must be between 1 and 4294967295 inclusive
                    appendonly | true | argument must be 'yes' or 'no'
                    appendfsync | x | argument(s) must be one of the following: everysec, always, no
                    maxmemory | 1.5gb | argument must be a memory value
                    maxmemory | 99999999999gb | argument must be a memory value
                    proto-max-bulk-len | 1 | argument must be between 1048576 and 9223372036854775807 inclusive
                    save | 0 1 | Invalid save parameters
                    save | 1 | Invalid save parameters
                    client-output-buffer-limit | x | Wrong number of arguments in buffer limit configuration.
                    client-output-buffer-limit | x 1 1 1 | Invalid client class specified in buffer limit configuration.
                    maxmemory-samples | 0 | argument must be between 1 and 64 inclusive
                    hz | fast | argument couldn't be parsed into an integer
                    activedefrag | 1 | argument must be 'yes' or 'no'
                    notify-keyspace-events | KEq | Invalid event class character. Use 'Ag$lshzxeKEtmdn'.
                    rdma-port | 1 | Olivine has no RDMA
                    """)
    void refusalNamesTheArgumentAndTheReason(String name, String value, String reason) {
        assertThatThrownBy(() -> set(name, value))
                .hasMessage(
                        "CONFIG SET failed (possibly related to argument '%s') - %s", name, reason);
    }

    @Test
    void badNamesAreReportedAheadOfBadValues() {
        assertThatThrownBy(() -> settings.with(List.of(entry("timeout", "x"), entry("Nope", "1"))))
                .hasMessage("Unknown option or number of arguments for CONFIG SET - 'Nope'");
        assertThatThrownBy(
                        () -> settings.with(List.of(entry("timeout", "x"), entry("TIMEOUT", "1"))))
                .hasMessageEndingWith("'TIMEOUT') - duplicate parameter");
    }

    @Test
    void missingFeatureMayBeSwitchedOff() throws Exception {
        assertThat(set("rdma-port", "0").ignored()).isEmpty();
    }

    @Test
    void knobWithNoEffectKeepsItsValueOnlyOnceTheChangeIsAdopted() throws Exception {
        Settings changed = set("HZ", "50");
        assertThat(settings.showIgnored("hz")).isEqualTo("10");
        settings.adopt(changed);
        assertThat(settings.showIgnored("hz")).isEqualTo("50");
        assertThat(settings.ignored()).containsExactly("hz");
        assertThat(settings.showIgnored("tls-dh-params-file")).isNull();
    }

    private Settings set(String name, String value) throws SettingsException {
        return settings.with(List.of(entry(name, value)));
    }
}
