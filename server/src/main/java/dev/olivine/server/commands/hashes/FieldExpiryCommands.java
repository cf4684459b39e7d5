package dev.olivine.server.commands.hashes;

import static dev.olivine.server.commands.hashes.HashCommands.hash;
import static dev.olivine.server.dispatch.api.Command.read;
import static dev.olivine.server.dispatch.api.Command.write;
import static dev.olivine.server.dispatch.api.KeyUse.READ;
import static dev.olivine.server.dispatch.api.KeyUse.UPDATE;

import dev.olivine.server.commands.keys.ExpireConditions;
import dev.olivine.server.commands.keys.ExpiryOption;
import dev.olivine.server.dispatch.api.Arguments;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.value.Entry;
import dev.olivine.storage.value.HashValue;

/** HEXPIRE, HTTL, HPERSIST and their variants, which reply with a number for each field. */
public final class FieldExpiryCommands {
    static final String FIELDS = " <FIELDS numfields field...>";

    private static final int NO_FIELD = -2;
    private static final int NO_TTL = -1;
    private static final int REFUSED = 0;
    private static final int CHANGED = 1;
    private static final int REMOVED = 2;

    /** Gives the reply for a field that is there. */
    private interface Answer {
        long of(Bytes field, long deadline);
    }

    private FieldExpiryCommands() {}

    public static CommandFamily family() {
        return new CommandFamily(
                "hash",
                setter("hexpire key seconds", ExpiryOption.EX, "after some seconds"),
                setter("hpexpire key milliseconds", ExpiryOption.PX, "after some milliseconds"),
                setter("hexpireat key unix-seconds", ExpiryOption.EXAT, "at a second"),
                setter("hpexpireat key unix-milliseconds", ExpiryOption.PXAT, "at a millisecond"),
                getter("httl", ExpiryOption.EX, "the seconds that fields have left"),
                getter("hpttl", ExpiryOption.PX, "the milliseconds that fields have left"),
                getter("hexpiretime", ExpiryOption.EXAT, "the second at which each field expires"),
                getter(
                        "hpexpiretime",
                        ExpiryOption.PXAT,
                        "the millisecond at which each field expires"),
                hash(write("hpersist key" + FIELDS))
                        .minArity(5)
                        .key(UPDATE)
                        .fast()
                        .neverGrows()
                        .summary("Keeps fields from expiring.")
                        .runs(FieldExpiryCommands::persist));
    }

    private static Command setter(String usage, ExpiryOption expiry, String when) {
        return hash(write(usage + " [NX | XX | GT | LT]" + FIELDS))
                .minArity(6)
                .key(UPDATE)
                .fast()
                .checksOwnGrowth()
                .summary("Makes fields expire " + when + ".")
                .fromPeer(request -> RedisArgumentOrder.inUsualOrder(request, 1))
                .runs(call -> expire(call, expiry));
    }

    private static Command getter(String name, ExpiryOption expiry, String what) {
        return hash(read(name + " key" + FIELDS))
                .minArity(5)
                .key(READ)
                .fast()
                .summary("Returns " + what + ".")
                .runs(call -> report(call, expiry));
    }

    private static void expire(Call call, ExpiryOption expiry) {
        Key key = call.nextKey();
        Bytes amount = call.nextBytes();
        ExpireConditions conditions = ExpireConditions.parse(call, FieldsClause.find(call));
        FieldsClause.consumeHeader(call, 1);
        long deadline = expiry.resolveNotNegative(call, Arguments.parseLong(amount));
        FieldChange change =
                FieldChange.toDeadline(call, key, call.db().changing().hash(key), deadline);
        int done = change.removes() ? REMOVED : CHANGED;
        change.prepare(false);
        replyForEach(
                call,
                change.hash(),
                (field, former) ->
                        conditions.allow(former, deadline) && change.apply(field) ? done : REFUSED);
        change.finish();
    }

    private static void persist(Call call) {
        Key key = call.nextKey();
        FieldsClause.consumeHeader(call, 1);
        FieldChange change =
                FieldChange.toDeadline(
                        call, key, call.db().changing().hash(key), Entry.NO_DEADLINE);
        change.prepare(false);
        replyForEach(call, change.hash(), (field, _) -> change.apply(field) ? CHANGED : NO_TTL);
        change.finish();
    }

    private static void report(Call call, ExpiryOption expiry) {
        Key key = call.nextKey();
        if (!FieldsClause.tryConsumeHeader(call, 1)) {
            throw CommandException.syntax();
        }
        HashValue hash = call.db().reading().hash(key);
        replyForEach(
                call,
                hash,
                (_, deadline) ->
                        deadline == Entry.NO_DEADLINE
                                ? NO_TTL
                                : expiry.fromDeadline(call, deadline));
    }

    private static void replyForEach(Call call, HashValue hash, Answer answer) {
        call.reply().array(call.remaining());
        while (call.hasNext()) {
            Bytes field = call.nextBytes();
            long deadline = hash.deadline(field);
            call.reply()
                    .integer(
                            deadline == HashValue.NO_FIELD ? NO_FIELD : answer.of(field, deadline));
        }
    }
}
