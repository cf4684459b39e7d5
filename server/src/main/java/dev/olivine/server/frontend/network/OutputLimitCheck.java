package dev.olivine.server.frontend.network;

import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
import dev.olivine.server.config.value.OutputLimit;
import dev.olivine.server.config.value.OutputLimits;
import dev.olivine.server.engine.memory.ClientMemoryAccount;
import dev.olivine.server.events.pubsub.Subscriber;
import dev.olivine.server.session.ClientSession;

/**
 * Checks a client's unsent replies and messages against {@code client-output-buffer-limit} and the
 * memory for clients.
 */
final class OutputLimitCheck {
    /**
     * If no output limit applies, a client's requests are paused once its backlog is larger than
     * this.
     */
    private static final long PAUSE_BYTES = 16 * 1024 * 1024;

    private static final long NEVER = Long.MAX_VALUE;

    private final Settings settings;
    private final ClientSession session;
    private final ConnectionOutput output;
    private final ClientMemoryAccount account;
    private long overSoftLimitSince = NEVER;

    OutputLimitCheck(
            Settings settings,
            ClientSession session,
            ConnectionOutput output,
            ClientMemoryAccount account) {
        this.session = session;
        this.settings = settings;
        this.output = output;
        this.account = account;
    }

    /** Returns the bytes in the backlog and the push queue. The reply buffer is not counted. */
    long unsentBytes() {
        Subscriber subscriber = session.subscriptions().subscriber();
        return output.backlogBytes() + (subscriber == null ? 0 : subscriber.pushQueue().bytes());
    }

    /** Whether a pushed message was dropped because it did not fit. */
    boolean hasMissedMessage() {
        Subscriber subscriber = session.subscriptions().subscriber();
        return subscriber != null && subscriber.pushQueue().hasOverflowed();
    }

    /**
     * Whether a pushed message fits. Publishers cannot be paused, so a stalled subscriber is
     * disconnected where another client would have its requests paused.
     */
    boolean admitsMessage(long bytes) {
        return !wouldPassHardLimit(bytes)
                && (output.backlogBytes() == 0 || account.hasRoomForBacklog());
    }

    boolean wouldPassHardLimit(long moreBytes) {
        long limit = limit().hardBytes();
        return limit > 0 && unsentBytes() + moreBytes >= limit;
    }

    /**
     * Whether the output has been over the soft limit for too long. The timer thread calls this on
     * every tick.
     */
    boolean hasStayedOverSoftLimit(long now) {
        OutputLimit limit = limit();
        boolean over = limit.softBytes() > 0 && unsentBytes() >= limit.softBytes();
        overSoftLimitSince = over ? Math.min(overSoftLimitSince, now) : NEVER;
        return over && (now - overSoftLimitSince) / 1000 >= limit.softSeconds();
    }

    /** Whether the client's requests must wait until it has read its backlog. */
    boolean isCongested(boolean authenticated) {
        long backlog = output.backlogBytes();
        if (backlog == 0) {
            return false;
        }
        OutputLimit limit = limit();
        boolean limited = limit.hardBytes() > 0 || limit.softBytes() >= backlog;
        return !authenticated
                || !account.hasRoomForBacklog()
                || (!limited && backlog > PAUSE_BYTES);
    }

    private OutputLimit limit() {
        OutputLimits limits = settings.get(SettingCatalog.CLIENT_OUTPUT_BUFFER_LIMIT);
        return session.subscriptions().isListening() ? limits.pubsub() : limits.normal();
    }
}
