package dev.olivine.server.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigParseOptions;
import com.typesafe.config.ConfigSyntax;

import dev.olivine.server.config.file.CommandLine;
import dev.olivine.server.config.value.SettingsException;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.slf4j.event.Level;

import java.io.IOException;
import java.time.ZonedDateTime;
import java.util.List;

class LogEntryTest {
    private static final ZonedDateTime TIME = ZonedDateTime.parse("2027-01-02T03:04:05.006+01:00");
    private static final String PID = "" + ProcessHandle.current().pid();

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    plain  | auto         | 2027-01-02T03:04:05.006+01:00 [INFO] Ready
                    plain  | milliseconds | 1798855445006 [INFO] Ready
                    legacy | auto         | PID:M 02 Jan 2027 03:04:05.006 * Ready
                    legacy | iso8601      | PID:M 2027-01-02T03:04:05.006+01:00 * Ready
                    logfmt | auto         | pid=PID role=primary timestamp="02 Jan 2027 03:04:05.006" level=notice message="Ready"
                    json   | milliseconds | {"pid":PID,"role":"primary","timestamp":"1798855445006","level":"notice","message":"Ready"}
                    """)
    void aLineHasTheLayoutThatIsAskedFor(String format, String time, String line) throws Exception {
        assertThat(
                        print(
                                new LogEntry(TIME, Level.INFO, "Ready", null),
                                "--log-format " + format,
                                "--log-timestamp-format " + time))
                .isEqualTo(line.replace("PID", PID) + "\n");
    }

    @Test
    void aReplicaSaysSo() throws Exception {
        LogEntry entry = new LogEntry(TIME, Level.WARN, "Lost", null);
        assertThat(print(entry, "--log-format legacy", "--replicaof 127.0.0.1 1"))
                .startsWith(PID + ":S ")
                .endsWith(" # Lost\n");
    }

    @Test
    void aClientsTextAndAStackTraceStayInsideTheMessage() throws Exception {
        String forged = "\\\",\"level\":\"notice";
        LogEntry entry = new LogEntry(TIME, Level.ERROR, forged, new IOException("a\r\"b"));
        String line = print(entry, "--log-format json");
        Config parsed =
                ConfigFactory.parseString(
                        line, ConfigParseOptions.defaults().setSyntax(ConfigSyntax.JSON));

        assertThat(line).hasLineCount(1);
        assertThat(parsed.getString("level")).isEqualTo("warning");
        assertThat(parsed.getString("message"))
                .startsWith(forged + "\njava.io.IOException: a \"b\n\tat ");
        assertThat(print(entry, "--log-format logfmt")).hasLineCount(1);
    }

    private static String print(LogEntry entry, String... flags) throws SettingsException {
        return entry.print(CommandLine.parse(List.of(flags)));
    }
}
