package dev.olivine.server.engine;

import dev.olivine.persistence.log.EffectLog;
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

import org.jspecify.annotations.Nullable;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/**
 * The one way to change the keyspace: {@link #begin} locks some shards, the caller changes keys and
 * notes the effects, and {@link #end} logs those and unlocks.
 *
 * <p>A unit is what nobody sees half of: a command, a transaction, a script, or a sample of the
 * expiry pruner. Its effects are appended under its locks, so the log's order is the order of
 * execution. Each shard is then stamped with the log position, and every later unit on that shard,
 * a read too, holds its reply until the log has that position. So no client sees what a crash could
 * take back.
 *
 * <p>One thread uses the object again for unit after unit, so that a request allocates none.
 */
public final class UnitOfWork implements ExpiryMode.Listener {
    public static final Bytes DEL = Bytes.of("DEL");

    private static final Bytes HDEL = Bytes.of("HDEL");

    private final Engine engine;

    // These are the engine's. Every unit asks them, so they are one read nearer.
    private final EffectLog log;
    private final ReplicationRole role;
    private final ClientPause pause;
    private final ClientEvents events;

    private final long client;
    private final Effects effects = new Effects();
    private final LockedKeyspace keyspace;
    private final ValueOffloading offloading;
    private @Nullable CompletableFuture<Long> finalPosition;

    /**
     * What replicas get after the effects, and the log does not keep. It is made at its first use.
     */
    private @Nullable Effects messages;

    private boolean hasWritten;
    private long lockedShards;
    private long lastLogged;
    private boolean paused;
    private long claimedBytes;
    private long claimedToTheEnd;
    private @Nullable KeyspaceNotifier notifier;
    private @Nullable Invalidator invalidator;

    public UnitOfWork(Engine engine) {
        this(engine, engine.values(), 0);
    }

