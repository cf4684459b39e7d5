package dev.olivine.server.replication;

import static dev.olivine.server.settings.Catalog.REPLICA;

import dev.olivine.persistence.Transfers;
import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.disk.NoDisk;
import dev.olivine.server.engine.Role.Standing;
import dev.olivine.server.replication.Progress.Phase;
import dev.olivine.server.settings.Endpoint;
import dev.olivine.server.settings.Settings;
import dev.olivine.server.tls.Tls;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadFactory;
import java.util.function.Consumer;

/**
 * Whom this server follows, if anybody. It starts no thread until it does. The methods that change
 * that wait for the link's thread, so call them with no shard locked.
 */
public final class Replication implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Replication.class);

    private final Uplink.Means means;
    private final Replica replica;
    private final Settings settings;
    private final Transfers transfers;
    private final Consumer<Optional<Endpoint>> setPrimary;
    private final Progress progress = new Progress();

    // Guarded by this.
    private @Nullable Uplink uplink;

    /** All since this server was last a primary. Any of them may still be in a settings file. */
    private final Set<String> followed = new HashSet<>();

    private CompletableFuture<?> following = CompletableFuture.completedFuture(true);
    private boolean closed;

    /** Takes what changes the setting that names the primary. */
    public Replication(
            Replica replica,
            Settings settings,
            Consumer<Optional<Endpoint>> setPrimary,
            Tls tls,
            int ownPort,
            ThreadFactory threads) {
        this.means = new Uplink.Means(replica, settings, tls, ownPort, threads);
        this.replica = replica;
        this.settings = settings;
        this.transfers = replica.persistence().transfers();
        this.setPrimary = setPrimary;
    }

    /**
     * Follows the primary that the settings name, unless this directory has taken over from it. A
     * forgotten line in a file would otherwise replace every write since with the old primary's
     * data.
     */
    public synchronized void start() throws IOException {
        Endpoint primary = primary();
        if (primary == null) {
            return;
        } else if (!replica.persistence().hasDirectory()) {
            throw new DataException("Cannot follow a primary: " + NoDisk.REASON);
        } else if (transfers.hasTakenOverFrom(primary.text())) {
            LOG.warn(
                    "Ignoring the setting replicaof, because this server has taken over from {}."
                            + " Remove the setting, or send REPLICAOF to give up the data here and"
                            + " follow again",
                    primary);
            setPrimary.accept(Optional.empty());
        } else {
            link(primary);
        }
    }

    /** Returns false if that primary is being followed already. */
    synchronized boolean follow(Endpoint primary) throws IOException {
        if (primary.equals(primary()) && progress.phase != Phase.HALTED) {
            return false;
        }
        requireOpen();
        transfers.forgetTakeOver(primary.text());
        unlink();
        if (progress.phase == Phase.HALTED) {
            progress.restartAt(Position.NONE); // Only a snapshot gets past the cause.
        }
        link(primary);
        return true;
    }

    /** Takes writes once all that was replicated is on disk. If this throws, it follows on. */
    synchronized void takeOver() throws IOException {
        Endpoint primary = primary();
        if (primary == null) {
            return;
        }
        requireOpen();
        unlink();
        try {
            transfers.takeOverFrom(followed);
        } catch (IOException e) {
            if (progress.phase != Phase.HALTED) {
                link(primary);
            }
            throw e;
        }
        LOG.info("Took over from {} at offset {}", primary, progress.position.offset());
        progress.restartAt(Position.NONE);
        followed.clear();
        replica.become(Standing.PRIMARY);
        setPrimary.accept(Optional.empty());
    }

    @Nullable Endpoint primary() {
        return settings.get(REPLICA.primary).orElse(null);
    }

    Progress progress() {
        return progress;
    }

    /** The fields of INFO replication, in order. */
    public Map<String, Object> info() {
        return ReplicationInfo.fields(settings, progress);
    }

    @Override
    public synchronized void close() {
        closed = true;
        unlink();
    }

    private void link(Endpoint primary) {
        progress.phase = Phase.CONNECT;
        progress.failure = "";
        progress.downSince = Progress.NEVER;
        replica.become(Standing.STALE);
        setPrimary.accept(Optional.of(primary));
        followed.add(primary.text());
        uplink = new Uplink(primary, means, progress);
        following =
                CompletableFuture.runAsync(uplink, task -> means.threads().newThread(task).start());
    }

    private void unlink() {
        if (uplink != null) {
            uplink.stop();
            following.join();
            uplink = null;
        }
    }

    private void requireOpen() throws IOException {
        if (closed) {
            throw new IOException("the server is shutting down");
        }
    }
}
