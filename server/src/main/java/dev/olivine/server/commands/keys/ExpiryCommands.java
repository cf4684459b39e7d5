package dev.olivine.server.commands.keys;

import static dev.olivine.server.dispatch.api.AclCategory.KEYSPACE;
import static dev.olivine.server.dispatch.api.Command.read;
import static dev.olivine.server.dispatch.api.Command.write;
import static dev.olivine.server.dispatch.api.CommandTip.NONDETERMINISTIC;
import static dev.olivine.server.dispatch.api.KeyUse.READ;
import static dev.olivine.server.dispatch.api.KeyUse.UPDATE;

import dev.olivine.server.dispatch.api.Arguments;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.CommandBuilder;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.value.Entry;

/** EXPIRE, TTL, PERSIST and their variants. */
public final class ExpiryCommands {
    private static final int NO_KEY = -2;
    private static final int NO_TTL = -1;

    private ExpiryCommands() {}

    public static CommandFamily family() {
        return new CommandFamily(
                "generic",
                setter(
                        "expire key seconds",
                        ExpiryOption.EX,
                        "Makes a key expire after some seconds."),
                setter(
                        "pexpire key milliseconds",
                        ExpiryOption.PX,
                        "Makes a key expire after some milliseconds."),
                setter(
                        "expireat key unix-seconds",
                        ExpiryOption.EXAT,
                        "Makes a key expire at a second."),
                setter(
                        "pexpireat key unix-milliseconds",
                        ExpiryOption.PXAT,
                        "Makes a key expire at a millisecond."),
                getter("ttl key")
                        .tips(NONDETERMINISTIC)
                        .summary("Returns the seconds that a key has left.")
                        .runs(call -> report(call, ExpiryOption.EX)),
                getter("pttl key")
                        .tips(NONDETERMINISTIC)
                        .summary("Returns the milliseconds that a key has left.")
                        .runs(call -> report(call, ExpiryOption.PX)),
                getter("expiretime key")
                        .summary("Returns the second at which a key expires.")
                        .runs(call -> report(call, ExpiryOption.EXAT)),
                getter("pexpiretime key")
                        .summary("Returns the millisecond at which a key expires.")
                        .runs(call -> report(call, ExpiryOption.PXAT)),
                write("persist key")
                        .arity(2)
                        .key(UPDATE)
                        .fast()
                        .in(KEYSPACE)
                        .neverGrows()
                        .summary("Keeps a key from expiring.")
                        .runs(ExpiryCommands::persist));
    }

    private static Command setter(String usage, ExpiryOption expiry, String summary) {
        return write(usage + " [NX | XX | GT | LT]")
                .minArity(3)
                .key(UPDATE)
                .fast()
                .in(KEYSPACE)
                .checksOwnGrowth()
                .summary(summary)
                .runs(call -> expire(call, expiry));
    }

    private static CommandBuilder getter(String usage) {
        return read(usage).arity(2).key(READ).fast().in(KEYSPACE);
    }

    private static void expire(Call call, ExpiryOption expiry) {
        Key key = call.nextKey();
        Bytes amount = call.nextBytes();
        ExpireConditions conditions = ExpireConditions.parse(call, call.request().count());
        long deadline = expiry.resolve(call, Arguments.parseLong(amount));
        Entry entry = call.db().find(key);
        boolean applies = entry != null && conditions.allow(entry.deadline(), deadline);
        if (applies) {
            ExpiryOption.apply(call, key, deadline);
        }
        call.reply().flag(applies);
    }

    private static void report(Call call, ExpiryOption expiry) {
        Entry entry = call.db().inspect(call.nextKey());
        if (entry == null) {
            call.reply().integer(NO_KEY);
        } else {
            call.reply()
                    .integer(
                            entry.expires() ? expiry.fromDeadline(call, entry.deadline()) : NO_TTL);
        }
    }

    private static void persist(Call call) {
        Key key = call.nextKey();
        Entry entry = call.db().find(key);
        call.reply()
                .flag(entry != null && entry.expires() && call.setDeadline(key, Entry.NO_DEADLINE));
    }
}
