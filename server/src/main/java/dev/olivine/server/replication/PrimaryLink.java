package dev.olivine.server.replication;

import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.disk.RedactedFault;
import dev.olivine.persistence.disk.UnreadableException;
import dev.olivine.persistence.sync.SnapshotTransfers;
import dev.olivine.server.config.Settings;
import dev.olivine.server.config.value.Endpoint;
import dev.olivine.server.engine.ReplicationRole.RoleState;
import dev.olivine.server.replication.ReplicationProgress.Phase;
import dev.olivine.server.security.tls.TlsService;
import dev.olivine.storage.UserData;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;

/** Follows one primary through connection after connection, until it is stopped or must halt. */
final class PrimaryLink implements Runnable {
    private static final Logger LOG = LoggerFactory.getLogger(PrimaryLink.class);
    private static final Duration FIRST_PAUSE = Duration.ofMillis(100);
    private static final Duration MAX_PAUSE = Duration.ofSeconds(2);

    /** Each snapshot costs the primary a fork. */
    private static final Duration MAX_PAUSE_AFTER_SNAPSHOT = Duration.ofSeconds(60);

    /** A link that has lasted this long was good, and the pauses start afresh. */
    private static final Duration SETTLED = Duration.ofSeconds(2);

    /**
     * One snapshot may have been damaged on its way. So many in a row must hold something
     * unreadable.
     */
    private static final int MAX_UNREADABLE_SNAPSHOTS = 3;

    /** What every link of one server works with. */
    record Dependencies(
            Replica replica,
            Settings settings,
            TlsService tls,
            int ownPort,
            ThreadFactory threads) {}

    private final Endpoint primary;
    private final Dependencies dependencies;
    private final Replica replica;
    private final ReplicationProgress progress;
    private final CompletableFuture<Boolean> stopped = new CompletableFuture<>();
    private volatile PrimarySocket socket;
    private Duration pause = FIRST_PAUSE;
    private int unreadableSnapshots;

    PrimaryLink(Endpoint primary, Dependencies dependencies, ReplicationProgress progress) {
        this.primary = primary;
        this.dependencies = dependencies;
        this.replica = dependencies.replica();
        this.progress = progress;
        this.socket = new PrimarySocket(dependencies.settings(), progress);
    }

    /**
     * Makes {@link #run} return, once it has applied what has been read. Any thread may call it.
     */
    void stop() {
        stopped.complete(true);
        try {
            socket.close();
        } catch (IOException e) {
            LOG.debug("Cannot close the link to the primary", e);
        }
    }

    @Override
    public void run() {
        LOG.info("Following {}", primary);
        try {
            while (!isStopped()) {
                attempt();
            }
        } catch (ReplicationHaltedException e) {
            halt(String.valueOf(e.getMessage()));
        } catch (RuntimeException | Error e) {
            LOG.error("A fault in Olivine stopped replication", new RedactedFault(e));
            halt("an internal error; the server's log has the details");
        }
    }

    private boolean isStopped() {
        return stopped.isDone();
    }

    private void attempt() throws ReplicationHaltedException {
        socket = new PrimarySocket(dependencies.settings(), progress);
        try (PrimarySocket connection = socket) {
            // This is checked only now, when the socket is there for stop() to close.
            if (!isStopped()) {
                converse(connection);
            }
        } catch (ReplicationHaltedException e) {
            throw e;
        } catch (IOException e) {
            if (!isStopped()) {
                pauseAfter(DataException.describe(e));
            }
        }
    }

