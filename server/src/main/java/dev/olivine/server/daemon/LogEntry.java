package dev.olivine.server.daemon;

import dev.olivine.server.config.LogSettings.LogFormat;
import dev.olivine.server.config.LogSettings.TimestampFormat;
import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;

import org.jspecify.annotations.Nullable;
import org.slf4j.event.Level;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/**
 * One entry of the server's log, and its layouts.
 *
 * @param message one line, with no control characters
 */
record LogEntry(ZonedDateTime time, Level level, String message, @Nullable Throwable cause) {
    private static final DateTimeFormatter ISO_TIME =
            DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSXXX");

    /** Returns the text to write, which ends with a line break. */
    String print(Settings settings) {
        LogFormat format = settings.get(SettingCatalog.LOGGING.format);
        String timestamp = timestamp(settings.get(SettingCatalog.LOGGING.timestampFormat), format);
        boolean isReplica = settings.get(SettingCatalog.REPLICA.primary).isPresent();
        String role = isReplica ? "replica" : "primary";
        long pid = ProcessHandle.current().pid();
        return switch (format) {
            case PLAIN -> timestamp + " [" + level + "] " + message + "\n" + stackTrace();
            case LEGACY ->
                    pid
                            + (isReplica ? ":S " : ":M ")
                            + timestamp
                            + " "
                            + levelMark()
                            + " "
                            + message
                            + "\n"
                            + stackTrace();
            case LOGFMT ->
                    "pid=%s role=%s timestamp=\"%s\" level=%s message=\"%s\"\n"
                            .formatted(pid, role, timestamp, levelName(), escapedText());
            case JSON ->
                    "{\"pid\":%s,\"role\":\"%s\",\"timestamp\":\"%s\",\"level\":\"%s\",\"message\":\"%s\"}\n"
                            .formatted(pid, role, timestamp, levelName(), escapedText());
        };
    }

    private String timestamp(TimestampFormat wanted, LogFormat format) {
        return switch (wanted) {
            case AUTO ->
                    timestamp(
                            format == LogFormat.PLAIN
                                    ? TimestampFormat.ISO8601
                                    : TimestampFormat.LEGACY,
                            format);
            case ISO8601 -> ISO_TIME.format(time);
            // A constant for this format would make every server load the names of months.
            case LEGACY ->
                    DateTimeFormatter.ofPattern("dd MMM uuuu HH:mm:ss.SSS", Locale.US).format(time);
            case MILLISECONDS -> Long.toString(time.toInstant().toEpochMilli());
        };
    }

    private String levelName() {
        return switch (level) {
            case ERROR, WARN -> "warning";
            case INFO -> "notice";
            case DEBUG, TRACE -> "info";
        };
    }

    private char levelMark() {
        return switch (level) {
            case ERROR, WARN -> '#';
            case INFO -> '*';
            case DEBUG, TRACE -> '-';
        };
    }

    /** Returns the message and the stack trace as the inside of one JSON string. */
    private String escapedText() {
        String text = cause == null ? message : message + "\n" + stackTrace().stripTrailing();
        return text.replace("\\", "\\\\")
                .replace("\"", "\\\"")
                .replace("\n", "\\n")
                .replace("\t", "\\t")
                .replaceAll("\\p{Cntrl}", " ");
    }

    private String stackTrace() {
        if (cause == null) {
            return "";
        }
        StringWriter trace = new StringWriter();
        cause.printStackTrace(new PrintWriter(trace));
        return trace.toString();
    }
}
