package dev.olivine.server.daemon;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.attribute.PosixFilePermissions.asFileAttribute;

import dev.olivine.persistence.disk.RedactedFault;
import dev.olivine.persistence.disk.SystemDisk;
import dev.olivine.server.config.LogLevel;
import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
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
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.InstantSource;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;

/**
 * The daemon's log. It follows {@code loglevel} as that changes, and opens {@code logfile} anew for
 * each line, as Redis does, so that the file can be rotated with no signal.
 */
final class Logging implements ILoggerFactory {
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSXXX")
                    .withZone(ZoneId.systemDefault());

    private final class Source extends LegacyAbstractLogger {
        /** Whether its notices and warnings are routine, and so are shown as details. */
        private final boolean chatty;

        Source(boolean chatty) {
            this.chatty = chatty;
        }

        @Override
        public boolean isTraceEnabled() {
            return false;
        }

        @Override
        public boolean isDebugEnabled() {
            return !chatty && shows(LogLevel.VERBOSE);
        }

        @Override
        public boolean isInfoEnabled() {
            return shows(chatty ? LogLevel.DEBUG : LogLevel.NOTICE);
        }

        @Override
        public boolean isWarnEnabled() {
            return shows(chatty ? LogLevel.VERBOSE : LogLevel.WARNING);
        }

        @Override
        public boolean isErrorEnabled() {
            return settings == null || shows(LogLevel.WARNING);
        }

        @Override
        protected @Nullable String getFullyQualifiedCallerName() {
            return null;
        }

        @Override
        protected void handleNormalizedLoggingCall(
                Level level, Marker marker, String pattern, Object[] arguments, Throwable cause) {
            String message = format(pattern, arguments);
            if (chatty && hidesUserData()) {
                // Ratis logs the exceptions of Olivine's state machine as they are.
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

    /** Until there are settings, as in a tool, only errors are shown, on standard error. */
    private volatile @Nullable Settings settings;

    /** Must come before the first logger. */
    static Logging install() {
        System.setProperty("slf4j.provider", LogBackend.class.getName());
        System.setProperty("slf4j.internal.verbosity", "WARN");
        return (Logging) LoggerFactory.getILoggerFactory();
    }

    /** Throws if the log's file cannot be written. */
    void follow(Settings settings) throws IOException {
        if (!settings.get(SettingCatalog.LOGFILE).isEmpty()) {
            new SystemDisk().createDirectory(settings.get(SettingCatalog.DIR));
            append(settings, "");
        }
        this.settings = settings;
    }

    @Override
    public Logger getLogger(String name) {
        return new Source(name.startsWith("org.apache.ratis"));
    }

    /** The text as {@code hide-user-data-from-log} wants it. A tool has no log, and shows all. */
    String show(UserData text) {
        return hidesUserData() ? text.redacted() : text.whole();
    }

    private boolean hidesUserData() {
        Settings current = settings;
        return current != null && current.get(SettingCatalog.HIDE_USER_DATA_FROM_LOG);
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
        StringWriter entry = new StringWriter();
        // A message may quote a client, who must not be able to forge a line.
        entry.append(now() + " [" + level + "] " + message.replaceAll("\\p{Cntrl}", " ") + "\n");
        if (cause != null) {
            cause.printStackTrace(new PrintWriter(entry));
        }
        write(entry.toString());
    }

    private boolean shows(LogLevel level) {
        Settings current = settings;
        return current != null && current.get(SettingCatalog.LOGLEVEL).compareTo(level) <= 0;
    }

    private void write(String entry) {
        Settings current = settings;
        if (current == null) {
            System.err.print(entry);
        } else if (current.get(SettingCatalog.LOGFILE).isEmpty()) {
            System.out.print(entry);
        } else {
            try {
                append(current, entry);
            } catch (IOException e) {
                System.err.print(entry);
            }
        }
    }

    private static void append(Settings settings, String text) throws IOException {
        Path file = settings.path(SettingCatalog.LOGFILE);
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

    private static String now() {
        return TIME.format(InstantSource.system().instant());
    }
}