    private void converse(PrimarySocket connection) throws IOException {
        progress.phase = Phase.CONNECTING;
        connection.connect(primary, dependencies.tls());
        progress.phase = Phase.HANDSHAKE;
        ReplicationHandshake.Agreement agreed =
                ReplicationHandshake.perform(
                        connection,
                        dependencies.settings(),
                        dependencies.ownPort(),
                        progress.position);
        try (OffsetAcknowledger acknowledger =
                new OffsetAcknowledger(
                        connection,
                        progress,
                        replica.persistence(),
                        dependencies.settings(),
                        dependencies.threads())) {
            if (agreed.snapshotFollows()) {
                progress.restartAt(takeSnapshot(connection, agreed.start()));
                progress.fullSyncs.incrementAndGet();
            } else {
                progress.restartAt(agreed.start());
                progress.partialSyncs.incrementAndGet();
            }
            LOG.info(
                    "The link to {} is up after a {} sync, at offset {}",
                    primary,
                    agreed.snapshotFollows() ? "full" : "partial",
                    agreed.start().offset());
            stream(connection, acknowledger);
        }
    }

    private StreamPosition takeSnapshot(PrimarySocket connection, StreamPosition start)
            throws IOException {
        progress.phase = Phase.SYNC;
        LOG.info("Receiving a snapshot from {}", primary);
        try (SnapshotTransfers.Received snapshot =
                replica.persistence()
                        .transfers()
                        .receive(
                                new SnapshotDownload(connection, progress)::copyTo,
                                this::isStopped)) {
            replica.install(snapshot);
            if (progress.lacksWrites) {
                replica.persistence().transfers().haltMarker().delete();
                progress.lacksWrites = false;
            }
            unreadableSnapshots = 0;
            return new StreamPosition(start.history(), start.offset(), snapshot.streamDatabase());
        } catch (UnreadableException e) {
            throw ++unreadableSnapshots < MAX_UNREADABLE_SNAPSHOTS
                    ? e
                    : new ReplicationHaltedException(DataException.describe(e));
        } catch (DataException e) {
            throw new ReplicationHaltedException(DataException.describe(e));
        }
    }

    private void stream(PrimarySocket connection, OffsetAcknowledger acknowledger)
            throws IOException {
        long began = System.nanoTime();
        replica.become(RoleState.REPLICA);
        progress.failure = "";
        progress.phase = Phase.CONNECTED;
        try {
            acknowledger.acknowledge(); // After a snapshot with no length, the primary waits for an
            // acknowledgement.
            replica.apply(connection.input(), progress, acknowledger::acknowledge, stopped);
        } finally {
            progress.downSince = System.nanoTime();
            replica.become(RoleState.STALE);
            progress.phase = Phase.CONNECT;
            if (progress.downSince - began > SETTLED.toNanos()) {
                pause = FIRST_PAUSE;
            }
        }
    }

    private void pauseAfter(String failure) {
        long maxMillis =
                (progress.phase == Phase.SYNC ? MAX_PAUSE_AFTER_SNAPSHOT : MAX_PAUSE).toMillis();
        long millis = Math.min(pause.toMillis(), maxMillis);
        pause = Duration.ofMillis(2 * millis);
        if (!printable(failure).equals(progress.failure)) {
            progress.failure = printable(failure);
            LOG.warn(
                    "The link to {} is down, and will be tried again: {}",
                    primary,
                    UserData.in(progress.failure));
        }
        progress.phase = Phase.CONNECT;
        stopped.copy().completeOnTimeout(false, millis, TimeUnit.MILLISECONDS).join();
    }

    private void halt(String cause) {
        progress.lacksWrites = true;
        try {
            replica.persistence().transfers().haltMarker().write(primary.text());
        } catch (IOException e) {
            LOG.error(
                    "A restart will forget that replication halted: {}", DataException.describe(e));
        }
        progress.failure = printable(cause);
        progress.phase = Phase.HALTED;
        LOG.error(
                "REPLICATION HAS STOPPED, and the data here is falling behind {}: {}. Mend the"
                        + " cause, then send REPLICAOF again",
                primary,
                UserData.in(progress.failure));
    }

    /** A failure may quote whatever the other side sent. */
    private static String printable(String text) {
        return text.replaceAll("\\p{Cc}", "?");
    }
}
