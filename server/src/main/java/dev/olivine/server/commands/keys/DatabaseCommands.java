package dev.olivine.server.commands.keys;

import static dev.olivine.server.dispatch.api.AclCategory.DANGEROUS;
import static dev.olivine.server.dispatch.api.AclCategory.KEYSPACE;
import static dev.olivine.server.dispatch.api.Command.Scope.EVERY_SHARD;
import static dev.olivine.server.dispatch.api.Command.read;
import static dev.olivine.server.dispatch.api.Command.write;
import static dev.olivine.server.dispatch.api.CommandTip.ALL_SUCCEED;
import static dev.olivine.server.dispatch.api.CommandTip.SUMMED;
import static dev.olivine.server.dispatch.api.CommandTip.TO_ALL_SHARDS;

import dev.olivine.server.dispatch.api.CommandBuilder;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.ExtraAccess;
import dev.olivine.server.dispatch.api.ServerCall;
import dev.olivine.storage.keyspace.Database;

import java.util.List;

/** The commands on whole databases. */
public final class DatabaseCommands {
    private DatabaseCommands() {}

    /** Declares the commands. {@code afterFlushAll} runs after each FLUSHALL. */
    public static CommandFamily family(Runnable afterFlushAll) {
        return new CommandFamily(
                "server",
                read("dbsize")
                        .locks(EVERY_SHARD)
                        .fast()
                        .in(KEYSPACE)
                        .tips(TO_ALL_SHARDS, SUMMED)
                        .summary("Returns the number of keys in the database.")
                        .runsWithServer(call -> call.reply().integer(size(call.databases()))),
                write("swapdb index1 index2")
                        .arity(3)
                        .locks(EVERY_SHARD)
                        .fast()
                        .in(KEYSPACE, DANGEROUS)
                        .reaches(ExtraAccess.databases(1, 2))
                        .neverGrows()
                        .summary("Exchanges the contents of two databases.")
                        .runsWithServer(DatabaseCommands::swap),
                flush("flushdb")
                        .summary("Deletes every key in the database.")
                        .runsWithServer(call -> flush(call, () -> call.db().clear())),
                flush("flushall")
                        .reaches((_, check) -> check.everyDatabase())
                        .summary("Deletes every key in every database.")
                        .differs(
                                "With a `save` schedule, the empty snapshot is written just after"
                                        + " the reply.")
                        .runsWithServer(
                                call -> {
                                    flush(call, call.keyspace().whole()::clear);
                                    afterFlushAll.run();
                                }));
    }

    static long size(List<Database> databases) {
        long size = 0;
        for (Database db : databases) {
            size += db.size();
        }
        return size;
    }

    private static CommandBuilder flush(String name) {
        return write(name + " [ASYNC | SYNC]")
                .minArity(1)
                .locks(EVERY_SHARD)
                .in(KEYSPACE, DANGEROUS)
                .tips(TO_ALL_SHARDS, ALL_SUCCEED)
                .neverGrows();
    }

    /**
     * Treats ASYNC and SYNC alike: the keys vanish at once, and the garbage collector frees them.
     */
    private static void flush(ServerCall call, Runnable clear) {
        var _ = call.accept("ASYNC") || call.accept("SYNC");
        call.expectEnd();
        clear.run();
        call.reply().ok();
    }

    private static void swap(ServerCall call) {
        int first = nextInt(call, "invalid first DB index");
        int second = nextInt(call, "invalid second DB index");
        call.db(call.checkDatabase(first)).swapWith(call.checkDatabase(second));
        call.reply().ok();
    }

    private static int nextInt(ServerCall call, String errorMessage) {
        long value = call.nextLong(errorMessage);
        if (value != (int) value) {
            throw CommandException.error(errorMessage);
        }
        return (int) value;
    }
}
