package dev.olivine.server.telemetry;

import com.google.errorprone.annotations.concurrent.GuardedBy;

import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
import dev.olivine.server.config.TelemetrySettings.LogLimits;

import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** The latest commands that passed a threshold of time or size, for SLOWLOG and COMMANDLOG. */
public final class CommandLog {
    /** The limit on a log's memory, whatever its configured length. */
    private static final long MAX_BYTES = 4 << 20;

    /** With these two limits, one entry takes under half of a log, whatever the settings say. */
    private static final int MAX_WORDS = 8192;

    private static final int MAX_TEXT_BYTES = 1 << 20;

    private static final int ENTRY_BYTES = 192;
    private static final int WORD_BYTES = 48;

    /**
     * A logged command. {@code value} is in microseconds for the slow log, and in bytes for the
     * others.
     */
    public record LoggedCommand(
            long id, long seconds, long value, List<String> words, String address, String client) {
        private long bytes() {
            return ENTRY_BYTES
                    + words.stream().mapToLong(word -> WORD_BYTES + (long) word.length()).sum()
                    + client.length();
        }
    }

    private final Settings settings;
    private final LogLimits limits;
    private final InstantSource clock;

    @GuardedBy("this")
    private final Deque<LoggedCommand> newestFirst = new ArrayDeque<>();

    @GuardedBy("this")
    private long nextId;

    @GuardedBy("this")
    private long bytes;

    CommandLog(Settings settings, LogLimits limits, InstantSource clock) {
        this.settings = settings;
        this.limits = limits;
        this.clock = clock;
    }

    public boolean wants(long value) {
        int threshold = settings.get(limits.threshold());
        return threshold >= 0 && value >= threshold && settings.get(limits.length()) > 0;
    }

    /** Returns how many words an entry may have. */
    public int maxWords() {
        return Math.min(settings.get(SettingCatalog.TELEMETRY.entryMaxWords), MAX_WORDS);
    }

    /** Returns how long each word may be, in an entry of so many. */
    public int maxWordBytes(int words) {
        return Math.clamp(
                settings.get(SettingCatalog.TELEMETRY.entryMaxWordBytes),
                0,
                MAX_TEXT_BYTES / words);
    }

    public synchronized void add(long value, List<String> words, String address, String client) {
        LoggedCommand entry =
                new LoggedCommand(nextId++, clock.millis() / 1000, value, words, address, client);
        newestFirst.addFirst(entry);
        bytes += entry.bytes();
        trim();
    }

    public synchronized List<LoggedCommand> newest(long count) {
        trim();
        return newestFirst.stream().limit(count).toList();
    }

    public synchronized int size() {
        trim();
        return newestFirst.size();
    }

    public synchronized void clear() {
        newestFirst.clear();
        bytes = 0;
    }

    @GuardedBy("this")
    private void trim() {
        while (bytes > MAX_BYTES || newestFirst.size() > settings.get(limits.length())) {
            bytes -= newestFirst.removeLast().bytes();
        }
    }
}
