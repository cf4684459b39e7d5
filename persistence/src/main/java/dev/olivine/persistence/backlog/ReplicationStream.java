package dev.olivine.persistence.backlog;

import com.google.errorprone.annotations.concurrent.GuardedBy;

import dev.olivine.persistence.log.Effects;
import dev.olivine.persistence.log.FollowedPosition;

import org.jspecify.annotations.Nullable;

import java.util.HexFormat;
import java.util.concurrent.locks.ReentrantLock;
import java.util.random.RandomGenerator;

/**
 * The bytes that this server's replicas are sent, and where its data stands in them.
 *
 * <p>A primary writes the stream itself, from the effects that its log takes. With the log on, each
 * frame {@linkplain #enterFrame enters} as it is made, and is published when it settles, so the
 * stream has the log's order and costs writers no further lock. With the log off, each unit enters
 * at once. A replica instead keeps its primary's bytes exactly as they came, so that offsets mean
 * the same all along a chain, and after a failover.
 *
 * <p>The {@link StreamSource} changes only with every shard locked.
 */
public final class ReplicationStream {
    /** Who writes the stream. */
    public enum StreamSource {
        /** There is no stream: a primary has no replicas, or a replica has yet to sync. */
        NOBODY,
        THIS_SERVER,
        PRIMARY
    }

    /** A reader, and the position that it starts from. */
    public record Subscription(StreamPosition start, BacklogReader reader) {}

    private final BacklogStores stores;
    private final RandomGenerator random;
    private final Backlog backlog = new Backlog();
    private final ReentrantLock lock = backlog.lock;
    private final StreamEncoder encoder = new StreamEncoder(backlog);

    private volatile StreamSource source = StreamSource.NOBODY;

    /** Whether a replica has connected since the stream got its id. */
    private volatile boolean isFollowed;

    @GuardedBy("lock")
    private ReplicationHistory history;

    /** The database that is selected where the stream is published up to. */
    @GuardedBy("lock")
    private int publishedDatabase;

    /** On a primary, the offset after the last write or message of a client. */
    @GuardedBy("lock")
    private long writesEnd;

    /** On a replica, the position after the last unit that was applied. */
    private final FollowedPosition applied = new FollowedPosition();

    /** On a replica, the position after the last unit that has got into a frame. */
    @GuardedBy("lock")
    private final FollowedPosition framed = new FollowedPosition();

    public ReplicationStream(BacklogStores stores, RandomGenerator random) {
        this.stores = stores;
        this.random = random;
        this.history = ReplicationHistory.of(newId());
    }

    public StreamSource source() {
        return source;
    }

    public boolean exists() {
        return source != StreamSource.NOBODY;
    }

    /**
     * Returns whether clients' messages are wanted. Until a replica connects they are not, so that
     * a primary that comes back after a failover, and is only greeted by Sentinel, can still follow
     * its successor by a partial sync.
     */
    public boolean wantsMessages() {
        return isFollowed && source == StreamSource.THIS_SERVER;
    }

    // The log's queue calls the methods of this group.

    /** Takes a unit that is not going into a frame, with its shards locked, and publishes it. */
    public void enterUnit(Effects effects) {
        enterAtOnce(effects, true);
    }

    /** Takes messages that are not going into a frame, and publishes them. */
    public void enterMessages(Effects messages) {
        enterAtOnce(messages, false);
    }

    /** Notes how far a replica's data has come with a unit, whose shards are locked. */
    public void noteApplied(FollowedPosition position) {
        applied.advanceTo(position);
    }

    /**
     * Takes a frame, and returns the position of data that has it and all before it.
     *
     * @param followed how far its units have come in a primary's stream, if they are from one
     * @param hasWrites whether WAIT must cover it
     */
    public StreamPosition enterFrame(
            EncodedUnits units,
            EncodedUnits messages,
            FollowedPosition followed,
            boolean hasWrites) {
        lock.lock();
        try {
            if (source == StreamSource.PRIMARY) {
                framed.advanceTo(followed);
                return new StreamPosition(history.id(), framed.offset(), framed.database());
            } else if (source == StreamSource.NOBODY) {
                return StreamPosition.NONE;
            }
            if (units.size() > 0) {
                encoder.appendUnits(units);
            }
            encoder.appendMessages(messages);
            writesEnd = hasWrites ? backlog.end() : writesEnd;
            return new StreamPosition(history.id(), backlog.end(), encoder.lastDatabase());
        } finally {
            lock.unlock();
        }
    }

