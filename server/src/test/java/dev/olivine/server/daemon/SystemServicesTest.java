package dev.olivine.server.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.server.config.file.CommandLine;
import dev.olivine.server.config.value.SettingsException;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.event.Level;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** What syslog and systemd are sent. Every socket here is the test's own. */
@EnabledOnOs(OS.LINUX)
class SystemServicesTest {
    @TempDir Path dir;

    private final List<String> warnings = new ArrayList<>();

    @Test
    void aSupervisedDaemonStaysInTheForegroundAndReportsItsState() throws Exception {
        String notifySocket = "@olivine-test-" + UUID.randomUUID();
        Path file =
                Files.writeString(
                        dir.resolve("redis.conf"),
                        "daemonize yes\n"
                                + "port 0\n"
                                + "logfile log.txt\n"
                                + "pidfile pid\n"
                                + "syslog-enabled yes\n"
                                + "syslog-socket log\n");
        ProcessBuilder builder =
                new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx128m",
                        "-XX:TieredStopAtLevel=1",
                        "--enable-native-access=ALL-UNNAMED",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Main.class.getName(),
                        file.toString(),
                        "--dir",
                        dir.toString(),
                        "--supervised",
                        "auto");
        builder.environment().put("NOTIFY_SOCKET", notifySocket);
        try (DatagramReceiver systemd = new DatagramReceiver(notifySocket);
                DatagramReceiver syslog = new DatagramReceiver(dir.resolve("log").toString())) {
            Process daemon = builder.start();
            try {
                assertThat(systemd.receive()).startsWith("STATUS=").doesNotContain("READY");
                assertThat(systemd.receive()).contains("\nREADY=1\n");
                assertThat(dir.resolve("pid")).hasContent("" + daemon.pid());
                assertThat(dir.resolve("log.txt")).content().contains("Ready to accept");
                assertThat(syslog.receive())
                        .startsWith("<133>")
                        .contains(" olivine[" + daemon.pid() + "]: Olivine ");
                daemon.destroy();
                assertThat(systemd.receive()).contains("\nSTOPPING=1\n");
                assertThat(daemon.waitFor()).isZero();
            } finally {
                daemon.destroyForcibly().waitFor();
            }
        }
    }

    @Test
    void aLineHasItsPriorityTimeAndTag() throws Exception {
        try (DatagramReceiver receiver = new DatagramReceiver(dir.resolve("log").toString())) {
            syslog("--syslog-facility user", "--syslog-ident cache")
                    .send(Level.WARN, "caf\u00e9 %s");
            assertThat(receiver.receive())
                    .matches(
                            "<12>[A-Z][a-z]{2} [ \\d]\\d \\d\\d:\\d\\d:\\d\\d cache\\[\\d+]:"
                                    + " caf\u00e9 %s");
        }
    }

    @Test
    void aSyslogThatIsMissingOrStalledCostsOneWarningEach() throws Exception {
        Syslog syslog = syslog();
        syslog.send(Level.INFO, "lost");
        syslog.send(Level.INFO, "lost");
        assertThat(warnings).singleElement().asString().endsWith("no such socket");
        try (DatagramReceiver receiver = new DatagramReceiver(dir.resolve("log").toString())) {
            for (int i = 0; i < 100_000 && warnings.size() == 1; i++) {
                syslog.send(Level.INFO, "line " + i);
            }
            assertThat(warnings).hasSize(2).last().asString().endsWith("its queue is full");
            assertThat(receiver.receive()).endsWith("line 0");
        }
    }

    private Syslog syslog(String... flags) throws SettingsException {
        List<String> arguments = new ArrayList<>(List.of(flags));
        arguments.add("--syslog-socket=" + dir.resolve("log"));
        return new Syslog(CommandLine.parse(arguments), warnings::add);
    }
}
