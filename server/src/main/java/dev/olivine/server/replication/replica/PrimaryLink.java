package dev.olivine.server.replication.replica;

import dev.olivine.persistence.backlog.StreamPosition;
import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.disk.RedactedFault;
import dev.olivine.persistence.disk.UnreadableException;
import dev.olivine.persistence.sync.ReplicationParts;
import dev.olivine.server.config.value.Endpoint;
import dev.olivine.server.engine.ReplicationRole.RoleState;
import dev.olivine.server.replication.replica.ReplicationHandshake.Agreement;
import dev.olivine.server.replication.replica.ReplicationProgress.Phase;
import dev.olivine.storage.UserData;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Follows one primary through connection after connection, until it is stopped or must halt. */
public final class PrimaryLink {
    private static final Logger LOG = LoggerFactory.getLogger(PrimaryLink.class);
    private static final Duration FIRST_PAUSE = Duration.ofMillis(100);
    private static final Duration MAX_PAUSE = Duration.ofSeconds(2);

    /** Each snapshot costs the primary a pass over all its data. */
    private static final Duration MAX_PAUSE_AFTER_SNAPSHOT = Duration.ofSeconds(60);

    /**
     * A link that has lasted this long, or brought writes, was good, and the pauses start afresh.
     */
    private static final Duration SETTLED = Duration.ofSeconds(2);

    /**
     * One snapshot may have been damaged on its way. So many in a row must hold something
     * unreadable.
     */
    private static final int MAX_UNREADABLE_SNAPSHOTS = 3;

    private final Endpoint primary;
    private final LinkServices services;
    private final ReplicationParts parts;
    private final Replica replica;
    private final ReplicationProgress progress;
    private final CompletableFuture<Boolean> stopped = new CompletableFuture<>();
    private volatile PrimarySocket socket;
    private CompletableFuture<?> running = CompletableFuture.completedFuture(true);

    /** What {@link #askToTakeOver} has agreed on the socket, until the first attempt uses it. */
    private @Nullable Agreement agreedEarlier;

    private Duration pause = FIRST_PAUSE;
    private int unreadableSnapshots;

    /** Whether a partial sync would only bring again what could not be held. */
    private boolean needsFullSync;

    public PrimaryLink(Endpoint primary, LinkServices services, ReplicationProgress progress) {
        this.primary = primary;
        this.services = services;
        this.replica = services.replica();
        this.parts = replica.persistence().replication();
        this.progress = progress;
        this.socket = new PrimarySocket(services, progress);
    }

    public Endpoint primary() {
        return primary;
    }

    /**
     * Asks a replica of this server to become its primary, before the link starts.
     *
     * @param aborted breaks the connection off when it completes
     */
    public void askToTakeOver(CompletableFuture<?> aborted) throws IOException {
        PrimarySocket connection = socket;
        var _ = aborted.thenRun(connection::closeQuietly);
        try {
            connection.connect(primary, services.tls());
            agreedEarlier =
                    ReplicationHandshake.perform(
                            connection, services, parts.stream().position(), true);
        } catch (IOException e) {
            connection.closeQuietly();
            throw e;
        }
    }

    public void start() {
        running =
                CompletableFuture.runAsync(
                        this::run, task -> services.threads().newThread(task).start());
    }

    /** Returns once the link has applied what it has read, and its thread has ended. */
    public void stop() {
        stopped.complete(true);
        socket.closeQuietly();
        running.join();
    }

    /** Fails a full sync whose snapshot is still arriving. It is tried again. */
    public void breakOffSync() {
        if (progress.phase == Phase.SYNC) {
            socket.closeQuietly();
        }
    }

