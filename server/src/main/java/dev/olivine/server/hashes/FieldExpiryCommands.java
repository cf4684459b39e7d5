package dev.olivine.server.hashes;

import static dev.olivine.server.command.Command.read;
import static dev.olivine.server.command.Command.write;
import static dev.olivine.server.command.KeyUse.READ;
import static dev.olivine.server.command.KeyUse.UPDATE;
import static dev.olivine.server.hashes.HashCommands.hash;

import dev.olivine.server.command.Call;
import dev.olivine.server.command.Command;
import dev.olivine.server.command.CommandException;
import dev.olivine.server.command.Family;
import dev.olivine.server.keys.Conditions;
import dev.olivine.server.keys.Deadline;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Entry;
import dev.olivine.storage.HashValue;
import dev.olivine.storage.Key;
import dev.olivine.storage.Member;

import org.jspecify.annotations.Nullable;

import java.util.function.Function;
import java.util.function.ToLongFunction;

/** HEXPIRE, HTTL and their kin, which reply with a number for each field. */
public final class FieldExpiryCommands {
    static final String FIELDS = " <FIELDS numfields field...>";

    private static final int NO_FIELD = -2;
    private static final int NO_TTL = -1;
    private static final int REFUSED = 0;
    private static final int CHANGED = 1;
    private static final int REMOVED = 2;

    private FieldExpiryCommands() {}

    public static Family family() {
        return new Family(
                "hash",
                setter("hexpire key seconds", Deadline.EX, "after some seconds"),
                setter("hpexpire key milliseconds", Deadline.PX, "after some milliseconds"),
                setter("hexpireat key unix-seconds", Deadline.EXAT, "at a second"),
                setter("hpexpireat key unix-milliseconds", Deadline.PXAT, "at a millisecond"),
                getter("httl", Deadline.EX, "the seconds that fields have left"),
                getter("hpttl", Deadline.PX, "the milliseconds that fields have left"),
                getter("hexpiretime", Deadline.EXAT, "the second at which each field expires"),
                getter(
                        "hpexpiretime",
                        Deadline.PXAT,
                        "the millisecond at which each field expires"),
                hash(write("hpersist key" + FIELDS))
                        .minArity(5)
                        .key(UPDATE)
                        .fast()
                        .summary("Keeps fields from expiring.")
                        .runs(FieldExpiryCommands::persist));
    }

    private static Command setter(String usage, Deadline form, String when) {
        return hash(write(usage + " [NX | XX | GT | LT]" + FIELDS))
                .minArity(6)
                .key(UPDATE)
                .fast()
                .summary("Makes fields expire " + when + ".")
                .runs(call -> expire(call, form));
    }

    private static Command getter(String name, Deadline form, String what) {
        return hash(read(name + " key" + FIELDS))
                .minArity(5)
                .key(READ)
                .fast()
                .summary("Returns " + what + ".")
                .runs(call -> report(call, form));
    }

    private static void expire(Call call, Deadline form) {
        Key key = call.nextKey();
        Bytes amount = call.nextBytes();
        Conditions conditions = Conditions.parse(call, FieldList.find(call));
        FieldList.enter(call, 1);
        long deadline = form.resolveNotNegative(call, Call.parseLong(amount));
        FieldChange change =
                FieldChange.toDeadline(call, key, call.db().changing().hash(key), deadline);
        int done = change.removes() ? REMOVED : CHANGED;
        replyForEach(
                call,
                change::get,
                field ->
                        conditions.allow(field.deadline(), deadline) && change.add(field)
                                ? done
                                : REFUSED);
        change.apply();
    }

    private static void persist(Call call) {
        Key key = call.nextKey();
        FieldList.enter(call, 1);
        FieldChange change =
                FieldChange.toDeadline(
                        call, key, call.db().changing().hash(key), Entry.NO_DEADLINE);
        replyForEach(call, change::get, field -> change.add(field) ? CHANGED : NO_TTL);
        change.apply();
    }

    private static void report(Call call, Deadline form) {
        Key key = call.nextKey();
        if (!FieldList.isCounted(call, 1)) {
            throw CommandException.syntax();
        }
        HashValue hash = call.db().reading().hash(key);
        replyForEach(
                call,
                hash::get,
                field -> field.expires() ? form.express(call, field.deadline()) : NO_TTL);
    }

    private static void replyForEach(
            Call call, Function<Bytes, @Nullable Member> lookup, ToLongFunction<Member> answer) {
        call.reply().array(call.remaining());
        while (call.hasNext()) {
            Member field = lookup.apply(call.nextBytes());
            call.reply().integer(field == null ? NO_FIELD : answer.applyAsLong(field));
        }
    }
}
