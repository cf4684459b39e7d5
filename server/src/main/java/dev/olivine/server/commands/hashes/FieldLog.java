package dev.olivine.server.commands.hashes;

import dev.olivine.protocol.Integers;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;

import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;

/**
 * Logs what was done to fields, in forms that depend on no clock and that Valkey and Redis replay.
 *
 * <p>By the time of a replay, a field's deadline of the moment has often passed. Redis then drops
 * the field if HPERSIST or HINCRBY names it, so neither may be logged for a field in that state.
 */
record FieldLog(Call call, Key key) {
    private static final Bytes HSET = Bytes.of("HSET");
    private static final Bytes HSETEX = Bytes.of("HSETEX");
    private static final Bytes HDEL = Bytes.of("HDEL");
    private static final Bytes HPERSIST = Bytes.of("HPERSIST");
    private static final Bytes HPEXPIREAT = Bytes.of("HPEXPIREAT");
    private static final Bytes KEEPTTL = Bytes.of("KEEPTTL");
    private static final Bytes FIELDS = Bytes.of("FIELDS");

    /** The latest deadline that Redis accepts, which is in the year 4199. */
    private static final long LATEST_IN_REDIS = (1L << 46) - 1;

    /** Takes fields and values in turns. */
    void set(List<Bytes> pairs) {
        log(pairs, HSET, key);
    }

    /** An HSET would need an HPEXPIREAT, and so a copy of the key, for each field. */
    void setKeepingDeadlines(List<Bytes> pairs) {
        log(pairs, HSETEX, key, KEEPTTL, FIELDS, number(pairs.size() / 2));
    }

    void expireAt(long deadline, Collection<Bytes> fields) {
        if (deadline > LATEST_IN_REDIS) {
            // Redis skips the command below, and would go by the deadline that it replaces.
            expireAt(LATEST_IN_REDIS, fields);
        }
        log(fields, HPEXPIREAT, key, number(deadline), FIELDS, number(fields.size()));
    }

    void persist(Collection<Bytes> fields) {
        expireAt(LATEST_IN_REDIS, fields);
        log(fields, HPERSIST, key, FIELDS, number(fields.size()));
    }

    void remove(Collection<Bytes> fields) {
        log(fields, HDEL, key);
    }

    private void log(Collection<Bytes> tail, Bytes... head) {
        call.logAs(Stream.concat(Stream.of(head), tail.stream()).toArray(Bytes[]::new));
    }

    private static Bytes number(long value) {
        return Bytes.of(Integers.toBytes(value));
    }
}
