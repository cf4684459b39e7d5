package dev.olivine.persistence.log;

import dev.olivine.protocol.Request;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.value.Entry;

import org.jspecify.annotations.Nullable;

import java.util.Arrays;

/**
 * The commands that repeat what a unit did, at whatever time they are replayed.
 *
 * <p>Their bytes are not copied until the unit ends, so they must not change before that. A
 * request's bytes are safe. A stored value's are not, because the same unit may edit it in place.
 *
 * <p>The objects are used again for unit after unit, so that noting an effect allocates nothing.
 */
public final class Effects {
    /** One command in one database. Just one of its request, words and entry is not null. */
    public static final class Effect {
        private int database;

        /** The array of a request that is logged exactly as it came. */
        byte @Nullable [] request;

        int requestStart;
        int requestSize;

        /**
         * A command that is logged in place of a request whose result depends on time or chance.
         */
        Bytes @Nullable [] words;

        /** The entry that a SET stores as it is now. The log tells it where its value went. */
        @Nullable Entry entry;

        Bytes key = Bytes.EMPTY;
        Bytes value = Bytes.EMPTY;
        long deadline;

        public int database() {
            return database;
        }

        private void clear() {
            request = null;
            words = null;
            if (entry != null) {
                entry = null;
                key = Bytes.EMPTY;
                value = Bytes.EMPTY;
            }
        }
    }

    /** Each connection has its own effects, so few are kept after a large unit. */
    private static final int KEPT_CAPACITY = 64;

    private Effect[] effects = {};
    private int size;
    private long follows;
    private @Nullable FollowedPosition followed;
    private boolean steersReplicas;

    /** Returns the message that holds one command for replicas' links, such as PING. */
    public static Effects steeringReplicas(Request command) {
        Effects effects = new Effects();
        effects.steersReplicas = true;
        effects.add(0, command);
        return effects;
    }

    /** Returns whether these are no client's, so that WAIT need not cover them. */
    public boolean steersReplicas() {
        return steersReplicas;
    }

    /** Says that these effects come from a primary's stream. Its reader moves the position on. */
    public void setFollowed(FollowedPosition position) {
        followed = position;
    }

    public @Nullable FollowedPosition followed() {
        return followed;
    }

    /** Makes these effects come after a position in the log. */
    public void follow(long position) {
        follows = position;
    }

    public long follows() {
        return follows;
    }

    public void add(int database, Request request) {
        Effect effect = next(database);
        effect.request = request.data();
        effect.requestStart = request.start();
        effect.requestSize = request.size();
    }

    /** Adds a command. The array is not copied either. */
    public void add(int database, Bytes... words) {
        next(database).words = words;
    }

    public void addSet(int database, Bytes key, Bytes value, Entry entry) {
        Effect effect = next(database);
        effect.entry = entry;
        effect.key = key;
        effect.value = value;
        effect.deadline = entry.deadline();
    }

    public int size() {
        return size;
    }

    /** Returns an effect, which is good until {@link #clear}. */
    public Effect get(int index) {
        return effects[index];
    }

    public void clear() {
        for (int i = 0; i < size; i++) {
            effects[i].clear();
        }
        size = 0;
        if (effects.length > KEPT_CAPACITY) {
            effects = Arrays.copyOf(effects, KEPT_CAPACITY);
        }
    }

    private Effect next(int database) {
        if (size == effects.length) {
            effects = Arrays.copyOf(effects, Math.max(2 * size, 1));
        }
        if (effects[size] == null) {
            effects[size] = new Effect();
        }
        Effect effect = effects[size++];
        effect.database = database;
        return effect;
    }
}
