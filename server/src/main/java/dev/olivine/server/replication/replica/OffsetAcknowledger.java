package dev.olivine.server.replication.replica;

import dev.olivine.persistence.Persistence;
import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
import dev.olivine.server.config.value.AppendFsync;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Tells a primary how far we have come, each second and when it asks: what the log has written, for
 * its WAIT, and what the log has synced, for its WAITAOF. A slow sync holds up only the latter.
 */
final class OffsetAcknowledger implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(OffsetAcknowledger.class);
    private static final long NOTHING = -1;

    private final PrimarySocket socket;
    private final ReplicationProgress progress;
    private final Persistence persistence;
    private final Settings settings;
    private final ScheduledThreadPoolExecutor thread;
    private final AtomicBoolean asked = new AtomicBoolean();

    private volatile long syncedOffset = NOTHING;

    // Only the acknowledging thread uses these.
    private long wantedOffset = NOTHING;
    private boolean syncing;

    OffsetAcknowledger(
            PrimarySocket socket,
            ReplicationProgress progress,
            Persistence persistence,
            Settings settings,
            ThreadFactory threads) {
        this.socket = socket;
        this.progress = progress;
        this.persistence = persistence;
        this.settings = settings;
        // A sync may end after the link has.
        thread =
                new ScheduledThreadPoolExecutor(1, threads, new ThreadPoolExecutor.DiscardPolicy());
        var _ = thread.scheduleWithFixedDelay(this::tick, 1, 1, TimeUnit.SECONDS);
    }

    /** Acknowledges at once, and again when that much is synced. */
    void acknowledgeAndSync() {
        acknowledge();
        if (!asked.getAndSet(true)) {
            thread.execute(
                    () -> {
                        asked.set(false);
                        syncAll();
                    });
        }
    }

    /** Acknowledges on the caller's thread. The monitor keeps the offsets in order on the wire. */
    synchronized void acknowledge() {
        String offset = Long.toString(persistence.replication().stream().position().offset());
        try {
            if (!isStreaming()) {
                socket.sendKeepAlive();
            } else if (syncedOffset == NOTHING) {
                socket.send("REPLCONF", "ACK", offset);
            } else {
                socket.send("REPLCONF", "ACK", offset, "FACK", Long.toString(syncedOffset));
            }
        } catch (IOException e) {
            LOG.debug("Cannot write to the primary, as the reader will find", e);
        }
    }

    /** Closes the socket too, which a write may be stuck in. */
    @Override
    public void close() throws IOException {
        try (thread) {
            socket.close();
        }
    }

    private void tick() {
        acknowledge();
        if (isStreaming()
                && settings.get(SettingCatalog.PERSISTENCE.appendFsync) != AppendFsync.NO) {
            syncAll();
        }
    }

    private void syncAll() {
        wantedOffset = persistence.replication().stream().position().offset();
        if (!syncing && wantedOffset > syncedOffset) {
            long offset = wantedOffset;
            syncing = true;
            var _ =
                    persistence
                            .requestSync()
                            .exceptionally(_ -> false)
                            .thenAcceptAsync(synced -> afterSync(offset, synced), thread);
        }
    }

    private void afterSync(long offset, boolean succeeded) {
        syncing = false;
        if (succeeded) {
            syncedOffset = offset;
            acknowledge();
            if (wantedOffset > offset) {
                syncAll();
            }
        }
    }

    private boolean isStreaming() {
        return progress.phase == ReplicationProgress.Phase.CONNECTED;
    }
}
