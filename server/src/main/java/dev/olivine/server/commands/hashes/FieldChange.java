package dev.olivine.server.commands.hashes;

import static dev.olivine.storage.value.Entry.NO_DEADLINE;

import dev.olivine.server.dispatch.api.Call;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.value.HashValue;
import dev.olivine.storage.value.Member;

import org.jspecify.annotations.Nullable;

import java.util.LinkedHashMap;
import java.util.Map;

/**
 * One change to several fields of a hash, which is planned first and applied afterwards.
 *
 * <p>The command plans the change while it writes the reply, so one that runs out of memory has
 * changed nothing. It reads fields through {@link #get}, so a field that is named twice still shows
 * the effect of its first mention.
 */
final class FieldChange {
    /** Estimated heap overhead for each field in the plan. */
    private static final int PLANNED_BYTES = 192;

    private enum Kind {
        SET_DEADLINE("hexpire"),
        PERSIST("hpersist"),
        EXPIRE_NOW("hexpired"),
        REMOVE("hdel");

        private final String event;

        Kind(String event) {
            this.event = event;
        }
    }

    private final Call call;
    private final Key key;
    private final HashValue hash;
    private final Kind kind;
    private final long deadline;
    private final Map<Bytes, Member> planned = new LinkedHashMap<>();

    private FieldChange(Call call, Key key, HashValue hash, Kind kind, long deadline) {
        this.call = call;
        this.key = key;
        this.hash = hash;
        this.kind = kind;
        this.deadline = deadline;
    }

    /**
     * Starts a change that sets or clears fields' deadlines, or removes them if the time has
     * passed.
     */
    static FieldChange toDeadline(Call call, Key key, HashValue hash, long deadline) {
        Kind kind =
                deadline == NO_DEADLINE
                        ? Kind.PERSIST
                        : call.hasPassed(deadline) ? Kind.EXPIRE_NOW : Kind.SET_DEADLINE;
        return new FieldChange(call, key, hash, kind, deadline);
    }

    static FieldChange removal(Call call, Key key, HashValue hash) {
        return new FieldChange(call, key, hash, Kind.REMOVE, NO_DEADLINE);
    }

    boolean removes() {
        return kind == Kind.EXPIRE_NOW || kind == Kind.REMOVE;
    }

    /** Returns a field as it would be after the changes planned so far. */
    @Nullable Member get(Bytes name) {
        Member field = planned.get(name);
        if (field == null) {
            return hash.get(name);
        }
        return removes() ? null : new Member(name, field.value(), deadline);
    }

    /** Adds a field to the plan. Returns false if it is to be persisted but has no deadline. */
    boolean add(Member field) {
        if (kind == Kind.PERSIST && !field.expires()) {
            return false;
        }
        if (planned.putIfAbsent(field.name(), field) == null) {
            // A field's deadline is stored in the same array as its value, so changing it copies
            // the value.
            call.memory().spend(PLANNED_BYTES + (removes() ? 0L : field.value().length()));
        }
        return true;
    }

    void apply() {
        call.memory().requireReplyFits();
        if (planned.isEmpty()) {
            return;
        } else if (kind == Kind.SET_DEADLINE) {
            call.memory().requireReserve();
        }
        call.events().name(kind.event);
        for (Member field : planned.values()) {
            switch (kind) {
                case SET_DEADLINE, PERSIST -> hash.put(field.name(), field.value(), deadline);
                case EXPIRE_NOW -> hash.expire(field.name());
                case REMOVE -> hash.remove(field.name());
            }
        }
        FieldEffectLog log = new FieldEffectLog(call, key);
        switch (kind) {
            case SET_DEADLINE -> log.expireAt(deadline, planned.keySet());
            case PERSIST -> log.persist(planned.keySet());
            case EXPIRE_NOW, REMOVE -> log.remove(planned.keySet());
        }
    }
}
