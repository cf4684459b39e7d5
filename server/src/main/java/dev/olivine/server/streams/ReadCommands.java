package dev.olivine.server.streams;

import static dev.olivine.server.command.Command.read;
import static dev.olivine.server.command.Command.write;

import dev.olivine.server.command.Call;
import dev.olivine.server.command.Category;
import dev.olivine.server.command.Command;
import dev.olivine.server.command.CommandException;
import dev.olivine.server.command.Family;
import dev.olivine.server.command.KeySpec;
import dev.olivine.server.command.KeyUse;
import dev.olivine.server.command.Wish;

import java.util.function.Supplier;

/** The commands that read what is new in several streams, and may wait for it. */
public final class ReadCommands {
    private static final String STREAMS = "STREAMS key... entry-id...";

    private ReadCommands() {}

    public static Family family() {
        return new Family(
                Streams.GROUP,
                reader(read("xread [COUNT count] [BLOCK milliseconds] " + STREAMS), 1)
                        .minArity(4)
                        .summary(
                                "Returns the entries after an ID in each stream, or waits for one.")
                        .runs(ReadCommands::readAlone),
                reader(
                                write(
                                        "xreadgroup GROUP group consumer [COUNT count] [BLOCK"
                                                + " milliseconds] [NOACK] "
                                                + STREAMS),
                                4)
                        .minArity(7)
                        .summary(
                                "Gives a consumer new entries or its pending ones, or waits for a"
                                        + " new one.")
                        .runs(ReadCommands::readInGroup));
    }

    private static Command.Builder reader(Command.Builder command, int earliestKeyword) {
        return command.keys(
                        new KeySpec.FirstHalf(
                                KeyUse.READ, "STREAMS", earliestKeyword, ReadOptions::firstKey))
                .in(Category.STREAM)
                .blocking();
    }

    private static void readAlone(Call call) {
        ReadOptions options = ReadOptions.parse(call, false);
        PlainRead read = new PlainRead(call, options);
        if (!read.attempt(call)) {
            waitOrGiveUp(call, options, read::wish);
        }
    }

    private static void readInGroup(Call call) {
        ReadOptions options = ReadOptions.parse(call, true);
        GroupRead read = new GroupRead(options);
        if (!read.attempt(call, call.db().reading())) {
            waitOrGiveUp(call, options, read::wish);
        }
    }

    /** Comes after an attempt that found nothing, so the wish's own finds nothing too. */
    private static void waitOrGiveUp(Call call, ReadOptions options, Supplier<Wish> wish) {
        if (options.timeoutMillis() == ReadOptions.NO_WAIT) {
            call.reply().nilArray();
            return;
        }
        try {
            if (!call.tryOrBlock(wish.get())) {
                call.reply().nilArray();
            }
        } catch (CommandException noRoom) {
            // It must not be thrown on, since a consumer may have been seen by now.
            call.reply().error(noRoom.reply());
        }
    }
}
