package dev.olivine.server.telemetry;

import dev.olivine.server.config.Settings;
import dev.olivine.server.config.TelemetrySettings.LogLimits;

import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** The latest commands that passed a threshold of time or size. */
public final class CommandLog {
    /** Whatever its length is set to. */
    private static final long MAX_BYTES = 4 << 20;

    private static final int ENTRY_BYTES = 192;
    private static final int WORD_BYTES = 48;

    /** A command, and its value in the log's unit. */
    public record Entry(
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

    // Guarded by this.
    private final Deque<Entry> newestFirst = new ArrayDeque<>();
    private long nextId;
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

    public synchronized void add(long value, List<String> words, String address, String client) {
        Entry entry = new Entry(nextId++, clock.millis() / 1000, value, words, address, client);
        newestFirst.addFirst(entry);
        bytes += entry.bytes();
        trim();
    }

    public synchronized List<Entry> newest(long count) {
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

    private void trim() {
        while (bytes > MAX_BYTES || newestFirst.size() > settings.get(limits.length())) {
            bytes -= newestFirst.removeLast().bytes();
        }
    }
}