    /**
     * Lets replicas read up to a position that the log has. A position from before a change of
     * source is passed over.
     */
    public void publish(StreamPosition position) {
        lock.lock();
        try {
            if (exists()
                    && position.id().equals(history.id())
                    && position.offset() > backlog.published()
                    && position.offset() <= backlog.end()) {
                publishedDatabase = position.database();
                backlog.publish(position.offset());
                if (position.offset() > framed.offset()) {
                    // While the log is off or starting, no frame moves this on.
                    framed.set(position.offset(), position.database());
                }
            }
        } finally {
            lock.unlock();
        }
    }

    /** Follows the keyspace as a failed write is undone. Every shard must be locked. */
    public void discardUnsettled() {
        if (source == StreamSource.PRIMARY) {
            end(); // The link may have read on, so only a full sync is sure to mend the data.
        } else {
            discardUnpublished();
        }
    }

    // Replicas' connections, snapshots and INFO call the methods of this group.

    /**
     * Returns the position of the data. Every shard must be locked, and every unit have entered.
     */
    public StreamPosition dataPosition() {
        lock.lock();
        try {
            return switch (source) {
                case NOBODY -> StreamPosition.NONE;
                case THIS_SERVER ->
                        new StreamPosition(history.id(), backlog.end(), encoder.lastDatabase());
                case PRIMARY ->
                        applied.offset() > backlog.published()
                                ? new StreamPosition(
                                        history.id(), applied.offset(), applied.database())
                                : position();
            };
        } finally {
            lock.unlock();
        }
    }

    /**
     * Subscribes from the {@link #dataPosition}, for a full sync. Returns null if there is no
     * stream.
     */
    public @Nullable Subscription subscribeFromData() {
        lock.lock();
        try {
            StreamPosition start = dataPosition();
            encoder.selectAfresh(start.database());
            isFollowed = true;
            BacklogReader reader = start.isKnown() ? backlog.openAt(start.offset()) : null;
            return reader == null ? null : new Subscription(start, reader);
        } finally {
            lock.unlock();
        }
    }

    /** Subscribes from a replica's position, or returns null if that needs a full sync. */
    public @Nullable Subscription subscribeFrom(String id, long offset) {
        lock.lock();
        try {
            isFollowed = true;
            BacklogReader reader =
                    exists() && history.includes(id, offset) && offset <= backlog.published()
                            ? backlog.openAt(offset)
                            : null;
            return reader == null
                    ? null
                    : new Subscription(new StreamPosition(history.id(), offset, 0), reader);
        } finally {
            lock.unlock();
        }
    }

    /**
     * Returns the offset after the last write or message of a client that has entered. A replica
     * cannot tell those from pings, so there it is all that is published.
     */
    public long writesEnd() {
        lock.lock();
        try {
            return source == StreamSource.PRIMARY ? backlog.published() : writesEnd;
        } finally {
            lock.unlock();
        }
    }

    /** Returns how far the stream is published. */
    public StreamPosition position() {
        lock.lock();
        try {
            return exists()
                    ? new StreamPosition(history.id(), backlog.published(), publishedDatabase)
                    : StreamPosition.NONE;
        } finally {
            lock.unlock();
        }
    }

    /** Returns that position under the id that another primary is likeliest to know. */
    public StreamPosition resumePosition() {
        lock.lock();
        try {
            StreamPosition now = position();
            return now.isKnown()
                    ? new StreamPosition(
                            history.oldestIdAt(now.offset()), now.offset(), now.database())
                    : now;
        } finally {
            lock.unlock();
        }
    }

    public StreamStatus status() {
        lock.lock();
        try {
            return new StreamStatus(
                    history,
                    exists(),
                    backlog.isOnDisk(),
                    Math.min(backlog.start(), backlog.published()),
                    backlog.published(),
                    backlog.heapBytes());
        } finally {
            lock.unlock();
        }
    }

