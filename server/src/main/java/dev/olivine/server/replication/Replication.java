package dev.olivine.server.replication;

import static dev.olivine.server.config.SettingCatalog.REPLICA;

import dev.olivine.persistence.Persistence;
import dev.olivine.persistence.backlog.StreamPosition;
import dev.olivine.persistence.backlog.StreamStatus;
import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.disk.IoStep;
import dev.olivine.persistence.disk.NoDisk;
import dev.olivine.persistence.sync.ReplicaMarkers;
import dev.olivine.persistence.sync.StreamLifecycle;
import dev.olivine.server.config.value.Endpoint;
import dev.olivine.server.config.value.SettingsException;
import dev.olivine.server.dispatch.api.CommandTable;
import dev.olivine.server.engine.Engine;
import dev.olivine.server.engine.ReplicationRole.RoleState;
import dev.olivine.server.engine.memory.ClientMemoryPool;
import dev.olivine.server.replication.Failover.FailoverPlan;
import dev.olivine.server.replication.primary.Primary;
import dev.olivine.server.replication.replica.LinkServices;
import dev.olivine.server.replication.replica.PrimaryLink;
import dev.olivine.server.replication.replica.ReplicationProgress;
import dev.olivine.server.replication.replica.ReplicationProgress.Phase;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;

/**
 * Holds the server's role, and changes it. It has no thread while it follows nobody. The methods
 * that change the role lock every shard and wait for the link's thread, so call them with no shard
 * locked.
 */
