package dev.olivine.server.config.value;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.olivine.server.config.file.CommandLine;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.List;

class CronScheduleTest {
    private static final ZoneId BERLIN = ZoneId.of("Europe/Berlin");

    /** A Friday, 09:00:00.250 in Berlin. */
    private static final long NOW = Instant.parse("2027-01-15T08:00:00.250Z").toEpochMilli();

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    30 3 * * *        | 2027-01-16T03:30
                    * * * * *         | 2027-01-15T09:01
                    * * * * * *       | 2027-01-15T09:00:01
                    */20 * * * * *    | 2027-01-15T09:00:20
                    0 8-18/4 * * *    | 2027-01-15T12:00
                    0 0 * * 0         | 2027-01-17T00:00
                    0 0 * * 7         | 2027-01-17T00:00
                    0 0 ? * mon-fri   | 2027-01-18T00:00
                    0 0 * * SUN-TUE   | 2027-01-17T00:00
                    0 0 * * 6-7       | 2027-01-16T00:00
                    0 0 1 * 1         | 2027-01-18T00:00
                    0 0 16 * 1        | 2027-01-16T00:00
                    0 0 1,20 MAR *    | 2027-03-01T00:00
                    0 0 29 2 *        | 2028-02-29T00:00
                    @hourly           | 2027-01-15T10:00
                    @daily            | 2027-01-16T00:00
                    @weekly           | 2027-01-17T00:00
                    @monthly          | 2027-02-01T00:00
                    @yearly           | 2028-01-01T00:00
                    @every 1h30m      | 2027-01-15T10:30:00.250
                    """)
    void theNextTimeIsInTheGivenZone(String expression, LocalDateTime next) throws Exception {
        long millis = new CronSchedule(CronSchedule.check(expression), BERLIN).nextAfter(NOW);
        assertThat(LocalDateTime.ofInstant(Instant.ofEpochMilli(millis), BERLIN)).isEqualTo(next);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    * * *        | five fields
                    61 * * * *   | 61
                    a b c d e    | not a cron expression
                    */0 * * * *  | not a cron expression
                    0 0 30 2 *   | no date matches
                    @reboot      | the nicknames are
                    @every 0s    | such as 90s
                    @every day   | such as 90s
                    """)
    void aBadExpressionIsRefusedWithTheReason(String expression, String reason) {
        assertThatThrownBy(() -> CommandLine.parse(List.of("--aof-rewrite-cron", expression)))
                .hasMessageContaining("bad value for 'aof-rewrite-cron'")
                .hasMessageContaining(reason);
    }
}
