package dev.olivine.persistence.sync;

import dev.olivine.persistence.aof.LogQueue;
import dev.olivine.persistence.backlog.BacklogStores;
import dev.olivine.persistence.backlog.ReplicationStream;
import dev.olivine.persistence.backlog.ReplicationStream.StreamSource;
import dev.olivine.persistence.backlog.StreamPosition;
import dev.olivine.persistence.backlog.StreamStatus;
import dev.olivine.storage.ValueSupplier;
import dev.olivine.storage.keyspace.Keyspace;
import dev.olivine.storage.keyspace.LockedKeyspace;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;

/**
 * Starts and ends the {@link ReplicationStream}, and changes who writes it. Its backlog is on disk
 * if the log is on as it starts. Call it with no shard locked, and from one thread at a time.
 */
public final class StreamLifecycle {
    private final Keyspace keyspace;
    private final ReplicationStream stream;
    private final BacklogStores stores;
    private final LogQueue queue;
    private final BooleanSupplier logIsOn;

    public StreamLifecycle(
            Keyspace keyspace,
            ReplicationStream stream,
            BacklogStores stores,
            LogQueue queue,
            BooleanSupplier logIsOn) {
        this.keyspace = keyspace;
        this.stream = stream;
        this.stores = stores;
        this.queue = queue;
        this.logIsOn = logIsOn;
    }

    /**
     * Goes on from where the loaded data stands, as a replica does. {@link #lead} may follow.
     *
     * @param loaded {@link StreamPosition#NONE} to start with no stream
     */
    public void resume(StreamPosition loaded) {
        if (loaded.isKnown() && logIsOn.getAsBoolean()) {
            stream.prepareToResumeAt(loaded);
        } else {
            stores.deleteLeftovers();
            if (!loaded.isKnown()) {
                return;
            }
            stream.prepareAt(loaded, false);
        }
        betweenUnits(() -> stream.useSource(StreamSource.PRIMARY));
    }

    /** Begins a stream of this server's writes, unless there is one. */
    public void ensureExists() {
        if (!stream.exists()) {
            StreamStatus idle = stream.status();
            begin(new StreamPosition(stream.newId(), idle.offset(), 0), StreamSource.THIS_SERVER);
        }
    }

    /** Begins to keep a primary's stream from a position. There must be no stream. */
    void beginFollowing(StreamPosition start) {
        begin(start, StreamSource.PRIMARY);
    }

    /** Has this server write the stream from now on, under a new id, if there is a stream. */
    public void lead() {
        if (stream.exists()) {
            stream.continueAs(stream.newId());
            changeSourceTo(StreamSource.THIS_SERVER);
        }
    }

    /** Leaves the stream to a primary, if there is one. Clients must be unable to write to it. */
    public void follow() {
        if (stream.source() == StreamSource.THIS_SERVER) {
            changeSourceTo(StreamSource.PRIMARY);
        }
    }

    /**
     * Drops the stream and its backlog, so that the next sync in either direction is a full one.
     */
    public void end() {
        if (stream.exists()) {
            betweenUnits(stream::end);
        }
    }

    private void begin(StreamPosition start, StreamSource source) {
        stream.prepareAt(start, logIsOn.getAsBoolean());
        betweenUnits(() -> stream.useSource(source));
    }

    /** The units that one source has queued must not enter the stream as the other's. */
    private void changeSourceTo(StreamSource source) {
        AtomicBoolean done = new AtomicBoolean();
        Runnable change =
                () -> {
                    // A failed write may have ended a replica's stream just now.
                    if (stream.exists()) {
                        stream.useSource(source);
                    }
                    done.set(true);
                };
        while (true) {
            betweenUnits(() -> queue.runOnceSettled(change));
            if (done.get()) {
                return;
            }
            queue.await(queue.flush()); // It is broken, and the rewind needs the shards.
        }
    }

    private void betweenUnits(Runnable action) {
        LockedKeyspace locked = LockedKeyspace.ignoringExpiry(keyspace, ValueSupplier.NONE);
        locked.lock(Keyspace.ALL_SHARDS);
        try {
            action.run();
        } finally {
            locked.unlock();
        }
    }
}
