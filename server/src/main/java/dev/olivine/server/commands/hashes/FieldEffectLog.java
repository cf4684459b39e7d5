package dev.olivine.server.commands.hashes;

import static dev.olivine.persistence.rdb.FieldDeadlines.LATEST_IN_REDIS;

import dev.olivine.protocol.Integers;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;

import java.util.Arrays;
import java.util.List;

/**
 * Logs changes to hash fields as commands that do not depend on the clock, and that both Valkey and
 * Redis can replay.
 *
 * <p>By the time a log is replayed, the deadline that a field had when the command ran has often
 * passed. Redis then drops the field as soon as HPERSIST or HINCRBY names it. So HINCRBY is never
 * logged for a field with a deadline, and HPERSIST is preceded by a deadline far in the future.
 */
record FieldEffectLog(Call call, Key key) {
    private static final Bytes HSET = Bytes.of("HSET");
    private static final Bytes HSETEX = Bytes.of("HSETEX");
    private static final Bytes HDEL = Bytes.of("HDEL");
    private static final Bytes HPERSIST = Bytes.of("HPERSIST");
    private static final Bytes HPEXPIREAT = Bytes.of("HPEXPIREAT");
    private static final Bytes KEEPTTL = Bytes.of("KEEPTTL");
    private static final Bytes FIELDS = Bytes.of("FIELDS");

    /** Logs an HSET of alternating fields and values. */
    void set(List<Bytes> pairs) {
        log(pairs, HSET, key);
    }

    /** Logs HSETEX KEEPTTL. With HSET, each field would need an HPEXPIREAT that repeats the key. */
    void setKeepingDeadlines(List<Bytes> pairs) {
        log(pairs, HSETEX, key, KEEPTTL, FIELDS, number(pairs.size() / 2));
    }

    void expireAt(long deadline, List<Bytes> fields) {
        if (!call.effects().areWanted()) {
            return;
        } else if (deadline > LATEST_IN_REDIS) {
            // Redis rejects the later deadline below, and would keep the field's old one. Give it
            // the latest that it accepts.
            expireAt(LATEST_IN_REDIS, fields);
        }
        log(fields, HPEXPIREAT, key, number(deadline), FIELDS, number(fields.size()));
    }

    void persist(List<Bytes> fields) {
        expireAt(LATEST_IN_REDIS, fields);
        log(fields, HPERSIST, key, FIELDS, number(fields.size()));
    }

    void remove(List<Bytes> fields) {
        log(fields, HDEL, key);
    }

    private void log(List<Bytes> tail, Bytes... head) {
        Bytes[] words = Arrays.copyOf(head, head.length + tail.size());
        for (int i = 0; i < tail.size(); i++) {
            words[head.length + i] = tail.get(i);
        }
        call.effects().logAs(words);
    }

    private static Bytes number(long value) {
        return Bytes.of(Integers.toBytes(value));
    }
}
