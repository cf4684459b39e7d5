package dev.olivine.server.commands.strings;

import static dev.olivine.server.dispatch.api.AclCategory.STRING;
import static dev.olivine.server.dispatch.api.Command.write;
import static dev.olivine.server.dispatch.api.CommandTip.ALL_SUCCEED;
import static dev.olivine.server.dispatch.api.CommandTip.TO_EACH_KEY;
import static dev.olivine.server.dispatch.api.KeyUse.CREATE;
import static dev.olivine.server.dispatch.api.KeyUse.OVERWRITE;
import static dev.olivine.server.dispatch.api.KeyUse.OVERWRITE_OR_SWAP;
import static dev.olivine.server.dispatch.api.KeyUse.READ_AND_UPDATE;
import static dev.olivine.storage.value.Entry.NO_DEADLINE;

import dev.olivine.protocol.Request;
import dev.olivine.server.commands.keys.ExpiryOption;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandBuilder;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.KeySpec;
import dev.olivine.server.dispatch.api.KeyUse;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.value.Entry;

import org.jspecify.annotations.Nullable;

import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** SET, MSET and the other commands that store whole strings. */
public final class StringWriteCommands {
    static final String EXPIRY_USAGE =
            "EX seconds | PX milliseconds | EXAT unix-seconds | PXAT unix-milliseconds";
    static final String COMPARISON_USAGE = "IFEQ value | IFNE value | IFDEQ digest | IFDNE digest";

    private static final List<String> OPTIONS_THAT_READ =
            List.of("GET", "IFEQ", "IFNE", "IFDEQ", "IFDNE");

    private StringWriteCommands() {}

    public static CommandFamily family() {
        return new CommandFamily(
                "string",
                store(
                                "set key value [NX | XX | "
                                        + COMPARISON_USAGE
                                        + "] [GET] ["
                                        + EXPIRY_USAGE
                                        + " | KEEPTTL]")
                        .minArity(3)
                        .key(OVERWRITE_OR_SWAP)
                        .keyUse(StringWriteCommands::keyUse)
                        .withValueIf(StringWriteCommands::readsOldValue)
                        .summary("Stores a string, if any condition holds.")
                        .differs("Adds IFNE, IFDEQ and IFDNE from Redis 8.")
                        .runs(StringWriteCommands::set),
                store("setnx key value")
                        .arity(3)
                        .key(CREATE)
                        .fast()
                        .summary("Stores a string if the key is absent.")
                        .runs(call -> call.reply().flag(putAllIfAbsent(call, "setnx"))),
                store("setex key seconds value")
                        .arity(4)
                        .key(OVERWRITE)
                        .summary("Stores a string for some seconds.")
                        .runs(call -> setExpiring(call, ExpiryOption.EX)),
                store("psetex key milliseconds value")
                        .arity(4)
                        .key(OVERWRITE)
                        .summary("Stores a string for some milliseconds.")
                        .runs(call -> setExpiring(call, ExpiryOption.PX)),
                store("getset key value")
                        .arity(3)
                        .key(READ_AND_UPDATE)
                        .withValue()
                        .fast()
                        .summary("Stores a string and returns the one before.")
                        .runs(StringWriteCommands::getSet),
                store("mset <key value>...")
                        .minArity(3)
                        .keyValuePairs(OVERWRITE)
                        .tips(TO_EACH_KEY, ALL_SUCCEED)
                        .summary("Stores several strings at once.")
                        .runs(StringWriteCommands::setMany),
                store("msetnx <key value>...")
                        .minArity(3)
                        .keyValuePairs(CREATE)
                        .summary("Stores several strings if all their keys are absent.")
                        .runs(call -> call.reply().flag(putAllIfAbsent(call, "msetnx"))),
                store("msetex numkeys <key value>... [NX | XX] [" + EXPIRY_USAGE + " | KEEPTTL]")
                        .minArity(4)
                        .keys(new KeySpec.Counted(OVERWRITE, 2, 2))
                        .tips(TO_EACH_KEY, ALL_SUCCEED)
                        .summary(
                                "Stores several strings with one expiry, if any condition holds of"
                                        + " all.")
                        .runs(StringWriteCommands::setManyWithOptions));
    }

    private static CommandBuilder store(String usage) {
        return write(usage).notifies("set").grows().in(STRING);
    }

