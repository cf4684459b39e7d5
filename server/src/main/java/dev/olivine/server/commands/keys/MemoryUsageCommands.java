package dev.olivine.server.commands.keys;

import static dev.olivine.server.dispatch.api.Command.control;
import static dev.olivine.server.dispatch.api.Command.read;
import static dev.olivine.server.dispatch.api.KeyUse.INSPECT;

import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.CommandTable;
import dev.olivine.server.dispatch.api.HelpCommand;
import dev.olivine.server.dispatch.api.KeySpec;
import dev.olivine.storage.Key;
import dev.olivine.storage.value.Entry;

/** MEMORY and MEMORY USAGE. Neither counts as an access of the key for eviction. */
public final class MemoryUsageCommands {
    private MemoryUsageCommands() {}

    public static CommandFamily family(CommandTable table) {
        return new CommandFamily(
                "server",
                control("memory").summary("Tells how memory is used.").container(),
                read("memory|usage key [SAMPLES count]")
                        .minArity(3)
                        .keys(new KeySpec.Range(INSPECT, 2, 1, 1))
                        .summary("Returns the bytes of heap that a key and its value take.")
                        .differs("Every element is counted, whatever SAMPLES says.")
                        .runs(MemoryUsageCommands::usage),
                HelpCommand.of(table, "memory"));
    }

    private static void usage(Call call) {
        Key key = call.nextKey();
        while (call.hasNext()) {
            if (!call.accept("SAMPLES") || call.nextLong() < 0) {
                throw CommandException.syntax();
            }
        }
        // Valkey does not count a missing key here in keyspace_misses, and inspect() would.
        Entry entry = call.db().contains(key) ? call.db().inspect(key) : null;
        if (entry == null) {
            call.reply().nil();
        } else {
            call.reply().integer(entry.footprintBytes());
        }
    }
}
