package dev.olivine.server.commands.hashes;

import static dev.olivine.server.commands.hashes.FieldExpiryCommands.FIELDS;
import static dev.olivine.server.commands.hashes.HashCommands.hash;
import static dev.olivine.server.dispatch.api.Command.write;
import static dev.olivine.server.dispatch.api.KeyUse.INSERT;
import static dev.olivine.server.dispatch.api.KeyUse.READ_AND_DELETE;
import static dev.olivine.server.dispatch.api.KeyUse.READ_AND_RETIME;
import static dev.olivine.storage.value.Entry.NO_DEADLINE;

import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Element;
import dev.olivine.storage.Key;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.value.HashValue;
import dev.olivine.storage.value.Member;

import java.util.ArrayList;
import java.util.List;

/** HGETEX, HGETDEL and HSETEX, which access fields and change their lifetime in one step. */
public final class FieldAccessCommands {
    private static final String DEADLINE =
            "EX seconds | PX milliseconds | EXAT unix-seconds | PXAT unix-milliseconds";

    /** Estimated heap overhead for each argument that is held until it is logged. */
    private static final int WORD_BYTES = 48;

    private FieldAccessCommands() {}

    public static CommandFamily family() {
        return new CommandFamily(
                "hash",
                hash(write("hgetex key [" + DEADLINE + " | PERSIST]" + FIELDS))
                        .minArity(5)
                        .key(READ_AND_RETIME)
                        .fast()
                        .checksOwnGrowth()
                        .summary("Returns the values of fields, and changes when they expire.")
                        .runs(FieldAccessCommands::getAndExpire),
                hash(write("hgetdel key" + FIELDS))
                        .minArity(5)
                        .key(READ_AND_DELETE)
                        .fast()
                        .neverGrows()
                        .summary("Returns the values of fields, and removes them.")
                        .runs(FieldAccessCommands::getAndRemove),
                hash(write(
                                "hsetex key [NX | XX] [FNX | FXX] ["
                                        + DEADLINE
                                        + " | KEEPTTL] <FIELDS numfields <field value>...>"))
                        .minArity(6)
                        .key(INSERT)
                        .grows()
                        .fast()
                        .notifies("hset")
                        .summary("Sets all of some fields or none, and when they expire.")
                        .fromPeer(request -> RedisArgumentOrder.inUsualOrder(request, 2))
                        .runs(FieldAccessCommands::set));
    }

    private static void getAndExpire(Call call) {
        Key key = call.nextKey();
        FieldOptions options = FieldOptions.ofGet(call);
        HashValue hash = call.db().reading().hash(key);
        long deadline = options.deadline(call);
        if (deadline == NO_DEADLINE && !options.has("PERSIST")) {
            HashCommands.replyValues(call, hash);
        } else {
            replyAndApply(call, FieldChange.toDeadline(call, key, hash, deadline));
        }
    }

    private static void getAndRemove(Call call) {
        Key key = call.nextKey();
        FieldsClause.consumeHeader(call, 1);
        replyAndApply(call, FieldChange.removal(call, key, call.db().changing().hash(key)));
    }

    private static void replyAndApply(Call call, FieldChange change) {
        change.prepare(true);
        call.reply().array(call.remaining());
        while (call.hasNext()) {
            Bytes field = call.nextBytes();
            Element value = change.hash().value(field);
            call.reply().elementOrNil(value);
            if (value != null) {
                change.apply(field);
            }
        }
        change.finish();
    }

    private static void set(Call call) {
        Key key = call.nextKey();
        FieldOptions options = FieldOptions.ofSet(call);
        HashValue hash = call.db().changing().hash(key);
        if (options.has(hash.isEmpty() ? "XX" : "NX")) {
            call.reply().flag(false);
            return;
        }
        long deadline = options.deadline(call);
        call.requireRoom(hash, call.remaining() / 2);
        call.memory().spend((long) WORD_BYTES * call.remaining());
        List<Bytes> pairs = new ArrayList<>(call.remaining());
        List<Bytes> fields = new ArrayList<>(call.remaining() / 2);
        while (call.hasNext()) {
            fields.add(call.nextBytes());
            pairs.add(fields.getLast());
            pairs.add(call.nextBytes());
        }
        boolean allowed = allow(options, hash, fields);
        if (allowed && deadline != NO_DEADLINE) {
            setWithDeadline(call, key, hash, pairs, fields, deadline);
        } else if (allowed && options.has("KEEPTTL")) {
            for (int i = 0; i < pairs.size(); i += 2) {
                Member old = hash.get(pairs.get(i));
                hash.put(
                        pairs.get(i), pairs.get(i + 1), old == null ? NO_DEADLINE : old.deadline());
            }
            new FieldEffectLog(call, key).setKeepingDeadlines(pairs);
        } else if (allowed) {
            putAll(hash, pairs, NO_DEADLINE);
            new FieldEffectLog(call, key).set(pairs);
        }
        call.reply().flag(allowed);
    }

    private static boolean allow(FieldOptions options, HashValue hash, List<Bytes> fields) {
        if (options.has("FNX")) {
            return fields.stream().noneMatch(hash::contains);
        }
        return !options.has("FXX") || fields.stream().allMatch(hash::contains);
    }

    private static void setWithDeadline(
            Call call,
            Key key,
            HashValue hash,
            List<Bytes> pairs,
            List<Bytes> fields,
            long deadline) {
        // The log repeats the key and the field names, because it gets two commands.
        call.memory().requireForLog(key.length() + fields.stream().mapToLong(Bytes::length).sum());
        boolean passed = call.hasPassed(deadline);
        // Fields whose deadline has already passed are still stored first, so that subscribers get
        // each keyspace event that Valkey sends.
        putAll(hash, pairs, passed ? NO_DEADLINE : deadline);
        call.events().announce(ValueType.HASH, "hexpire", key);
        FieldEffectLog log = new FieldEffectLog(call, key);
        log.set(pairs);
        if (passed) {
            call.events().name("hexpired");
            fields.forEach(hash::expire);
            log.remove(fields);
        } else {
            log.expireAt(deadline, fields);
        }
    }

    private static void putAll(HashValue hash, List<Bytes> pairs, long deadline) {
        for (int i = 0; i < pairs.size(); i += 2) {
            hash.put(pairs.get(i), pairs.get(i + 1), deadline);
        }
    }
}
