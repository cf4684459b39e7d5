package dev.olivine.server.daemon;

import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;

import org.slf4j.event.Level;

import java.io.IOException;
import java.time.InstantSource;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/**
 * Sends log lines to the local syslog, in the format of the C library. A thread may log with shards
 * locked, so a line that syslog cannot take at once is dropped.
 */
final class Syslog {
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("MMM ppd HH:mm:ss", Locale.US)
                    .withZone(ZoneId.systemDefault());
    private static final int MAX_MESSAGE_LENGTH = 8192;

    private final String socket;
    private final int facility;
    private final String tag;
    private final Consumer<String> warn;
    private final AtomicBoolean failing = new AtomicBoolean();

    /** {@code warn} is told once of each run of lost lines, and must not log to syslog. */
    Syslog(Settings settings, Consumer<String> warn) {
        this.socket = settings.path(SettingCatalog.DAEMON.syslogSocket).toString();
        this.facility = settings.get(SettingCatalog.DAEMON.syslogFacility).code();
        this.tag =
                settings.get(SettingCatalog.DAEMON.syslogIdent).replaceAll("\\p{Cntrl}", " ")
                        + "["
                        + ProcessHandle.current().pid()
                        + "]";
        this.warn = warn;
    }

    void send(Level level, String message) {
        int priority = 8 * facility + severity(level);
        String time = TIME.format(InstantSource.system().instant());
        String text = message.substring(0, Math.min(message.length(), MAX_MESSAGE_LENGTH));
        try {
            SystemCalls.sendDatagram(
                    socket, "<" + priority + ">" + time + " " + tag + ": " + text, false);
            failing.set(false);
        } catch (IOException e) {
            if (!failing.getAndSet(true)) {
                warn.accept("Lines are not reaching syslog at " + socket + ": " + e.getMessage());
            }
        }
    }

    /** Returns RFC 3164's number for error, warning, notice or informational. */
    private static int severity(Level level) {
        return switch (level) {
            case ERROR -> 3;
            case WARN -> 4;
            case INFO -> 5;
            case DEBUG, TRACE -> 6;
        };
    }
}
