package dev.olivine.server.commands.strings;

import static dev.olivine.server.dispatch.api.AclCategory.STRING;
import static dev.olivine.server.dispatch.api.Command.read;
import static dev.olivine.server.dispatch.api.Command.write;
import static dev.olivine.server.dispatch.api.CommandTip.TO_EACH_KEY;
import static dev.olivine.server.dispatch.api.KeyUse.DELETE;
import static dev.olivine.server.dispatch.api.KeyUse.DELETE_OR_COMPARE;
import static dev.olivine.server.dispatch.api.KeyUse.INSPECT;
import static dev.olivine.server.dispatch.api.KeyUse.READ;
import static dev.olivine.server.dispatch.api.KeyUse.READ_AND_DELETE;
import static dev.olivine.server.dispatch.api.KeyUse.READ_AND_UPDATE;
import static dev.olivine.storage.value.Entry.NO_DEADLINE;

import dev.olivine.server.commands.keys.ExpiryOption;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.value.Entry;

/** The commands that read whole strings, some of which then delete or expire them. */
public final class StringReadCommands {
    private static final Bytes PERSIST = Bytes.of("PERSIST");

    private StringReadCommands() {}

    public static CommandFamily family() {
        return new CommandFamily(
                "string",
                read("get key")
                        .arity(2)
                        .key(READ)
                        .withValue()
                        .fast()
                        .in(STRING)
                        .summary("Returns a string.")
                        .runs(call -> call.reply().valueOrNil(call.db().read(call.nextKey()))),
                read("mget key...")
                        .minArity(2)
                        .allKeys(READ)
                        .withValue()
                        .fast()
                        .in(STRING)
                        .tips(TO_EACH_KEY)
                        .summary("Returns several strings as of one moment.")
                        .runs(StringReadCommands::getMany),
                read("strlen key")
                        .arity(2)
                        .key(INSPECT)
                        .fast()
                        .in(STRING)
                        .summary("Returns the length of a string.")
                        .runs(StringReadCommands::length),
                read("digest key")
                        .arity(2)
                        .key(READ)
                        .withValue()
                        .fast()
                        .in(STRING)
                        .summary("Returns the XXH3 hash of a string.")
                        .differs("From Redis 8.")
                        .runs(StringReadCommands::digest),
                write("getex key [" + StringWriteCommands.EXPIRY_USAGE + " | PERSIST]")
                        .minArity(2)
                        .key(READ_AND_UPDATE)
                        .withValue()
                        .fast()
                        .in(STRING)
                        .checksOwnGrowth()
                        .summary("Returns a string and changes its expiry.")
                        .runs(StringReadCommands::getAndExpire),
                write("getdel key")
                        .arity(2)
                        .key(READ_AND_DELETE)
                        .withValue()
                        .fast()
                        .in(STRING)
                        .neverGrows()
                        .summary("Returns a string and deletes its key.")
                        .runs(StringReadCommands::getAndDelete),
                write("delifeq key value")
                        .arity(3)
                        .key(DELETE)
                        .withValue()
                        .fast()
                        .in(STRING)
                        .neverGrows()
                        .summary("Deletes a key if it holds this string.")
                        .runs(
                                call ->
                                        deleteIf(
                                                call,
                                                call.nextKey(),
                                                SetCondition.IFEQ,
                                                call.nextBytes())),
                write("delex key [" + StringWriteCommands.COMPARISON_USAGE + "]")
                        .minArity(2)
                        .key(DELETE_OR_COMPARE)
                        .withValueIf(request -> request.count() > 2)
                        .keyUse(request -> request.count() > 2 ? READ_AND_DELETE : DELETE)
                        .fast()
                        .in(STRING)
                        .neverGrows()
                        .summary("Deletes a key, if any condition holds.")
                        .differs("From Redis 8.")
                        .runs(StringReadCommands::deleteWithOptions));
    }

    private static void getMany(Call call) {
        call.reply().array(call.remaining());
        while (call.hasNext()) {
            call.reply().stringOrNil(call.db().read(call.nextKey()));
        }
    }

    private static void length(Call call) {
        call.reply().integer(Entry.lengthOrZero(call.db().read(call.nextKey())));
    }

    private static void digest(Call call) {
        Entry entry = call.db().read(call.nextKey());
        if (entry == null) {
            call.reply().nil();
        } else {
            call.reply().bulk(SetCondition.digest(entry));
        }
    }

    private static void getAndExpire(Call call) {
        Key key = call.nextKey();
        SetOptions options = SetOptions.parse(call, SetOptions.Variant.GETEX);
        Entry entry = call.db().read(key);
        call.replyBeforeChange(entry);
        if (entry != null && options.deadline() != NO_DEADLINE) {
            ExpiryOption.apply(call, key, options.deadline());
        } else if (entry != null && options.persists() && entry.expires()) {
            call.setDeadline(key, NO_DEADLINE);
            call.effects().logAs(PERSIST, key);
        }
    }

    private static void getAndDelete(Call call) {
        Key key = call.nextKey();
        call.replyBeforeChange(call.db().read(key));
        call.effects().deleteAndLog(key);
    }

    private static void deleteWithOptions(Call call) {
        Key key = call.nextKey();
        if (call.hasNext() && call.remaining() != 2) {
            throw CommandException.wrongArity("delex");
        } else if (!call.hasNext() || call.db().find(key) == null) {
            deleteIf(call, key, SetCondition.XX, Bytes.EMPTY);
        } else {
            deleteIf(call, key, nextComparison(call), call.nextBytes());
        }
    }

    private static SetCondition nextComparison(Call call) {
        for (SetCondition condition : SetCondition.values()) {
            if (condition.compares() && call.accept(condition.name())) {
                return condition;
            }
        }
        throw CommandException.error("Invalid condition. Use IFEQ, IFNE, IFDEQ, or IFDNE");
    }

    private static void deleteIf(Call call, Key key, SetCondition condition, Bytes operand) {
        boolean holds = condition.holds(call.db().find(key), operand);
        if (holds) {
            call.effects().deleteAndLog(key);
        }
        call.reply().flag(holds);
    }
}
