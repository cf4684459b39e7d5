package dev.olivine.server.engine;

import dev.olivine.persistence.log.Effects;
import dev.olivine.protocol.Request;
import dev.olivine.server.events.keyspace.KeyspaceNotifier;
import dev.olivine.server.events.pubsub.PushMessage;
import dev.olivine.server.events.tracking.Invalidator;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.ExpiryMode;
import dev.olivine.storage.Key;
import dev.olivine.storage.ValueSupplier;
import dev.olivine.storage.keyspace.LockedKeyspace;
import dev.olivine.storage.value.Entry;

import org.jspecify.annotations.Nullable;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/**
 * A unit of work joined to the log: {@link #begin}, change the keyspace and note the effects,
 * {@link #end}. One thread reuses it for unit after unit.
 */
public final class UnitOfWork implements ExpiryMode.Listener {
    public static final Bytes DEL = Bytes.of("DEL");

    private static final Bytes HDEL = Bytes.of("HDEL");

    private final Engine engine;
    private final long client;
    private final Effects effects = new Effects();
    private final LockedKeyspace keyspace;
    private @Nullable CompletableFuture<Long> finalPosition;
    private long lockedShards;
    private long lastLogged;
    private boolean paused;
    private long claimedBytes;
    private long claimedToTheEnd;
    private @Nullable KeyspaceNotifier notifier;
    private @Nullable Invalidator invalidator;
    private @Nullable RecentValueKeys freshValues;

    public UnitOfWork(Engine engine) {
        this(engine, engine.values(), 0);
    }

    /** Takes what supplies the values that its units need from disk, and its client's id or 0. */
    public UnitOfWork(Engine engine, ValueSupplier values, long client) {
        this.client = client;
        this.engine = engine;
        this.keyspace = new LockedKeyspace(engine.keyspace(), this, values);
    }

    public LockedKeyspace keyspace() {
        return keyspace;
    }

    /** Returns the shards that the unit began with, as a bit set. */
    public long lockedShards() {
        return lockedShards;
    }

    public Effects effects() {
        return effects;
    }

    /** What collects this unit's keyspace events, or null if none is wanted. */
    public @Nullable KeyspaceNotifier notifier() {
        return notifier;
    }

    /**
     * Notes a string that was stored, and logs the plain SET that does the same at any later time.
     */
    public void logSet(int database, Key key, Bytes value, Entry entry) {
        effects.addSet(database, key, value, entry);
        if (engine.keyspace().valuesOnDisk()) {
            freshValues().add(database, key.hash());
        }
    }

    @Override
    public void expired(int database, Key key) {
        lost(database, key);
    }

    /** Notes a key that went without any command asking for that. */
    void lost(int database, Key key) {
        effects.add(database, DEL, key);
        engine.events().keyLost(database, key);
    }

    @Override
    public void fieldsExpired(int database, Key key, List<Bytes> fields) {
        effects.add(
                database,
                Stream.concat(Stream.of(HDEL, key), fields.stream()).toArray(Bytes[]::new));
    }

    /** Whether a pause was on when the unit began. If so, it must not write. */
    public boolean isPaused() {
        return paused;
    }

    /** Makes a request its own effect. */
    public void logAsItCame(int database, Request request) {
        if (engine.log().wantsEffects()) {
            effects.add(database, request);
        }
    }

    /** Says that the rest of the unit is done for other clients. */
    public void endClientAttribution() {
        if (invalidator != null) {
            invalidator.endClientAttribution();
        }
    }

    RecentValueKeys freshValues() {
        if (freshValues == null) {
            freshValues = new RecentValueKeys();
        }
        return freshValues;
    }

    /** Locks shards. Returns why this unit may not write, or null if it may. */
    public @Nullable String begin(long shardSet) {
        keyspace.lock(shardSet);
        lockedShards = shardSet;
        // Asked under the locks: a unit that waited for them through a rewind must see its cause.
        ReplicationRole.State state = roleState();
        String refusal =
                state == ReplicationRole.State.LOADING
                        ? ReplicationRole.LOADING_ERROR
                        : engine.log().refusal();
        paused = engine.pause().isOn();
        keyspace.useExpiry(
                refusal != null || (paused && state.expiry == ExpiryMode.REMOVE)
                        ? ExpiryMode.HIDE
                        : state.expiry);
        followTracking();
        KeyspaceNotifier wanted = engine.events().newNotifier(this);
        if (wanted != null) {
            notifier = wanted;
            keyspace.observe(notifier);
        }
        return refusal;
    }

    /** Has the rest of the unit's changes invalidate caches, if any client is tracked by now. */
    public void followTracking() {
        Invalidator wanted = invalidator == null ? engine.events().newInvalidator(client) : null;
        if (wanted != null) {
            invalidator = wanted;
            keyspace.observe(invalidator);
        }
    }

    /** What {@link #end} will return. Whoever waits for it must hold no shard. */
    public CompletableFuture<Long> finalPosition() {
        if (finalPosition == null) {
            finalPosition = new CompletableFuture<>();
        }
        return finalPosition;
    }

    public ReplicationRole.State roleState() {
        return engine.role().state();
    }

    /**
     * The log position of the latest effects, or the highest there is while some are not logged.
     */
    public long lastWritePosition() {
        return effects.size() > 0 ? Long.MAX_VALUE : lastLogged;
    }

    /** Counts as its own the effects that another's unit logged on its user's behalf. */
    public void noteLogged(long position) {
        lastLogged = Math.max(lastLogged, position);
    }

    public long maxStringBytes() {
        return engine.limit().maxStringBytes();
    }

    /** Claims memory until {@link #settleClaims}. Returns false if the heap cannot spare it. */
    public boolean claim(long bytes) {
        boolean granted = engine.limit().claim(bytes);
        claimedBytes += granted ? bytes : 0;
        return granted;
    }

    /** Claims memory until the unit's effects are logged. */
    public boolean claimToTheEnd(long bytes) {
        boolean granted = engine.limit().claim(bytes);
        claimedToTheEnd += granted ? bytes : 0;
        return granted;
    }

    /** Gives up the claims so far, now that what they were for is stored or dropped. */
    public void settleClaims() {
        if (claimedBytes > 0) {
            keyspace.memory().publish();
            engine.limit().unclaim(claimedBytes);
            claimedBytes = 0;
        }
    }

    /**
     * Undoes the changes since {@link LockedKeyspace#allowRollBack}, which must be all of the
     * unit's. The log, watchers and subscribers never hear of them.
     */
    public void rollBack() {
        keyspace.rollBack();
        effects.clear();
        if (finalPosition != null) {
            finalPosition.complete(PushMessage.WITHDRAWN);
            finalPosition = null;
        }
    }

    /** Logs and unlocks. Returns the log position that any reply from this unit must wait for. */
    public long end() {
        try {
            if (engine.keyspace().busyScriptGate().isAbandoned()) {
                effects.clear();
            }
            // Appended under the locks: a key's writers must reach the log in the order they ran.
            if (effects.size() > 0) {
                effects.follow(Math.max(keyspace.logPosition(), lastLogged));
                lastLogged = engine.log().append(effects);
                keyspace.stamp(lastLogged);
                effects.clear();
            }
            if (notifier != null) {
                notifier = null;
            }
            if (invalidator != null) {
                invalidator.finish();
                invalidator = null;
            }
            return keyspace.logPosition();
        } finally {
            claimedBytes += claimedToTheEnd;
            claimedToTheEnd = 0;
            settleClaims();
            keyspace.unlock();
            if (finalPosition != null) {
                finalPosition.complete(keyspace.logPosition());
                finalPosition = null;
            }
        }
    }
}
