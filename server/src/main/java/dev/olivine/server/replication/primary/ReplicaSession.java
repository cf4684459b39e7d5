package dev.olivine.server.replication.primary;

import dev.olivine.persistence.backlog.BacklogReader;
import dev.olivine.persistence.backlog.ReplicationStream.Subscription;
import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.sync.OutgoingSnapshot;
import dev.olivine.server.replication.primary.ConnectedReplica.SyncState;
import dev.olivine.server.session.ClientSession;
import dev.olivine.server.session.ServerCounters.Counter;
import dev.olivine.server.session.SyncOptions.Capability;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;

/**
 * Serves one replica for as long as its connection lasts: a partial or a full sync, and then the
 * stream.
 *
 * <p>The connection's own virtual thread copies the backlog to the socket. It is woken by a commit,
 * and queues behind the connections that are ready to run, so under load each write to the socket
 * carries many clients' writes. A second virtual thread reads the replica's acknowledgements.
 */
final class ReplicaSession implements SnapshotSender.SnapshotTaker {
    private static final Logger LOG = LoggerFactory.getLogger(ReplicaSession.class);
    private static final int PIECE_BYTES = 127 * 1024;

    private final Primary primary;
    private final ConnectedReplica replica;
    private final ClientSession session;
    private final SyncRequest request;
    private final OutputStream out;
    private final ReplicaAbilities abilities;

    /** Completes when the replica first acknowledges, or its input ends. */
    private final CompletableFuture<Boolean> acknowledged = new CompletableFuture<>();

    /** Completes when its input ends, which closes whatever the sending thread may wait for. */
    private final CompletableFuture<Boolean> gone = new CompletableFuture<>();

    ReplicaSession(
            Primary primary,
            ConnectedReplica replica,
            ClientSession session,
            SyncRequest request,
            OutputStream out) {
        this.primary = primary;
        this.replica = replica;
        this.session = session;
        this.request = request;
        this.out = out;
        this.abilities = primary.abilitiesOf(replica.kind);
    }

    /** Returns when the link has ended, or throws if the replica is refused and must be told so. */
    void serve(InputStream in) throws SyncRefusedException {
        Thread.ofVirtual().name("olivine-replica-acks").start(() -> readAcks(in));
        try {
            sync();
            replica.noteHeard();
            stream(Objects.requireNonNull(replica.reader));
        } catch (SyncRefusedException refusal) {
            throw refusal;
        } catch (IOException e) {
            if (replica.hasFallenBehind()) {
                primary.dropForOutput(replica, BacklogReader.TOO_FAR_BEHIND);
            }
            replica.drop(DataException.describe(e));
            LOG.warn("Lost the replica {}: {}", replica, replica.dropReason());
        }
    }

    /** Closes the connection, and waits for the thread that reads it. */
    void end() {
        replica.drop("it was refused");
        gone.join();
    }

    private void readAcks(InputStream in) {
        try {
            replica.drop(new AckReader(replica, session.allowance(), this::noteAck).readAll(in));
        } finally {
            acknowledged.complete(false);
            gone.complete(true);
        }
    }

    private void noteAck() {
        acknowledged.complete(true);
        primary.replicas().noteAck();
    }

    private void sync() throws IOException {
        Subscription partial = primary.subscribe(replica, request.known());
        if (partial != null) {
            use(partial.reader());
            primary.noteSynced(replica);
            primary.addTo(Counter.SYNC_PARTIAL_OK, 1);
            boolean learnsId = session.syncOptions().has(Capability.PSYNC2);
            SnapshotSender.write(
                    "+CONTINUE" + (learnsId ? " " + partial.start().id() : "") + "\r\n", out);
            LOG.info("The replica {} goes on from offset {}", replica, partial.start().offset());
            replica.state = SyncState.ONLINE;
            return;
        }
        String endMark = session.syncOptions().has(Capability.EOF) ? primary.newEndMark() : null;
        primary.snapshots.send(this, endMark, out);
        LOG.info("The replica {} has been sent its snapshot", replica);
        var _ =
                acknowledged.thenAccept(
                        hasLoaded -> {
                            if (hasLoaded) {
                                primary.noteSynced(replica);
                            }
                        });
        replica.noteHeard();
        replica.state = SyncState.ONLINE;
        if (endMark != null) {
            // Valkey and Redis see the mark only if it is the last thing that they read.
            acknowledged.join();
        }
    }

    @Override
    public OutgoingSnapshot begin() {
        OutgoingSnapshot snapshot = primary.exports().forFullSync(abilities::dialectFor);
        var _ = gone.thenRun(snapshot::cancel);
        return snapshot;
    }

    @Override
    public void announce(OutgoingSnapshot snapshot) throws IOException {
        Subscription from = snapshot.takeSubscription();
        use(from.reader());
        primary.addTo(Counter.SYNC_FULL, 1);
        primary.addTo(Counter.SYNC_PARTIAL_ERR, request.known().isKnown() ? 1 : 0);
        LOG.info("The replica {} needs a full sync, at offset {}", replica, from.start().offset());
        replica.state = SyncState.SEND_BULK;
        if (request.isPsync()) {
            SnapshotSender.write(
                    "+FULLRESYNC " + from.start().id() + " " + from.start().offset() + "\r\n", out);
        }
    }

    private void use(BacklogReader opened) {
        replica.reader = opened;
        var _ = gone.thenRun(opened::close);
    }

    /** Goes on until it throws. */
    private void stream(BacklogReader backlog) throws IOException {
        byte[] piece = new byte[PIECE_BYTES];
        while (true) {
            int count = backlog.read(piece);
            ReplicaAbilities.StreamRefusal unknown = abilities.scan(piece, count);
            if (unknown != null) {
                out.write(piece, 0, unknown.start());
                primary.requireFullSync(replica.kind, backlog.offset() - count + unknown.start());
                throw new IOException(unknown.reason());
            }
            out.write(piece, 0, count);
            primary.addTo(Counter.TOTAL_NET_REPL_OUTPUT_BYTES, count);
        }
    }
}
