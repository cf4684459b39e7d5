package dev.olivine.server.engine;

import dev.olivine.persistence.log.Effects;
import dev.olivine.protocol.Request;
import dev.olivine.server.feed.Draft;
import dev.olivine.server.notifications.Notifier;
import dev.olivine.server.pubsub.Mail;
import dev.olivine.server.tracking.Invalidator;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Entry;
import dev.olivine.storage.Expiry;
import dev.olivine.storage.Key;
import dev.olivine.storage.Unit;
import dev.olivine.storage.ValueSupplier;

import org.jspecify.annotations.Nullable;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/**
 * A unit of work joined to the log: {@link #begin}, change the keyspace and note the effects,
 * {@link #end}. One thread reuses it for unit after unit.
 */
public final class Work implements Expiry.Listener {
    public static final Bytes DEL = Bytes.of("DEL");

    private static final Bytes HDEL = Bytes.of("HDEL");

    private final Engine engine;
    private final long client;
    private final Effects effects = new Effects();
    private final Unit unit;
    private @Nullable CompletableFuture<Long> finalPosition;
    private long lastLogged;
    private boolean frozen;
    private long claimedBytes;
    private long claimedToTheEnd;
    private @Nullable Draft draft;
    private @Nullable Notifier notifier;
    private @Nullable Invalidator invalidator;
    private @Nullable FreshValues freshValues;

    public Work(Engine engine) {
        this(engine, engine.values(), 0);
    }

    /** Takes what supplies the values that its units need from disk, and its client's id or 0. */
    public Work(Engine engine, ValueSupplier values, long client) {
        this.client = client;
        this.engine = engine;
        this.unit = new Unit(engine.keyspace(), this, values);
    }

    public Unit unit() {
        return unit;
    }

    public Effects effects() {
        return effects;
    }

    /** What collects this unit's keyspace events, or null if none is wanted. */
    public @Nullable Notifier notifier() {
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
        engine.losses().lose(database, key);
    }

    @Override
    public void fieldsExpired(int database, Key key, List<Bytes> fields) {
        effects.add(
                database,
                Stream.concat(Stream.of(HDEL, key), fields.stream()).toArray(Bytes[]::new));
    }

    /** Whether a pause was on when the unit began. If so, it must not write. */
    public boolean isFrozen() {
        return frozen;
    }

    /** Makes a request its own effect. */
    public void logAsItCame(int database, Request request) {
        if (engine.log().wantsEffects()) {
            effects.add(database, request);
        }
    }

    /** Says that the rest of the unit is done for other clients. */
    public void disown() {
        if (invalidator != null) {
            invalidator.disown();
        }
    }

    FreshValues freshValues() {
        if (freshValues == null) {
            freshValues = new FreshValues();
        }
        return freshValues;
    }

    /** Locks shards. Returns why this unit may not write, or null if it may. */
    public @Nullable String begin(long shardSet) {
        unit.lock(shardSet);
        // Asked under the locks: a unit that waited for them through a rewind must see its cause.
        Role.Standing standing = standing();
        String refusal =
                standing == Role.Standing.LOADING ? Role.LOADING_ERROR : engine.log().refusal();
        frozen = engine.pause().isOn();
        unit.useExpiry(
                refusal != null || (frozen && standing.expiry == Expiry.REMOVE)
                        ? Expiry.HIDE
                        : standing.expiry);
        followTracking();
        Draft wanted = engine.feed().draft();
        if (wanted != null) {
            draft = wanted;
            unit.observe(wanted);
        }
        if (engine.channels().hasSubscribers()
                && !engine.eventClasses().get().letters().isEmpty()) {
            notifier =
                    new Notifier(
                            engine.eventClasses().get(),
                            engine.channels(),
                            engine.keyspace().isPartitioned(),
                            this::finalPosition);
            unit.observe(notifier);
        }
        return refusal;
    }

    /** Has the rest of the unit's changes invalidate caches, if any client is tracked by now. */
    public void followTracking() {
        if (engine.tracking().isInUse() && invalidator == null) {
            invalidator = new Invalidator(engine.tracking(), client);
            unit.observe(invalidator);
        }
    }

    /** What {@link #end} will return. Whoever waits for it must hold no shard. */
    public CompletableFuture<Long> finalPosition() {
        if (finalPosition == null) {
            finalPosition = new CompletableFuture<>();
        }
        return finalPosition;
    }

    public Role.Standing standing() {
        return engine.role().standing();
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
            unit.publishSize();
            engine.limit().unclaim(claimedBytes);
            claimedBytes = 0;
        }
    }

    /**
     * Undoes the changes since {@link Unit#allowRollBack}, which must be all of the unit's. The
     * log, watchers and subscribers never hear of them.
     */
    public void rollBack() {
        unit.rollBack();
        effects.clear();
        draft = null;
        if (finalPosition != null) {
            finalPosition.complete(Mail.WITHDRAWN);
            finalPosition = null;
        }
    }

    /** Logs and unlocks. Returns the log position that any reply from this unit must wait for. */
    public long end() {
        try {
            if (engine.keyspace().monopoly().isAbandoned()) {
                effects.clear();
                draft = null;
            }
            // Appended under the locks: a key's writers must reach the log in the order they ran.
            if (effects.size() > 0) {
                effects.follow(Math.max(unit.logPosition(), lastLogged));
                lastLogged = engine.log().append(effects);
                unit.stamp(lastLogged);
                effects.clear();
            }
            if (draft != null) {
                engine.feed().publish(draft, unit.logPosition());
                draft = null;
            }
            if (notifier != null) {
                notifier = null;
            }
            if (invalidator != null) {
                invalidator.finish();
                invalidator = null;
            }
            return unit.logPosition();
        } finally {
            claimedBytes += claimedToTheEnd;
            claimedToTheEnd = 0;
            settleClaims();
            unit.unlock();
            if (finalPosition != null) {
                finalPosition.complete(unit.logPosition());
                finalPosition = null;
            }
        }
    }
}
