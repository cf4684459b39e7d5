package dev.olivine.server.commands.hashes;

import static dev.olivine.storage.value.Entry.NO_DEADLINE;

import dev.olivine.server.dispatch.api.Call;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Element;
import dev.olivine.storage.Key;
import dev.olivine.storage.value.HashValue;

import java.util.ArrayList;
import java.util.List;

/**
 * One change to the fields that a command's remaining arguments name. Whatever could refuse it is
 * checked by {@link #prepare}, so a command that runs out of memory has changed nothing. Then it is
 * applied field by field, and logged once by {@link #finish}.
 */
final class FieldChange {
    /** More than a reply needs for a field, apart from its value. */
    private static final int REPLY_BYTES = 32;

    /** A short field moves to a new block for its first deadline. A longer one has room for it. */
    private static final int MOVED_BYTES = 300;

    private enum FieldAction {
        SET_DEADLINE("hexpire"),
        PERSIST("hpersist"),
        EXPIRE_NOW("hexpired"),
        REMOVE("hdel");

        private final String event;

        FieldAction(String event) {
            this.event = event;
        }
    }

    private final Call call;
    private final Key key;
    private final HashValue hash;
    private final FieldAction kind;
    private final long deadline;
    private final List<Bytes> changed = new ArrayList<>();

    private FieldChange(Call call, Key key, HashValue hash, FieldAction kind, long deadline) {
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
        FieldAction kind =
                deadline == NO_DEADLINE
                        ? FieldAction.PERSIST
                        : call.hasPassed(deadline)
                                ? FieldAction.EXPIRE_NOW
                                : FieldAction.SET_DEADLINE;
        return new FieldChange(call, key, hash, kind, deadline);
    }

    static FieldChange removal(Call call, Key key, HashValue hash) {
        return new FieldChange(call, key, hash, FieldAction.REMOVE, NO_DEADLINE);
    }

    HashValue hash() {
        return hash;
    }

    boolean removes() {
        return kind == FieldAction.EXPIRE_NOW || kind == FieldAction.REMOVE;
    }

    /** Makes sure of the memory for the reply, and for any values that must be copied. */
    void prepare(boolean repliesWithValues) {
        int first = call.position();
        long replyBytes = (long) REPLY_BYTES * (call.remaining() + 1);
        boolean grows = false;
        while (call.hasNext()) {
            Bytes field = call.nextBytes();
            Element value = repliesWithValues ? hash.value(field) : null;
            replyBytes += value == null ? 0 : value.maxLength();
            if (!removes()) {
                call.memory().spend(hash.deadlineCost(field));
            }
            grows |=
                    kind == FieldAction.SET_DEADLINE
                            && !call.memory().hasReserve()
                            && hash.contains(field);
        }
        call.seek(first);
        if (grows) {
            throw call.memory().outOfMemory();
        } else if (kind == FieldAction.SET_DEADLINE) {
            hash.requireRoom(0, (long) MOVED_BYTES * call.remaining());
        }
        call.reply().reserve(replyBytes);
        call.memory().requireReplyFits();
        call.events().name(kind.event);
    }

    /**
     * Changes a field that is there. Returns false if it is to be persisted but has no deadline.
     */
    boolean apply(Bytes field) {
        if (kind == FieldAction.PERSIST && hash.deadline(field) == NO_DEADLINE) {
            return false;
        }
        switch (kind) {
            case SET_DEADLINE, PERSIST -> hash.setDeadline(field, deadline);
            case EXPIRE_NOW -> hash.expire(field);
            case REMOVE -> hash.remove(field);
        }
        changed.add(field);
        return true;
    }

    void finish() {
        if (changed.isEmpty()) {
            return;
        }
        FieldEffectLog log = new FieldEffectLog(call, key);
        switch (kind) {
            case SET_DEADLINE -> log.expireAt(deadline, changed);
            case PERSIST -> log.persist(changed);
            case EXPIRE_NOW, REMOVE -> log.remove(changed);
        }
    }
}
