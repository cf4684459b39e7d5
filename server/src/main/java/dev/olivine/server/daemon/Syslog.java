package dev.olivine.server.daemon;

import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;

import org.slf4j.event.Level;

import java.io.IOException;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.ObjIntConsumer;

/**
 * Sends log lines to the C library's {@code syslog}. That call waits while the system's logger is
 * behind, and a thread may log with shards locked. So a thread of its own makes the calls, and a
 * line that finds its queue full is dropped.
 */
final class Syslog implements AutoCloseable {
    static final int MAX_WAITING_LINES = 256;

    private static final int MAX_MESSAGE_LENGTH = 8192;

    private final ObjIntConsumer<String> library;
    private final ThreadPoolExecutor sender =
            new ThreadPoolExecutor(
                    1,
                    1,
                    0,
                    TimeUnit.SECONDS,
                    new ArrayBlockingQueue<>(MAX_WAITING_LINES),
                    Thread.ofPlatform().daemon().name("olivine-syslog").factory(),
                    new ThreadPoolExecutor.DiscardPolicy());

    /** {@code library} takes a message and its severity. */
    Syslog(ObjIntConsumer<String> library) {
        this.library = library;
    }

    static Syslog open(Settings settings) throws IOException {
        return new Syslog(
                SystemCalls.openSyslog(
                        settings.get(SettingCatalog.LOGGING.syslogIdent)
                                .replaceAll("\\p{Cntrl}", " "),
                        settings.get(SettingCatalog.LOGGING.syslogFacility).code()));
    }

    void send(Level level, String message) {
        String text = message.substring(0, Math.min(message.length(), MAX_MESSAGE_LENGTH));
        sender.execute(() -> library.accept(text, severity(level)));
    }

    /** Gives the waiting lines up to a second to be sent. */
    @Override
    public void close() {
        sender.shutdown();
        try {
            var _ = sender.awaitTermination(1, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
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
