package dev.olivine.server.replication.primary;

import dev.olivine.persistence.Persistence;
import dev.olivine.persistence.backlog.ReplicationStream.StreamSource;
import dev.olivine.persistence.log.Effects;
import dev.olivine.protocol.Request;
import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
import dev.olivine.server.engine.ReplicationRole;
import dev.olivine.server.replication.replica.AckRequest;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/**
 * The replicas that are connected, and what depends on their acknowledgements: WAIT, FAILOVER, a
 * shutdown and {@code min-replicas-to-write}. Any thread may use it.
 */
public final class ConnectedReplicas {
    /** One form of GETACK, and the offset up to which replicas have been asked it. */
    private record AckQuestion(Effects command, AtomicLong offset) {
        AckQuestion(AckRequest request) {
            this(Effects.steeringReplicas(request.command()), new AtomicLong(-1));
        }
    }

    private final Effects ping = Effects.steeringReplicas(Request.of("PING"));
    private final AckQuestion askApplied = new AckQuestion(AckRequest.APPLIED);
    private final AckQuestion askSynced = new AckQuestion(AckRequest.SYNCED);
    private final AckWaiters waiters = new AckWaiters();
    private final List<ConnectedReplica> replicas = new CopyOnWriteArrayList<>();

    private final Persistence persistence;
    private final ReplicationRole role;
    private final Settings settings;

    ConnectedReplicas(Persistence persistence, ReplicationRole role, Settings settings) {
        this.persistence = persistence;
        this.role = role;
        this.settings = settings;
    }

    public List<ConnectedReplica> list() {
        return List.copyOf(replicas);
    }

    public boolean isEmpty() {
        return replicas.isEmpty();
    }

    public int count(Predicate<ConnectedReplica> which) {
        return (int) replicas.stream().filter(which).count();
    }

    /** Counts the replicas that {@code min-replicas-to-write} accepts. */
    public int countGood(Settings current) {
        int maxLag = current.get(SettingCatalog.PRIMARY.minReplicasMaxLag);
        return count(replica -> replica.isFollowing() && replica.lagSeconds() <= maxLag);
    }

    /** Returns whether the settings make writes depend on replicas. */
    public static boolean areRequired(Settings current) {
        return current.get(SettingCatalog.PRIMARY.minReplicasToWrite) > 0
                && current.get(SettingCatalog.PRIMARY.minReplicasMaxLag) > 0;
    }

    /**
     * Returns a future that completes once a condition on what the replicas have applied holds.
     * Cancel it to give up.
     *
     * @param offset what they must be asked to acknowledge, unless the condition holds already
     */
    public CompletableFuture<Boolean> whenApplied(long offset, BooleanSupplier condition) {
        return ask(askApplied, offset, condition);
    }

    /** As {@link #whenApplied}, for a condition on what the replicas have synced. */
    public CompletableFuture<Boolean> whenSynced(long offset, BooleanSupplier condition) {
        return ask(askSynced, offset, condition);
    }

    /** As {@link #whenApplied}, but relies on the acknowledgement that each sends every second. */
    CompletableFuture<Boolean> whenWithoutAsking(BooleanSupplier condition) {
        return waiters.when(condition);
    }

    void add(ConnectedReplica replica) {
        replicas.add(replica);
    }

    void remove(ConnectedReplica replica) {
        replicas.remove(replica);
        noteAck();
    }

    void noteAck() {
        updateWriteRefusal(settings);
        waiters.checkAll();
    }

    void ping() {
        send(ping);
    }

    /** Refuses writes, or stops that, as {@code min-replicas-to-write} requires. */
    synchronized void updateWriteRefusal(Settings current) {
        int wanted = current.get(SettingCatalog.PRIMARY.minReplicasToWrite);
        role.setLacksReplicas(areRequired(current) && countGood(current) < wanted);
    }

    private CompletableFuture<Boolean> ask(
            AckQuestion question, long offset, BooleanSupplier condition) {
        CompletableFuture<Boolean> over = waiters.when(condition);
        if (!over.isDone() && !replicas.isEmpty() && question.offset.getAndSet(offset) != offset) {
            send(question.command);
        }
        return over;
    }

    /** A replica passes on only what its own primary sends, so there this does nothing. */
    private void send(Effects command) {
        if (persistence.replication().stream().source() == StreamSource.THIS_SERVER) {
            persistence.sendToReplicas(command);
        }
    }
}
