package dev.olivine.server.replication;

import static dev.olivine.server.config.SettingCatalog.REPLICA;

import com.google.errorprone.annotations.concurrent.GuardedBy;

import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.disk.NoDisk;
import dev.olivine.persistence.sync.SnapshotTransfers;
import dev.olivine.server.config.Settings;
import dev.olivine.server.config.value.Endpoint;
import dev.olivine.server.config.value.SettingsException;
import dev.olivine.server.engine.ReplicationRole.RoleState;
import dev.olivine.server.replication.ReplicationProgress.Phase;
import dev.olivine.server.security.tls.TlsService;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadFactory;
import java.util.function.Consumer;

/**
 * Starts and stops this server's link to a primary. It has no thread while it follows nobody. The
 * methods that change the primary wait for the link's thread, so call them with no shard locked.
 */
public final class Replication implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Replication.class);
    private static final String LACKS_WRITES =
            "replication has halted, so the data here lacks the primary's later writes. Send"
                    + " REPLICAOF host port for a full sync, or REPLICAOF NO ONE FORCE to take over"
                    + " without them";

    private final PrimaryLink.Dependencies dependencies;
    private final Replica replica;
    private final Settings settings;
    private final SnapshotTransfers transfers;
    private final Consumer<Optional<Endpoint>> setPrimary;
    private final ReplicationProgress progress = new ReplicationProgress();

    @GuardedBy("this")
    private @Nullable PrimaryLink primaryLink;

    /**
     * The primaries that were followed since this server was last one itself. Any of them may still
     * be in a settings file.
     */
    @GuardedBy("this")
    private final Set<String> followed = new HashSet<>();

    @GuardedBy("this")
    private CompletableFuture<?> following = CompletableFuture.completedFuture(true);

    @GuardedBy("this")
    private boolean closed;

    /** Takes what changes the setting that names the primary. */
    public Replication(
            Replica replica,
            Settings settings,
            Consumer<Optional<Endpoint>> setPrimary,
            TlsService tls,
            int ownPort,
            ThreadFactory threads) {
        this.dependencies = new PrimaryLink.Dependencies(replica, settings, tls, ownPort, threads);
        this.replica = replica;
        this.settings = settings;
        this.transfers = replica.persistence().transfers();
        this.setPrimary = setPrimary;
    }

    /**
     * Follows the primary that the settings name, unless this directory has taken over from it. A
     * forgotten line in a file would otherwise replace every write since with the old primary's
     * data. A replica that had halted stays a replica even if the settings name no primary.
     */
    public synchronized void start() throws IOException {
        Endpoint primary = primary();
        if (!replica.persistence().hasDirectory()) {
            if (primary != null) {
                throw new DataException("Cannot follow a primary: " + NoDisk.REASON);
            }
            return;
        }
        String haltedBehind = transfers.haltMarker().read();
        progress.lacksWrites = haltedBehind != null;
        if (primary != null && !transfers.hasTakenOverFrom(primary.text())) {
            startLink(primary);
        } else if (haltedBehind != null) {
            stayHalted(haltedBehind);
        } else if (primary != null) {
            LOG.warn(
                    "Ignoring the setting replicaof, because this server has taken over from {}."
                            + " Remove the setting, or send REPLICAOF to give up the data here and"
                            + " follow again",
                    primary);
            setPrimary.accept(Optional.empty());
        }
    }

    /** Returns false if that primary is being followed already. */
    synchronized boolean follow(Endpoint primary) throws IOException {
        if (primary.equals(primary()) && progress.phase != Phase.HALTED) {
            return false;
        }
        requireOpen();
        transfers.forgetTakeOver(primary.text());
        stopLink();
        if (progress.phase == Phase.HALTED) {
            progress.restartAt(
                    StreamPosition.NONE); // Only a full sync gets past the command that halted it.
        }
        startLink(primary);
        return true;
    }

    /**
     * Takes writes once all that was replicated is on disk. If this throws, the server is still a
     * replica.
     *
     * @param force whether to take over even though replication has halted
     */
    synchronized void promote(boolean force) throws IOException {
        Endpoint primary = primary();
        if (primary == null) {
            return;
        }
        requireOpen();
        requireWholeData(force); // A refusal must not break off the sync that would mend it.
        stopLink();
        try {
            requireWholeData(force); // The link may have halted on the last commands that it read.
            transfers.takeOverFrom(followed);
            if (progress.lacksWrites) {
                transfers.haltMarker().delete();
                progress.lacksWrites = false;
            }
        } catch (IOException e) {
            if (progress.phase != Phase.HALTED) {
                startLink(primary);
            }
            throw e;
        }
        LOG.info("Took over from {} at offset {}", primary, progress.position.offset());
        progress.restartAt(StreamPosition.NONE);
        progress.phase = Phase.CONNECT;
        followed.clear();
        replica.become(RoleState.PRIMARY);
        setPrimary.accept(Optional.empty());
    }

    @Nullable Endpoint primary() {
        return settings.get(REPLICA.primary).orElse(null);
    }

    ReplicationProgress progress() {
        return progress;
    }

    public boolean isHalted() {
        return progress.phase == Phase.HALTED;
    }

    /** Returns the fields of INFO replication, in order. */
    public Map<String, Object> info() {
        return ReplicationInfo.fields(settings, progress);
    }

    @Override
    public synchronized void close() {
        closed = true;
        stopLink();
    }

    @GuardedBy("this")
    private void startLink(Endpoint primary) {
        progress.phase = Phase.CONNECT;
        progress.failure = "";
        progress.downSince = ReplicationProgress.NEVER;
        becomeReplicaOf(primary);
        primaryLink = new PrimaryLink(primary, dependencies, progress);
        following =
                CompletableFuture.runAsync(
                        primaryLink, task -> dependencies.threads().newThread(task).start());
    }

    /** Does not connect, since a sync would replace the data and no setting asks for that. */
    @GuardedBy("this")
    private void stayHalted(String address) throws DataException {
        Endpoint primary;
        try {
            primary = Endpoint.parse(List.of(address.split(" ", -1))).orElseThrow();
        } catch (SettingsException | NoSuchElementException e) {
            throw new DataException(
                    transfers.haltMarker().file()
                            + " does not hold a primary's host and port. Set replicaof, or delete"
                            + " the file to serve data that lacks the primary's latest writes.");
        }
        progress.failure = "replication halted before this server was restarted";
        progress.phase = Phase.HALTED;
        becomeReplicaOf(primary);
        LOG.error("Starting as a halted replica of {}: {}", primary, LACKS_WRITES);
    }

    @GuardedBy("this")
    private void becomeReplicaOf(Endpoint primary) {
        replica.become(RoleState.STALE);
        setPrimary.accept(Optional.of(primary));
        followed.add(primary.text());
    }

    private void requireWholeData(boolean force) throws IOException {
        if (progress.lacksWrites && !force) {
            throw new IOException(LACKS_WRITES);
        }
    }

    @GuardedBy("this")
    private void stopLink() {
        if (primaryLink != null) {
            primaryLink.stop();
            following.join();
            primaryLink = null;
        }
    }

    @GuardedBy("this")
    private void requireOpen() throws IOException {
        if (closed) {
            throw new IOException("the server is shutting down");
        }
    }
}
