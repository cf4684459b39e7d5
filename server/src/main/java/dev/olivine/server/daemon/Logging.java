package dev.olivine.server.daemon;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.attribute.PosixFilePermissions.asFileAttribute;

import dev.olivine.persistence.disk.RedactedFault;
import dev.olivine.persistence.disk.SystemDisk;
import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
import dev.olivine.server.config.value.LogLevel;
import dev.olivine.storage.UserData;

import org.jspecify.annotations.Nullable;
import org.slf4j.ILoggerFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.Marker;
import org.slf4j.event.Level;
import org.slf4j.helpers.LegacyAbstractLogger;
import org.slf4j.helpers.MessageFormatter;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.InstantSource;
import java.time.ZoneId;
import java.util.Arrays;

/**
 * The daemon's SLF4J logger factory. It applies changes to {@code loglevel} at once. Like Redis, it
 * reopens {@code logfile} for each line, so that the file can be rotated without a signal.
 */
final class Logging implements ILoggerFactory {
    private final class DaemonLogger extends LegacyAbstractLogger {
        /**
         * Whether this is a library's logger, whose routine notices and warnings are shown only at
         * more verbose levels.
         */
        private final boolean demoted;

        DaemonLogger(boolean demoted) {
            this.demoted = demoted;
        }

        @Override
        public boolean isTraceEnabled() {
            return false;
        }

        @Override
        public boolean isDebugEnabled() {
            return !demoted && isEnabled(LogLevel.VERBOSE);
        }

        @Override
        public boolean isInfoEnabled() {
            return isEnabled(demoted ? LogLevel.DEBUG : LogLevel.NOTICE);
        }

        @Override
        public boolean isWarnEnabled() {
            return isEnabled(demoted ? LogLevel.VERBOSE : LogLevel.WARNING);
        }

        @Override
        public boolean isErrorEnabled() {
            return settings == null || isEnabled(LogLevel.WARNING);
        }

        @Override
        protected @Nullable String getFullyQualifiedCallerName() {
            return null;
        }

        @Override
        protected void handleNormalizedLoggingCall(
                Level level, Marker marker, String pattern, Object[] arguments, Throwable cause) {
            if (demoted && isCallToClosingReplica(cause) && !isWarnEnabled()) {
                return;
            }
            String message = format(pattern, arguments);
            if (demoted && hidesUserData()) {
                // Ratis logs exceptions from Olivine's state machine, which may contain user data.
                log(
                        level,
                        UserData.in(message).redacted(),
                        cause == null ? null : new RedactedFault(cause));
            } else {
                log(
                        level,
                        message,
                        cause instanceof RedactedFault fault && !hidesUserData()
                                ? fault.whole()
                                : cause);
            }
        }
    }

    /**
     * Null until {@link #configure} is called, and always in the offline tools. Until then only
     * errors are logged, to standard error.
     */
    private volatile @Nullable Settings settings;

    private volatile @Nullable Syslog syslog;

    /** Makes this SLF4J's backend. It must be called before any logger is created. */
    static Logging install() {
        System.setProperty("slf4j.provider", LogBackend.class.getName());
        System.setProperty("slf4j.internal.verbosity", "WARN");
        return (Logging) LoggerFactory.getILoggerFactory();
    }

    /** Starts logging as the settings say, or throws if the log file cannot be written. */
    void configure(Settings settings) throws IOException {
        if (!settings.get(SettingCatalog.LOGGING.file).isEmpty()) {
            new SystemDisk().createDirectory(settings.get(SettingCatalog.PERSISTENCE.dir));
            append(settings, "");
        }
        if (settings.get(SettingCatalog.LOGGING.syslogEnabled)) {
            syslog = Syslog.open(settings);
        }
        this.settings = settings;
    }

    /** Lets the last lines reach syslog before the process ends. */
    void finish() {
        Syslog current = syslog;
        if (current != null) {
            current.close();
        }
    }

    @Override
    public Logger getLogger(String name) {
        return new DaemonLogger(name.startsWith("org.apache.ratis"));
    }

    /**
     * Returns the text, redacted if {@code hide-user-data-from-log} is on. The offline tools show
     * everything.
     */
    String show(UserData text) {
        return hidesUserData() ? text.redacted() : text.whole();
    }

    /** Ratis calls that an error, though any heartbeat can arrive while a node shuts down. */
    private static boolean isCallToClosingReplica(@Nullable Throwable cause) {
        return cause != null && cause.getClass().getSimpleName().equals("ServerNotReadyException");
    }

    private boolean hidesUserData() {
        Settings current = settings;
        return current != null && current.get(SettingCatalog.LOGGING.hidesUserData);
    }

    private String format(String pattern, Object @Nullable [] arguments) {
        Object[] shown =
                arguments == null
                        ? new Object[0]
                        : Arrays.stream(arguments)
                                .map(each -> each instanceof UserData text ? show(text) : each)
                                .toArray();
        return String.valueOf(MessageFormatter.basicArrayFormat(pattern, shown));
    }

    private void log(Level level, String message, @Nullable Throwable cause) {
        // A message may quote a client, who must not be able to forge a line.
        String line = message.replaceAll("\\p{Cntrl}", " ");
        write(
                new LogEntry(
                        InstantSource.system().instant().atZone(ZoneId.systemDefault()),
                        level,
                        line,
                        cause));
        Syslog current = syslog;
        if (current != null) {
            current.send(level, line);
        }
    }

    private boolean isEnabled(LogLevel level) {
        Settings current = settings;
        return current != null && current.get(SettingCatalog.LOGGING.level).compareTo(level) <= 0;
    }

    private void write(LogEntry entry) {
        Settings current = settings;
        if (current == null) {
            System.err.print(entry.print(Settings.defaults()));
            return;
        }
        String text = entry.print(current);
        if (current.get(SettingCatalog.LOGGING.file).isEmpty()) {
            System.out.print(text);
        } else {
            try {
                append(current, text);
            } catch (IOException e) {
                System.err.print(text);
            }
        }
    }

    private static void append(Settings settings, String text) throws IOException {
        Path file = settings.path(SettingCatalog.LOGGING.file);
        try {
            Files.createFile(file, asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        } catch (FileAlreadyExistsException e) {
            // It keeps the permissions that the operator gave it.
        }
        // Unlike a channel, this stream is not closed by an interrupt.
        try (OutputStream out = new FileOutputStream(file.toFile(), true)) {
            out.write(text.getBytes(UTF_8));
        }
    }
}