    private void run() {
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
        if (agreedEarlier == null) {
            socket = new PrimarySocket(services, progress);
        }
        try (PrimarySocket connection = socket) {
            // This is checked only now, when the socket is there for stop() to close.
            if (!isStopped()) {
                converse(connection);
            }
        } catch (ReplicationHaltedException e) {
            throw e;
        } catch (IOException e) {
            needsFullSync |= e instanceof FullSyncNeededException;
            if (!isStopped()) {
                pauseAfter(DataException.describe(e));
            }
        }
    }

    private Agreement agree(PrimarySocket connection) throws IOException {
        Agreement earlier = agreedEarlier;
        agreedEarlier = null;
        if (earlier != null
                && (earlier.snapshotFollows()
                        || earlier.start().offset() == parts.stream().position().offset())) {
            return earlier;
        } else if (earlier != null) {
            throw new IOException("the stream went on during the failover");
        }
        progress.phase = Phase.CONNECTING;
        try {
            connection.connect(primary, services.tls());
            progress.phase = Phase.HANDSHAKE;
            StreamPosition known =
                    needsFullSync ? StreamPosition.NONE : parts.stream().resumePosition();
            return ReplicationHandshake.perform(connection, services, known, false);
        } catch (IOException e) {
            throw connection.withTlsAdvice(e);
        }
    }

    private void converse(PrimarySocket connection) throws IOException {
        Agreement agreed = agree(connection);
        StreamPosition start = agreed.start();
        try (OffsetAcknowledger acknowledger =
                new OffsetAcknowledger(
                        connection,
                        progress,
                        replica.persistence(),
                        services.settings(),
                        services.threads())) {
            if (agreed.snapshotFollows()) {
                start = takeSnapshot(connection, start);
                progress.fullSyncs.incrementAndGet();
            } else {
                parts.stream().continueAs(start.id());
                progress.partialSyncs.incrementAndGet();
            }
            LOG.info(
                    "The link to {} is up after a {} sync, at offset {}",
                    primary,
                    agreed.snapshotFollows() ? "full" : "partial",
                    start.offset());
            stream(connection, start, acknowledger);
        }
    }

    private StreamPosition takeSnapshot(PrimarySocket connection, StreamPosition start)
            throws IOException {
        progress.phase = Phase.SYNC;
        LOG.info("Receiving a snapshot from {}", primary);
        try {
            StreamPosition position =
                    replica.install(new SnapshotDownload(connection, progress), start);
            if (progress.lacksWrites) {
                parts.markers().clearHalted();
                progress.lacksWrites = false;
            }
            unreadableSnapshots = 0;
            needsFullSync = false;
            return position;
        } catch (UnreadableException e) {
            // Its own message is for a start that is refused.
            String cause =
                    "its snapshot cannot be read at offset %d: %s"
                            .formatted(e.offset(), e.reason());
            throw ++unreadableSnapshots < MAX_UNREADABLE_SNAPSHOTS
                    ? new IOException(cause, e)
                    : new ReplicationHaltedException(cause);
        } catch (DataException e) {
            throw new ReplicationHaltedException(DataException.describe(e));
        }
    }

    private void stream(
            PrimarySocket connection, StreamPosition start, OffsetAcknowledger acknowledger)
            throws IOException {
        long began = System.nanoTime();
        replica.become(RoleState.REPLICA);
        progress.failure = "";
        progress.readOffset = start.offset();
        progress.phase = Phase.CONNECTED;
        try {
            // After a snapshot with no length, the primary waits for an acknowledgement.
            acknowledger.acknowledgeAndSync();
            replica.apply(connection, start, progress, acknowledger, stopped);
        } finally {
            progress.downSince = System.nanoTime();
            replica.become(RoleState.STALE);
            progress.phase = Phase.CONNECT;
            if (progress.downSince - began > SETTLED.toNanos()
                    || parts.stream().position().offset() > start.offset()) {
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
            parts.markers().noteHalted(primary.text());
        } catch (IOException e) {
            LOG.error(
                    "A restart will forget that replication halted: {}", DataException.describe(e));
        }
        progress.halt(printable(cause));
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
