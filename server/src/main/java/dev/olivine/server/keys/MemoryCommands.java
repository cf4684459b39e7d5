package dev.olivine.server.keys;

import static dev.olivine.server.command.Command.control;
import static dev.olivine.server.command.Command.read;
import static dev.olivine.server.command.KeyUse.INSPECT;

import dev.olivine.server.command.Call;
import dev.olivine.server.command.CommandException;
import dev.olivine.server.command.CommandTable;
import dev.olivine.server.command.Family;
import dev.olivine.server.command.Help;
import dev.olivine.server.command.KeySpec;
import dev.olivine.storage.Entry;
import dev.olivine.storage.Key;

/** MEMORY, which tells what a key costs. Asking is no use of the key. */
public final class MemoryCommands {
    private MemoryCommands() {}

    public static Family family(CommandTable table) {
        return new Family(
                "server",
                control("memory").summary("Tells how memory is used.").container(),
                read("memory|usage key [SAMPLES count]")
                        .minArity(3)
                        .keys(new KeySpec.Range(INSPECT, 2, 1, 1))
                        .summary("Returns the bytes of heap that a key and its value take.")
                        .differs("Every element is counted, whatever SAMPLES says.")
                        .runs(MemoryCommands::usage),
                Help.of(table, "memory"));
    }

    private static void usage(Call call) {
        Key key = call.nextKey();
        while (call.hasNext()) {
            if (!call.accept("SAMPLES") || call.nextLong() < 0) {
                throw CommandException.syntax();
            }
        }
        // In Valkey, asking about an absent key is no miss.
        boolean exists = call.unit().describe(call.db().index(), key) != null;
        Entry entry = exists ? call.db().inspect(key) : null;
        if (entry == null) {
            call.reply().nil();
        } else {
            call.reply().integer(entry.footprintBytes());
        }
    }
}
