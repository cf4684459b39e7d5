package dev.olivine.server.replication.primary;

import dev.olivine.persistence.backlog.BacklogReader;
import dev.olivine.server.commands.connection.ClientListLine;
import dev.olivine.server.config.value.Endpoint;
import dev.olivine.server.session.ClientConnection;
import dev.olivine.server.session.SyncOptions;

import org.jspecify.annotations.Nullable;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;

/** What this server knows of one replica. Its connection changes it, and any thread may read it. */
public final class ConnectedReplica {
    /** The offset of a replica that has acknowledged nothing yet. */
    static final long NO_OFFSET = -1;

    /** How far its sync has come, by the names that INFO gives. */
    public enum SyncState {
        WAIT_BGSAVE,
        SEND_BULK,
        ONLINE
    }

    private final ClientConnection connection;
    private final String host;
    private final SyncOptions options;

    final ReplicaKind kind;

    /** Whether it is expected to acknowledge, and so counts as gone if it is silent. */
    final boolean acknowledges;

    volatile SyncState state = SyncState.WAIT_BGSAVE;
    volatile long appliedOffset = NO_OFFSET;
    volatile long syncedOffset = NO_OFFSET;
    private volatile long heardAtNanos = System.nanoTime();
    private final AtomicReference<@Nullable String> dropReason = new AtomicReference<>();

    /** Its place in the backlog, once it has one. */
    volatile @Nullable BacklogReader reader;

    /** When it was last seen within the soft output limit. Only the timer uses it. */
    private long withinLimitAtNanos = System.nanoTime();

    ConnectedReplica(ClientConnection connection, SyncOptions options, boolean acknowledges) {
        this.connection = connection;
        this.options = options;
        this.acknowledges = acknowledges;
        this.kind = ReplicaKind.of(options);
        this.host =
                options.announcedHost().isEmpty()
                        ? ClientListLine.ip(connection.remoteAddress())
                        : options.announcedHost();
    }

    /** Returns the address that it has announced, or else the one that it connects from. */
    public String host() {
        return host;
    }

    /** Returns the port that it listens on, or 0 if it has not said. */
    public int port() {
        return options.listeningPort();
    }

    /** Returns whether it is listed with this host and port. */
    public boolean isAt(Endpoint address) {
        return address.port() == port() && address.host().equalsIgnoreCase(host);
    }

    public boolean isOnline() {
        return state == SyncState.ONLINE;
    }

    public SyncState state() {
        return state;
    }

    /** Returns the offset that it has acknowledged. */
    public long offset() {
        return Math.max(appliedOffset, 0);
    }

    /** Returns the whole seconds since it last sent anything. */
    public long lagSeconds() {
        return TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - heardAtNanos);
    }

    /** Returns whether it has loaded the data and follows the stream. */
    public boolean isFollowing() {
        return appliedOffset != NO_OFFSET;
    }

    public boolean hasApplied(long offset) {
        return appliedOffset >= offset && isOnThisStream();
    }

    public boolean hasSynced(long offset) {
        return syncedOffset >= offset && isOnThisStream();
    }

    @Override
    public String toString() {
        return host + ":" + port();
    }

    long unsentBytes(long streamOffset) {
        BacklogReader place = reader;
        return place == null ? 0 : streamOffset - place.offset();
    }

    /**
     * Is told at each tick whether it is over the soft limit, and returns for how long it has been.
     */
    long secondsOverLimit(boolean isOver) {
        long now = System.nanoTime();
        withinLimitAtNanos = isOver ? withinLimitAtNanos : now;
        return TimeUnit.NANOSECONDS.toSeconds(now - withinLimitAtNanos);
    }

    void noteHeard() {
        heardAtNanos = System.nanoTime();
    }

    /** Returns why the backlog has ended its stream, or null if it has not. */
    @Nullable String streamEndReason() {
        BacklogReader place = reader;
        return place == null ? null : place.endReason();
    }

    boolean hasFallenBehind() {
        BacklogReader place = reader;
        return place != null && place.hasFallenBehind();
    }

    /**
     * Closes its connection. Returns whether this was the first reason, which is the one logged.
     */
    boolean drop(String reason) {
        boolean isFirst = dropReason.compareAndSet(null, reason);
        connection.kill();
        return isFirst;
    }

    @Nullable String dropReason() {
        return dropReason.get();
    }

    /** Its offsets say nothing about a stream that has replaced the one that it was sent. */
    private boolean isOnThisStream() {
        return reader != null && streamEndReason() == null;
    }
}
