package dev.olivine.server.replication.primary;

import dev.olivine.persistence.Persistence;
import dev.olivine.persistence.backlog.BacklogReader;
import dev.olivine.persistence.backlog.ReplicationStream;
import dev.olivine.persistence.backlog.ReplicationStream.StreamSource;
import dev.olivine.persistence.backlog.ReplicationStream.Subscription;
import dev.olivine.persistence.backlog.StreamPosition;
import dev.olivine.persistence.backlog.StreamStatus;
import dev.olivine.persistence.sync.SnapshotExports;
import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
import dev.olivine.server.dispatch.api.CommandTable;
import dev.olivine.server.engine.Engine;
import dev.olivine.server.engine.ReplicationRole.RoleState;
import dev.olivine.server.engine.memory.ClientMemoryPool;
import dev.olivine.server.session.ClientRegistry;
import dev.olivine.server.session.ServerCounters;
import dev.olivine.storage.UserData;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Admits replicas, serves them, and drops them. A replica does so too, for those chained behind it.
 * While no replica has ever connected it has no thread, no backlog and no cost for writes.
 */
public final class Primary {
    private static final Logger LOG = LoggerFactory.getLogger(Primary.class);

    final SnapshotSender snapshots;

    private final Engine engine;
    private final Persistence persistence;
    private final ReplicationStream stream;
    private final Settings settings;
    private final CommandTable commands;
    private final ServerCounters counters;
    private final Lock roleLock;
    private final Consumer<ConnectedReplica> onSynced;
    private final BacklogSizer sizer;
    private final ConnectedReplicas replicas;

    /** For each kind of replica, the latest place in the stream that it was unable to pass. */
    private final Map<ReplicaKind, StreamPosition> impassable = new ConcurrentHashMap<>();

    private volatile String lastRefusal = "";
    private volatile long pingedAtNanos = System.nanoTime();
    private volatile long neededAtNanos = System.nanoTime();
    private volatile boolean closed;

    /**
     * Makes one with no replicas.
     *
     * @param roleLock is held by whoever changes the server's role
     * @param onSynced hears of each replica whose data is known to lie on this server's stream
     */
    public Primary(
            Engine engine,
            Persistence persistence,
            Settings settings,
            CommandTable commands,
            ServerCounters counters,
            ClientMemoryPool buffers,
            ThreadFactory threads,
            Lock roleLock,
            Consumer<ConnectedReplica> onSynced) {
        this.engine = engine;
        this.persistence = persistence;
        this.stream = persistence.replication().stream();
        this.settings = settings;
        this.commands = commands;
        this.counters = counters;
        this.roleLock = roleLock;
        this.onSynced = onSynced;
        this.snapshots =
                new SnapshotSender(
                        threads, counters.of(ServerCounters.Counter.TOTAL_NET_REPL_OUTPUT_BYTES));
        this.replicas = new ConnectedReplicas(persistence, engine.role(), settings);
        this.sizer = new BacklogSizer(stream, engine.keyspace(), buffers);
        applySettings(settings);
    }

    public ConnectedReplicas replicas() {
        return replicas;
    }

    /** Returns how much the backlog keeps for replicas that are away. */
    public long backlogSize(StreamStatus status) {
        return BacklogSizer.keptBytes(
                settings, status.isKept() ? status.isOnDisk() : persistence.logStatus().enabled());
    }

    /** Serves a replica on its connection's thread, until the link ends. */
    public void serve(
            ClientRegistry.Client client, SyncRequest request, InputStream in, OutputStream out)
            throws IOException {
        ConnectedReplica replica =
                new ConnectedReplica(
                        client.link(), client.session().syncOptions(), request.isPsync());
        ReplicaSession session = new ReplicaSession(this, replica, client.session(), request, out);
        try {
            session.serve(in);
        } catch (SyncRefusedException refusal) {
            logOnce(replica, String.valueOf(refusal.getMessage()));
            refusal.sendTo(out, true);
        } finally {
            neededAtNanos = System.nanoTime();
            replicas.remove(replica);
            session.end();
        }
    }

    /** Sends a snapshot with no stream after it, as {@code redis-cli --rdb} asks for. */
    public void sendBackup(boolean onlyFunctions, OutputStream out) throws IOException {
        try {
            snapshots.send(
                    () -> onlyFunctions ? exports().backUpFunctions() : exports().backUp(),
                    null,
                    out);
        } catch (SyncRefusedException refusal) {
            refusal.sendTo(out, false);
        }
    }

    /** Puts settings into effect, which may not have been published yet. */
    public void applySettings(Settings current) {
        sizer.update(current);
        replicas.updateWriteRefusal(current);
    }

    /** Sends pings, and drops silent replicas and an unused backlog. A timer calls it. */
    public void tick() {
        if (sizer.hasWork()) {
            sizer.update(settings);
        }
        replicas.updateWriteRefusal(settings);
        replicas.list().forEach(this::dropIfDue);
        if (replicas.isEmpty() && stream.source() == StreamSource.THIS_SERVER) {
            pingedAtNanos = System.nanoTime();
            endStreamIfUnneeded();
            return;
        }
        neededAtNanos = System.nanoTime();
        // A failover and a shutdown wait for replicas to reach an offset, which must stand still.
        if (secondsSince(pingedAtNanos) >= settings.get(SettingCatalog.PRIMARY.pingPeriod)
                && !engine.pause().isHeld()) {
            pingedAtNanos = System.nanoTime();
            replicas.ping();
        }
    }