public final class Replication implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Replication.class);
    private static final String LACKS_WRITES =
            "replication has halted, so the data here lacks the primary's later writes. Send"
                    + " REPLICAOF host port for a full sync, or REPLICAOF NO ONE FORCE to take over"
                    + " without them";

    private final Engine engine;
    private final Persistence persistence;
    private final StreamLifecycle stream;
    private final ReplicaMarkers markers;
    private final LinkServices services;
    private final Consumer<Optional<Endpoint>> recordSetting;
    private final FormerPrimaries formerPrimaries;
    private final ReplicationProgress progress = new ReplicationProgress();
    private final ReentrantLock lock = new ReentrantLock();
    private final Primary primary;
    private final Failover failover;

    /** The server that this one follows. Inside a transaction, the setting runs ahead of it. */
    private volatile @Nullable Endpoint followed;

    // The lock guards the fields below. Every change of role holds it, through changeRole.
    private @Nullable PrimaryLink link;

    /**
     * The primaries that were followed since this server was last one itself. Any of them may still
     * be in a settings file.
     */
    private final Set<String> followedBefore = new HashSet<>();

    private boolean closed;

    /** Takes what changes the setting that names the primary. */
    public Replication(
            Engine engine,
            Persistence persistence,
            CommandTable commands,
            ClientMemoryPool buffers,
            LinkServices services,
            Consumer<Optional<Endpoint>> recordSetting) {
        this.engine = engine;
        this.persistence = persistence;
        this.stream = persistence.replication().lifecycle();
        this.markers = persistence.replication().markers();
        this.services = services;
        this.recordSetting = recordSetting;
        // Sentinel would take a replica that is still loading its files for a promoted one.
        this.followed = services.settings().get(REPLICA.primary).orElse(null);
        this.formerPrimaries = new FormerPrimaries(markers, services);
        this.primary =
                new Primary(
                        engine,
                        persistence,
                        services.settings(),
                        commands,
                        services.counters(),
                        buffers,
                        services.threads(),
                        lock,
                        formerPrimaries::remove);
        this.failover = new Failover(this, engine, persistence, services.threads());
    }

    /**
     * Takes up the role that the settings give, unless they name a {@linkplain FormerPrimaries
     * former primary}. A replica that had halted stays a replica even if they name none.
     *
     * @param hasSocket whether replicas can connect, so that a primary's stream is worth going on
     *     with
     */
    public void start(boolean hasSocket) throws IOException {
        Endpoint named = services.settings().get(REPLICA.primary).orElse(null);
        if (!persistence.hasDirectory()) {
            if (named != null) {
                throw new DataException("Cannot follow a primary: " + NoDisk.REASON);
            }
            return;
        }
        changeRole(
                () -> {
                    String haltedBehind = markers.haltedBehind();
                    progress.setLacksWrites(haltedBehind != null);
                    boolean follows = named != null && formerPrimaries.allowFollowing(named);
                    StreamPosition loaded = persistence.loadedPosition();
                    boolean resumes =
                            haltedBehind == null
                                    && (follows || hasSocket)
                                    && loaded.database() < engine.keyspace().databases();
                    stream.resume(resumes ? loaded : StreamPosition.NONE);
                    if (follows) {
                        startLink(newLink(Objects.requireNonNull(named)));
                    } else if (haltedBehind != null) {
                        stayHalted(haltedBehind);
                    } else {
                        startAsPrimary(named);
                    }
                });
    }

    /** Returns this server's side towards its own replicas. */
    public Primary primary() {
        return primary;
    }

    public boolean isHalted() {
        return progress.phase() == Phase.HALTED;
    }

    /**
     * Returns the error with which this primary refuses writes because of its disk, if it has a
     * replica that could take over, and otherwise null. Sentinel fails over only if PING fails. A
     * lone server still answers PING, so that pools and probes leave it to serve reads.
     */
    public @Nullable String reasonToBeReplaced() {
        String refusal = engine.log().refusal();
        return refusal == null || followed != null || primary.replicas().isEmpty() ? null : refusal;
    }

    /** Returns the fields of INFO replication, in order. */
    public Map<String, Object> info() {
        return new ReplicationInfo(this, services.settings(), status()).fields();
    }

    /** Keeps a shutdown from waiting for a snapshot that is being loaded as it arrives. */
    public void breakOffSync() {
        lock.lock();
        try {
            if (link != null) {
                link.breakOffSync();
            }
        } finally {
            lock.unlock();
        }
    }

    /**
     * Ends any failover and the link to a primary. Its own replicas are closed after its clients.
     */
    @Override
    public void close() {
        lock.lock();
        try {
            closed = true;
            stopLink();
        } finally {
            lock.unlock();
        }
        failover.abort("the server is stopping");
    }

    /**
     * Drops the replication ids and the backlog, so that the next sync in either direction is a
     * full one. A replica connects again, unless it has halted.
     */
    void forgetHistory() throws IOException {
        changeRole(
                () -> {
                    Endpoint current = followed;
                    stopLink();
                    stream.end();
                    if (current != null && !isHalted()) {
                        startLink(newLink(current));
                    }
                });
    }

    @Nullable Endpoint followed() {
        return followed;
    }

    /** Returns whether asking to follow a primary would change nothing. */
    boolean isFollowing(Endpoint wanted) {
        return wanted.equals(followed) && !isHalted();
    }

    ReplicationProgress progress() {
        return progress;
    }

    Failover failover() {
        return failover;
    }

    /** Returns whether this replica would refuse to take over, or then refuse writes. */
    boolean isUnfitToTakeOver() {
        return progress.lacksWrites()
                || engine.role().isLoading()
                || engine.log().refusal() != null;
    }

    /**
     * Returns the offset that INFO and ROLE give. A primary's covers every write that has been
     * acknowledged, even one that its log has yet to pass on, because whoever pauses writes and
     * waits for a replica to reach this offset counts on losing none.
     */
    long reportedOffset(StreamStatus status) {
        if (followed != null) {
            // A replica that has no place in a stream must lose when Sentinel compares offsets.
            return status.isKept() ? status.offset() : 0;
        }
        return status.isKept() && !engine.role().isLoading()
                ? Math.max(status.offset(), persistence.streamOffsetOfWrites())
                : status.offset();
    }

    StreamStatus status() {
        return persistence.replication().stream().status();
    }

    /**
     * Changes only the setting, so that a CONFIG REWRITE later in a transaction writes the new
     * role.
     */
    void recordSetting(@Nullable Endpoint wanted) {
        recordSetting.accept(Optional.ofNullable(wanted));
    }

    PrimaryLink newLink(Endpoint target) {
        return new PrimaryLink(target, services, progress);
    }

    /** Follows a primary, unless a failover is running. */
    void follow(Endpoint wanted) throws IOException {
        changeRole(
                () -> {
                    if (failover.isRunning()) {
                        throw new IOException("a failover is in progress");
                    } else if (!isFollowing(wanted)) {
                        replaceLink(newLink(wanted));
                    }
                });
    }

    /** Ends a failover, given the link on which its target has taken over. */
    void followSuccessor(PrimaryLink next) throws IOException {
        changeRole(() -> replaceLink(next));
    }

    /**
     * Starts a failover, unless the server is stopping. Returns whether it has.
     *
     * @param check throws to refuse it. The role cannot change between that and the start.
     */
    boolean startFailover(FailoverPlan plan, Runnable check) {
        lock.lock();
        try {
            if (!closed) {
                check.run();
                failover.start(plan);
            }
            return !closed;
        } finally {
            lock.unlock();
        }
    }

    /**
     * Takes writes once all that was replicated is on disk. If this throws, the server is still a
     * replica.
     *
     * @param force whether to take over even though replication has halted
     */
    void promote(boolean force) throws IOException {
        changeRole(
                () -> {
                    Endpoint old = followed;
                    if (old != null) {
                        takeOverFrom(old, force);
                    }
                });
    }

    void requireWholeData(boolean force) throws IOException {
        if (progress.lacksWrites() && !force) {
            throw new IOException(LACKS_WRITES);
        }
    }

    private void takeOverFrom(Endpoint old, boolean force) throws IOException {
        requireWholeData(force); // A refusal must not break off the sync that would mend it.
        stopLink();
        try {
            requireWholeData(force); // The link may have halted on the last commands that it read.
            persistence.secure();
            formerPrimaries.addAll(followedBefore);
            if (progress.lacksWrites()) {
                markers.clearHalted();
                progress.setLacksWrites(false);
            }
        } catch (IOException e) {
            if (!isHalted()) {
                startLink(newLink(old));
            }
            throw e;
        }
        LOG.info("Took over from {} at offset {}", old, status().offset());
        progress.reset();
        followedBefore.clear();
        stream.lead();
        if (engine.role().hasLocalWrites()) {
            stream.end(); // The stream lacks them, so a partial sync would leave them out.
        }
        services.replica().become(RoleState.PRIMARY);
        followed = null;
    }

    private void startAsPrimary(@Nullable Endpoint ignored) {
        if (ignored != null) {
            LOG.warn(
                    "Ignoring the setting replicaof, because this server has taken over from {}."
                            + " Remove the setting, or send REPLICAOF to give up the data here and"
                            + " follow again",
                    ignored);
        }
        stream.lead();
        followed = null;
    }

    private void replaceLink(PrimaryLink next) throws IOException {
        formerPrimaries.remove(next.primary());
        stopLink();
        if (isHalted()) {
            stream.end(); // Only a full sync gets past the command that halted it.
        }
        startLink(next);
    }

    private void startLink(PrimaryLink next) {
        progress.reset();
        becomeReplicaOf(next.primary());
        link = next;
        next.start();
    }

    /** Does not connect, since a sync would replace the data and no setting asks for that. */
    private void stayHalted(String address) throws DataException {
        Endpoint old;
        try {
            old = Endpoint.parse(List.of(address.split(" ", -1))).orElseThrow();
        } catch (SettingsException | NoSuchElementException e) {
            throw new DataException(
                    markers.haltFile()
                            + " does not hold a primary's host and port. Set replicaof, or delete"
                            + " the file to serve data that lacks the primary's latest writes.");
        }
        progress.halt("replication halted before this server was restarted");
        becomeReplicaOf(old);
        LOG.error("Starting as a halted replica of {}: {}", old, LACKS_WRITES);
    }

    private void becomeReplicaOf(Endpoint next) {
        engine.role().setPrimaryAddress(next.toString());
        services.replica().become(RoleState.STALE);
        stream.follow();
        followed = next;
        followedBefore.add(next.text());
    }

    private void stopLink() {
        if (link != null) {
            link.stop();
            link = null;
        }
    }

    /** Runs a step under the lock. Whether it fails or not, the setting then tells the truth. */
    private void changeRole(IoStep step) throws IOException {
        lock.lock();
        try {
            if (closed) {
                throw new IOException("the server is shutting down");
            }
            step.run();
        } finally {
            recordSetting(followed);
            lock.unlock();
        }
    }
}