    private static KeyUse keyUse(Request request) {
        boolean get = IntStream.range(3, request.count()).anyMatch(i -> request.is(i, "GET"));
        return get ? READ_AND_UPDATE : OVERWRITE;
    }

    private static boolean readsOldValue(Request request) {
        for (int i = 3; i < request.count(); i++) {
            for (String option : OPTIONS_THAT_READ) {
                if (request.is(i, option)) {
                    return true;
                }
            }
        }
        return false;
    }

    private static void set(Call call) {
        Key key = call.nextKey();
        Bytes value = call.nextBytes();
        if (call.hasNext()) {
            setWithOptions(call, key, value);
        } else {
            call.effects().putArgument(key, value);
            call.reply().ok();
        }
    }

    private static void setWithOptions(Call call, Key key, Bytes value) {
        SetOptions options = SetOptions.parse(call, SetOptions.Variant.SET);
        Entry old =
                options.returnsOld()
                        ? call.db().read(key)
                        : options.dependOnOld() ? call.db().find(key) : null;
        boolean allowed = options.allows(old);
        if (options.returnsOld()) {
            call.replyBeforeChange(old);
        } else if (allowed) {
            call.reply().ok();
        } else {
            call.reply().nil();
        }
        if (allowed) {
            put(call, key, value, options, old);
        }
    }

    private static void setExpiring(Call call, ExpiryOption expiry) {
        Key key = call.nextKey();
        long deadline = expiry.resolvePositive(call, call.nextLong());
        call.effects().putAndLog(key, call.nextBytes(), deadline);
        call.events().announce("expire", call.db(), key);
        call.reply().ok();
    }

    private static void getSet(Call call) {
        Key key = call.nextKey();
        call.replyBeforeChange(call.db().read(key));
        call.effects().putAndLog(key, call.nextBytes(), NO_DEADLINE);
    }

    private static void setMany(Call call) {
        requirePairs(call, "mset");
        putAll(call);
        call.reply().ok();
    }

    private static boolean putAllIfAbsent(Call call, String name) {
        requirePairs(call, name);
        boolean absent = allPairs(call, call.remaining() / 2, entry -> entry == null);
        if (absent) {
            putAll(call);
        }
        return absent;
    }

    private static void setManyWithOptions(Call call) {
        String invalid = "invalid numkeys value or out of range";
        long pairs = call.nextLong(invalid);
        if (pairs <= 0 || pairs > Integer.MAX_VALUE) {
            throw CommandException.error(invalid);
        } else if (pairs > call.remaining() / 2) {
            throw CommandException.syntax();
        }
        int first = call.position();
        call.seek(first + 2 * (int) pairs);
        SetOptions options = SetOptions.parse(call, SetOptions.Variant.MSETEX);
        call.seek(first);
        boolean allowed = allPairs(call, (int) pairs, options::allows);
        for (int i = 0; allowed && i < pairs; i++) {
            Key key = call.nextKey();
            put(call, key, call.nextBytes(), options, call.db().find(key));
        }
        call.reply().flag(allowed);
    }

    private static void put(
            Call call, Key key, Bytes value, SetOptions options, @Nullable Entry old) {
        if (options.deadline() != NO_DEADLINE && call.hasPassed(options.deadline())) {
            ExpiryOption.expireNow(call, key);
        } else {
            call.effects().putAndLog(key, value, options.deadlineAfter(old));
            if (options.deadline() != NO_DEADLINE) {
                call.events().announce("expire", call.db(), key);
            }
        }
    }

    private static void requirePairs(Call call, String name) {
        if (call.remaining() % 2 != 0) {
            throw CommandException.wrongArity(name);
        }
    }

    /** Tests the keys of the next key-value pairs, without consuming the arguments. */
    private static boolean allPairs(Call call, int pairs, Predicate<@Nullable Entry> test) {
        int first = call.position();
        boolean all = true;
        for (int i = 0; all && i < pairs; i++) {
            call.seek(first + 2 * i);
            all = test.test(call.db().find(call.nextKey()));
        }
        call.seek(first);
        return all;
    }

    private static void putAll(Call call) {
        while (call.hasNext()) {
            call.effects().putArgument(call.nextKey(), call.nextBytes());
        }
    }
}
