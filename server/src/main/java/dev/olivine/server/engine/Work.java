package dev.olivine.server.engine;

import dev.olivine.persistence.log.Effects;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Expiry;
import dev.olivine.storage.Unit;

import org.jspecify.annotations.Nullable;

/**
 * A unit of work joined to the log: {@link #begin}, change the keyspace and note the effects,
 * {@link #end}. One thread reuses it for unit after unit.
 */
public final class Work {
    public static final Bytes DEL = Bytes.of("DEL");

    private final Engine engine;
    private final Effects effects = new Effects();
    private final Unit unit;
    private long claimedBytes;

    public Work(Engine engine) {
        this.engine = engine;
        this.unit = new Unit(engine.keyspace(), (database, key) -> effects.add(database, DEL, key));
    }

    public Unit unit() {
        return unit;
    }

    public Effects effects() {
        return effects;
    }

    /** Locks shards. Returns why this unit may not write, or null if it may. */
    public @Nullable String begin(long shardSet) {
        unit.lock(shardSet);
        // Asked under the locks: a unit that waited for them through a rewind must see its cause.
        String refusal = engine.log().refusal();
        unit.useExpiry(refusal == null ? engine.expiry() : Expiry.HIDE);
        return refusal;
    }

    /** Claims memory until the unit ends. Returns false if the heap cannot spare it. */
    public boolean claim(long bytes) {
        boolean granted = engine.limit().claim(bytes);
        claimedBytes += granted ? bytes : 0;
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

    /** Logs and unlocks. Returns the log position that any reply from this unit must wait for. */
    public long end() {
        try {
            // Appended under the locks: two writers of a key must reach the log in the order they
            // ran.
            if (effects.size() > 0) {
                unit.stamp(engine.log().append(effects));
                effects.clear();
            }
            return unit.logPosition();
        } finally {
            settleClaims();
            unit.unlock();
        }
    }
}