    /**
     * Takes the source of values that are on disk, and the id of its client, or 0 if it has none.
     */
    public UnitOfWork(Engine engine, ValueSupplier values, long client) {
        this.client = client;
        this.engine = engine;
        this.log = engine.log();
        this.role = engine.role();
        this.pause = engine.pause();
        this.events = engine.events();
        this.keyspace = new LockedKeyspace(engine.keyspace(), this, values);
        this.offloading =
                engine.keyspace().valuesOnDisk()
                        ? new ValueOffloader(engine, this)
                        : ValueOffloading.NONE;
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

    /** Returns what collects this unit's keyspace events, or null if none is wanted. */
    public @Nullable KeyspaceNotifier notifier() {
        return notifier;
    }

    /**
     * Notes a string that was stored, and logs the plain SET that does the same at any later time.
     */
    public void logSet(int database, Key key, Bytes value) {
        if (wantsEffects()) {
            effects.addSet(database, key, value, keyspace.database(database).stored(key));
        }
        offloading.noteSet(database, key);
    }

    /**
     * Notes a string that was stored from a request's argument. Returns true if that took an effect
     * of its own, so that the request must not be logged as well.
     */
    public boolean logArgument(int database, Key key, Bytes value) {
        return offloading.logArgument(database, key, value);
    }

    @Override
    public void expired(int database, Key key) {
        lost(database, key);
    }

    /** Logs the deletion of a key that has expired or was evicted. */
    void lost(int database, Key key) {
        effects.add(database, DEL, key);
        events.keyLost(database, key);
    }

    @Override
    public void fieldsExpired(int database, Key key, List<Bytes> fields) {
        effects.add(
                database,
                Stream.concat(Stream.of(HDEL, key), fields.stream()).toArray(Bytes[]::new));
    }

    /** Returns whether CLIENT PAUSE was on when the unit began. If so, it must not write. */
    public boolean isPaused() {
        return paused;
    }

    /** Logs a request unchanged, as its own effect. */
    public void logAsItCame(int database, Request request) {
        if (wantsEffects()) {
            effects.add(database, request);
        }
    }

    /** Passes a command that changes no data on to replicas, if there are any. */
    public void passOn(Bytes... words) {
        if (messages == null) {
            messages = new Effects();
        }
        messages.add(0, words);
    }

    /** Returns false if {@link #passOn} would be in vain. */
    public boolean wantsMessages() {
        return log.wantsMessages();
    }

    /** Returns whether any unit so far has given the log or replicas anything. */
    public boolean hasWritten() {
        return hasWritten;
    }

    /** Returns false if there is no log, nor anything else that reads effects. */
    public boolean wantsEffects() {
        return log.wantsEffects();
    }

    /**
     * Says that the rest of the unit serves blocked clients, so that NOLOOP does not hide its
     * changes from this one.
     */
    public void endClientAttribution() {
        if (invalidator != null) {
            invalidator.endClientAttribution();
        }
    }

    ValueOffloading offloading() {
        return offloading;
    }

    /** Locks shards. Returns why this unit may not write, or null if it may. */
    public @Nullable String begin(long shardSet) {
        keyspace.lock(shardSet);
        lockedShards = shardSet;
        // Asked under the locks: a unit that waited for them while a failed log was reloaded must
        // see that failure.
        ReplicationRole.RoleState state = roleState();
        String refusal =
                state == ReplicationRole.RoleState.LOADING
                        ? ReplicationRole.LOADING_ERROR
                        : log.refusal();
        paused = pause.isOn();
        // During a start, the rest of the log may yet renew a key, and no deletion is logged.
        boolean keepsDueKeys = paused || role.isStarting();
        keyspace.useExpiry(
                refusal != null || (keepsDueKeys && state.expiry == ExpiryMode.REMOVE)
                        ? ExpiryMode.HIDE
                        : state.expiry);
        followTracking();
        KeyspaceNotifier wanted = events.newNotifier(this);
        if (wanted != null) {
            notifier = wanted;
            keyspace.observe(notifier);
        }
        return refusal;
    }

    /** Has the rest of the unit's changes invalidate caches, if any client is tracked by now. */
    public void followTracking() {
        Invalidator wanted = invalidator == null ? events.newInvalidator(client) : null;
        if (wanted != null) {
            invalidator = wanted;
            keyspace.observe(invalidator);
        }
    }

    /**
     * Returns a future of the position that {@link #end} will return. Whoever waits for it must
     * hold no shard.
     */
    public CompletableFuture<Long> finalPosition() {
        if (finalPosition == null) {
            finalPosition = new CompletableFuture<>();
        }
        return finalPosition;
    }

    public ReplicationRole.RoleState roleState() {
        return role.state();
    }

    /**
     * Returns the log position of this client's latest write, or the highest possible one while
     * this unit has effects to log.
     */
    public long lastWritePosition() {
        return effects.size() > 0 ? Long.MAX_VALUE : lastLogged;
    }

    /**
     * Takes the position at which a writer logged this client's blocked command, for WAITAOF to
     * wait for.
     */
    public void noteLogged(long position) {
        lastLogged = Math.max(lastLogged, position);
        hasWritten = true;
    }

    public long maxStringBytes() {
        return engine.limit().maxStringBytes();
    }

    /**
     * Returns whether the data, with this unit's changes so far, is more than the heap may hold.
     */
    public boolean isOverCeiling() {
        return engine.limit().isOverCeiling(keyspace.memory().usedBytes());
    }

    /** See {@link DataLimit#describeShortage}. */
    public String describeShortage() {
        return engine.limit().describeShortage();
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
            if (effects.size() > 0 && engine.keyspace().busyScriptGate().isAbandoned()) {
                effects.clear();
            }
            // Appended under the locks: a key's writers must reach the log in the order they ran.
            if (effects.size() > 0) {
                effects.follow(Math.max(keyspace.logPosition(), lastLogged));
                lastLogged = log.append(effects);
                keyspace.stamp(lastLogged);
                hasWritten = true;
                effects.clear();
            }
            if (notifier != null) {
                notifier = null;
            }
            if (invalidator != null) {
                invalidator.finish();
                invalidator = null;
            }
            return messages == null ? keyspace.logPosition() : appendMessages(messages);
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

    /** Nobody else would settle their position soon, so this unit's reply waits for it. */
    private long appendMessages(Effects pending) {
        long position = pending.size() == 0 ? 0 : log.appendMessages(pending);
        hasWritten |= pending.size() > 0;
        pending.clear();
        return Math.max(position, keyspace.logPosition());
    }
}
