package dev.olivine.server.daemon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.olivine.server.Environment;
import dev.olivine.server.config.value.SettingsException;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.time.Instant;
import java.time.ZoneId;
import java.util.List;

class ToolsTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "2027-01-15T08:00:00Z",
                "2027-01-15t08:00:00.000z",
                "2027-01-15 09:00",
                "2027-01-15 08:00:00 UTC",
                "2027-01-15 10:00:00 +0200",
                "2027-01-15T03:00:00,000-05:00",
                "1800000000",
                "1800000000.0",
                "1800000000000"
            })
    void aTimeIsReadAsPeopleAndLogsWriteIt(String text) throws SettingsException {
        assertThat(ToolCommandLine.time(text, ZoneId.of("Europe/Berlin")))
                .isEqualTo(Instant.ofEpochSecond(1_800_000_000));
    }

    @ParameterizedTest
    @CsvSource({
        "check, DIR: it is missing",
        "check a b, b: this argument is not expected",
        "restore a --to b, --until: it is missing",
        "restore a --until --to b, --until: it is missing",
        "restore a --until=noon --to b, --until: expected a time"
    })
    void aMistakeInTheArgumentsIsNamed(String line, String message) {
        assertThatThrownBy(
                        () ->
                                ToolCommandLine.run(
                                        List.of(line.split(" ")), Environment.system(), _ -> {}))
                .hasMessageStartingWith(message);
    }
}