    /**
     * Lets the replicas acknowledge the whole stream, and then drops them. No client may be left.
     */
    public void close(Duration patience) {
        closed = true;
        if (!replicas.isEmpty()) {
            awaitCatchUp(patience);
        }
        replicas.list().forEach(replica -> replica.drop("the server is stopping"));
    }

    /** Admits a replica. Returns the stream from its position, or null if it needs a full sync. */
    @Nullable Subscription subscribe(ConnectedReplica replica, StreamPosition known)
            throws SyncRefusedException {
        roleLock.lock();
        try {
            RoleState state = engine.role().state();
            if (state.isReplica() && state != RoleState.REPLICA) {
                throw new SyncRefusedException("Can't SYNC while not connected with my master");
            } else if (state == RoleState.PRIMARY) {
                persistence.replication().lifecycle().ensureExists();
            }
            replicas.add(replica);
        } finally {
            roleLock.unlock();
        }
        if (closed) {
            throw new SyncRefusedException("The server is stopping");
        }
        StreamPosition barrier = impassable.getOrDefault(replica.kind, StreamPosition.NONE);
        boolean isBarred =
                known.offset() <= barrier.offset()
                        && barrier.id().equals(stream.status().history().id());
        return isBarred ? null : stream.subscribeFrom(known.id(), known.offset());
    }

    ReplicaAbilities abilitiesOf(ReplicaKind kind) {
        return new ReplicaAbilities(kind, settings, commands);
    }

    /** Notes that replicas of a kind cannot go on by the stream from an offset or before. */
    void requireFullSync(ReplicaKind kind, long offset) {
        impassable.put(kind, new StreamPosition(stream.status().history().id(), offset, 0));
    }

    void dropForOutput(ConnectedReplica replica, String reason) {
        if (replica.drop(reason)) {
            addTo(ServerCounters.Counter.CLIENT_OUTPUT_BUFFER_LIMIT_DISCONNECTIONS, 1);
        }
    }

    void noteSynced(ConnectedReplica replica) {
        onSynced.accept(replica);
    }

    void addTo(ServerCounters.Counter counter, long amount) {
        counters.of(counter).add(amount);
    }

    SnapshotExports exports() {
        return persistence.replication().exports();
    }

    String newEndMark() {
        return stream.newId();
    }

    private void awaitCatchUp(Duration patience) {
        engine.holdWrites(); // Keys would otherwise go on expiring.
        long end = persistence.streamOffsetOfWrites();
        Predicate<ConnectedReplica> lags =
                replica -> replica.isFollowing() && !replica.hasApplied(end);
        BooleanSupplier noneLags = () -> replicas.count(lags) == 0;
        // Asking moves the stream on, so with no log the dump would have to be saved again.
        CompletableFuture<Boolean> caughtUp =
                persistence.logStatus().enabled()
                        ? replicas.whenApplied(end, noneLags)
                        : replicas.whenWithoutAsking(noneLags);
        caughtUp.completeOnTimeout(false, patience.toMillis(), TimeUnit.MILLISECONDS).join();
        replicas.list().stream()
                .filter(lags)
                .forEach(late -> LOG.warn("Stopping before the replica {} has caught up", late));
    }

    /** A replica's own thread may be stuck in a write, and so not find any of this out. */
    private void dropIfDue(ConnectedReplica replica) {
        String streamEnd = replica.streamEndReason();
        if (replica.acknowledges
                && replica.isOnline()
                && replica.lagSeconds() > settings.get(SettingCatalog.REPLICA.timeout)) {
            replica.drop("it was silent for longer than repl-timeout");
        } else if (replica.hasFallenBehind()) {
            dropForOutput(replica, BacklogReader.TOO_FAR_BEHIND);
        } else if (streamEnd != null) {
            replica.drop(streamEnd);
        } else if (sizer.hasStayedOverSoftLimit(replica, settings)) {
            dropForOutput(replica, "it stayed over client-output-buffer-limit");
        }
    }

    private void endStreamIfUnneeded() {
        long ttl = settings.get(SettingCatalog.PRIMARY.backlogTtl);
        if (ttl > 0 && secondsSince(neededAtNanos) >= ttl && roleLock.tryLock()) {
            try {
                if (replicas.isEmpty() && stream.source() == StreamSource.THIS_SERVER) {
                    LOG.info("Dropping the backlog, after {} seconds with no replica", ttl);
                    persistence.replication().lifecycle().end();
                }
            } finally {
                roleLock.unlock();
            }
        }
    }

    /** A refused replica asks again every second. */
    private void logOnce(ConnectedReplica replica, String refusal) {
        if (!refusal.equals(lastRefusal)) {
            lastRefusal = refusal;
            LOG.warn("Refusing the replica {}: {}", replica, UserData.in(refusal));
        }
    }

    private static long secondsSince(long nanos) {
        return TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - nanos);
    }
}
