package dev.olivine.server.commands.keys;

import static dev.olivine.server.dispatch.api.AclCategory.KEYSPACE;
import static dev.olivine.server.dispatch.api.Command.control;
import static dev.olivine.server.dispatch.api.Command.read;
import static dev.olivine.server.dispatch.api.CommandTip.NONDETERMINISTIC;
import static dev.olivine.server.dispatch.api.KeyUse.INSPECT;

import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandBuilder;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.CommandTable;
import dev.olivine.server.dispatch.api.HelpCommand;
import dev.olivine.server.dispatch.api.KeySpec;
import dev.olivine.storage.Element;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.keyspace.AccessHistory;
import dev.olivine.storage.value.Entry;

import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** OBJECT, which describes how a key is stored. It does not count as an access for eviction. */
public final class ObjectCommands {
    private static final int MAX_EMBEDDED_BYTES = 44;
    private static final String POLICY_SWITCH_NOTE =
            " Please note that when switching between policies at runtime LRU and LFU data will"
                    + " take some time to adjust.";

    private ObjectCommands() {}

    public static CommandFamily family(CommandTable table) {
        return new CommandFamily(
                "generic",
                control("object").summary("Tells how a key is kept.").container(),
                subcommand("encoding")
                        .summary("Returns the name of a value's form.")
                        .differs(
                                "Gives the name of Valkey's nearest form. A string's follows from"
                                    + " its bytes, and a collection that has grown never changes"
                                    + " back.")
                        .runs(ifPresent((call, entry) -> call.reply().bulk(encoding(entry)))),
                subcommand("refcount")
                        .summary("Returns 1, since no value is shared.")
                        .runs(ifPresent((call, _) -> call.reply().integer(1))),
                subcommand("idletime")
                        .summary("Returns the seconds since a key was used.")
                        .runs(ifPresent((call, entry) -> replyAccessStat(call, entry, false))),
                subcommand("freq")
                        .summary(
                                "Returns the logarithmic count of a key's uses, under an LFU"
                                        + " policy.")
                        .runs(ifPresent((call, entry) -> replyAccessStat(call, entry, true))),
                HelpCommand.of(table, "object", KEYSPACE));
    }

    private static CommandBuilder subcommand(String name) {
        return read("object|" + name + " key")
                .arity(3)
                .keys(new KeySpec.Range(INSPECT, 2, 1, 1))
                .in(KEYSPACE)
                .tips(NONDETERMINISTIC);
    }

    private static Consumer<Call> ifPresent(BiConsumer<Call, Entry> body) {
        return call -> {
            Entry entry = call.db().inspect(call.nextKey());
            if (entry == null) {
                call.reply().nil();
            } else {
                body.accept(call, entry);
            }
        };
    }

    /** Returns a Unix second in the 24 bits that Valkey and Redis keep of a key's last use. */
    public static long lruClock(long seconds) {
        return seconds & 0xFF_FFFF;
    }

    /** Returns the name of Valkey's nearest form for a value. */
    public static String encoding(Entry entry) {
        if (entry.type() == ValueType.STREAM) {
            return "stream";
        } else if (entry.type() == ValueType.MODULE) {
            return "raw";
        } else if (!entry.isString()) {
            return entry.collection().encoding();
        } else if (entry.length() > MAX_EMBEDDED_BYTES) {
            return "raw";
        }
        return Element.of(entry.value()).isInteger() ? "int" : "embstr";
    }

    private static void replyAccessStat(Call call, Entry entry, boolean frequency) {
        AccessHistory history = call.db().accessHistory();
        if (frequency != history.tracksFrequency()) {
            throw CommandException.error(
                    (frequency
                                    ? "An LFU maxmemory policy is not selected, access frequency"
                                            + " not tracked."
                                    : "An LFU maxmemory policy is selected, idle time not tracked.")
                            + POLICY_SWITCH_NOTE);
        }
        call.reply().integer(frequency ? history.frequency(entry) : history.idleSeconds(entry));
    }
}
