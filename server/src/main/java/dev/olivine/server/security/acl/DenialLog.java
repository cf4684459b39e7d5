package dev.olivine.server.security.acl;

import com.google.errorprone.annotations.concurrent.GuardedBy;

import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;

import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/**
 * The entries of ACL LOG, newest first. A denial that repeats a recent one increments that entry's
 * count.
 */
public final class DenialLog {
    private static final int GROUPED_ENTRIES = 10;
    private static final long GROUPED_MILLIS = 60_000;

    /** Where a command came from. */
    public enum Context {
        TOPLEVEL,
        MULTI,
        LUA
    }

    /** The fields that must be equal for two denials to share an entry. */
    public record DeniedAttempt(Denial denial, Context context, String user) {}

    /** An event, with the client that it last happened to. */
    public record LoggedDenial(
            long id,
            DeniedAttempt event,
            String client,
            long count,
            long firstMillis,
            long lastMillis) {}

    private final Settings settings;
    private final InstantSource clock;

    @GuardedBy("this")
    private final Deque<LoggedDenial> entries = new ArrayDeque<>();

    @GuardedBy("this")
    private long nextId;

    public DenialLog(Settings settings, InstantSource clock) {
        this.settings = settings;
        this.clock = clock;
    }

    public synchronized void add(Denial denial, Context context, String user, String client) {
        String name = user.substring(0, Math.min(user.length(), Denial.MAX_TEXT_BYTES));
        DeniedAttempt event = new DeniedAttempt(denial, context, name);
        long now = clock.millis();
        LoggedDenial same =
                entries.stream()
                        .limit(GROUPED_ENTRIES)
                        .filter(e -> e.event.equals(event) && now - e.lastMillis <= GROUPED_MILLIS)
                        .findFirst()
                        .orElse(null);
        if (same == null) {
            entries.addFirst(new LoggedDenial(nextId++, event, client, 1, now, now));
        } else {
            entries.removeFirstOccurrence(same);
            entries.addFirst(
                    new LoggedDenial(
                            same.id, event, client, same.count + 1, same.firstMillis, now));
        }
        while (entries.size() > settings.get(SettingCatalog.ACL.logMaxLength)) {
            entries.removeLast();
        }
    }

    public synchronized List<LoggedDenial> latest(long count) {
        return entries.stream().limit(count).toList();
    }

    public synchronized void clear() {
        entries.clear();
    }
}