    public void limitTo(BacklogLimits onDisk, BacklogLimits inMemory) {
        lock.lock();
        try {
            backlog.limitTo(onDisk, inMemory);
        } finally {
            lock.unlock();
        }
    }

    /** Erases what no connected replica still needs, and keeps the rest on disk or in memory. */
    public void renewBacklog(boolean onDisk) {
        lock.lock();
        try {
            if (exists()) {
                backlog.renew(from -> stores.create(status().history(), from, onDisk));
            }
        } finally {
            lock.unlock();
        }
    }

    // A replica's link calls the methods of this group.

    /** Keeps bytes that have come from the primary, before they are applied. */
    public void receive(byte[] bytes, int offset, int length) {
        lock.lock();
        try {
            if (source == StreamSource.PRIMARY) {
                backlog.append(bytes, offset, length);
            }
        } finally {
            lock.unlock();
        }
    }

    /** Drops the bytes after the last whole unit that the log has. */
    public void discardUnpublished() {
        lock.lock();
        try {
            backlog.takeBack();
            encoder.selectAfresh(publishedDatabase);
            writesEnd = Math.min(writesEnd, backlog.end());
            framed.set(backlog.end(), publishedDatabase);
            applied.set(backlog.end(), publishedDatabase);
        } finally {
            lock.unlock();
        }
    }

    /** Goes on under another id. Replicas are dropped, so that they come back and learn it. */
    public void continueAs(String id) {
        lock.lock();
        try {
            if (!id.equals(history.id())) {
                history = history.continuedAs(id, backlog.published());
                isFollowed = false;
                backlog.record(history);
                backlog.endReaders("the replication id has changed");
            }
        } finally {
            lock.unlock();
        }
    }

    // The methods of this group change the source.

    /** Makes an empty backlog that begins at a position. There must be no stream. */
    public void prepareAt(StreamPosition start, boolean onDisk) {
        ReplicationHistory fresh = ReplicationHistory.of(start.id());
        BacklogStore store = stores.create(fresh, start.offset(), onDisk);
        prepare(fresh, store, start.offset(), start);
    }

    /**
     * As {@link #prepareAt}, but keeps an earlier run's backlog on disk if it reaches the position.
     */
    public void prepareToResumeAt(StreamPosition end) {
        DiskBacklogStore.ReopenedStore found = stores.reopen(end);
        if (found == null) {
            prepareAt(end, true);
        } else {
            prepare(found.history(), found.store(), found.startOffset(), end);
        }
    }

    /** Lets a source write the stream from where it is published up to. */
    public void useSource(StreamSource next) {
        lock.lock();
        try {
            discardUnpublished();
            source = next;
        } finally {
            lock.unlock();
        }
    }

    /** Drops the stream and its backlog. Writes from now on belong to no id. */
    public void end() {
        lock.lock();
        try {
            source = StreamSource.NOBODY;
            history = ReplicationHistory.of(newId());
            backlog.restartAt(backlog.published(), "the stream has ended");
        } finally {
            lock.unlock();
        }
    }

    /** Closes the backlog, and leaves it for the next start if it is on disk. */
    public void close() {
        lock.lock();
        try {
            backlog.close(exists());
            source = StreamSource.NOBODY;
        } finally {
            lock.unlock();
        }
    }

    public String newId() {
        byte[] id = new byte[StreamPosition.ID_LENGTH / 2];
        random.nextBytes(id);
        return HexFormat.of().formatHex(id);
    }

    private void prepare(
            ReplicationHistory known, BacklogStore store, long startOffset, StreamPosition end) {
        lock.lock();
        try {
            history = known;
            publishedDatabase = end.database();
            writesEnd = end.offset();
            backlog.use(store, startOffset, end.offset());
        } finally {
            lock.unlock();
        }
    }

    private void enterAtOnce(Effects effects, boolean isUnit) {
        lock.lock();
        try {
            if (source != StreamSource.THIS_SERVER) {
                return;
            } else if (isUnit) {
                encoder.appendUnit(effects);
            } else {
                encoder.appendMessages(effects);
            }
            writesEnd = effects.steersReplicas() ? writesEnd : backlog.end();
            publishedDatabase = encoder.lastDatabase();
            backlog.publish(backlog.end());
        } finally {
            lock.unlock();
        }
    }
}
