package dev.olivine.server.commands.streams;

import static dev.olivine.server.dispatch.api.Command.read;
import static dev.olivine.server.dispatch.api.Command.write;

import dev.olivine.server.dispatch.api.AclCategory;
import dev.olivine.server.dispatch.api.BlockingRequest;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.KeySpec;
import dev.olivine.server.dispatch.api.KeyUse;

import java.util.function.Supplier;

/** The commands that read what is new in several streams, and may wait for it. */
public final class StreamReadCommands {
    private static final String STREAMS = "STREAMS key... entry-id...";

    private StreamReadCommands() {}

    public static CommandFamily family() {
        return new CommandFamily(
                StreamCommandSupport.GROUP,
                reader(read("xread [COUNT count] [BLOCK milliseconds] " + STREAMS), 1)
                        .minArity(4)
                        .summary(
                                "Returns the entries after an ID in each stream, or waits for one.")
                        .runs(StreamReadCommands::readAlone),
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
                        .runs(StreamReadCommands::readInGroup));
    }

    private static Command.Builder reader(Command.Builder command, int earliestKeyword) {
        return command.keys(
                        new KeySpec.FirstHalf(
                                KeyUse.READ, "STREAMS", earliestKeyword, ReadOptions::firstKey))
                .in(AclCategory.STREAM)
                .blocking();
    }

    private static void readAlone(Call call) {
        ReadOptions options = ReadOptions.parse(call, false);
        PlainRead read = new PlainRead(call, options);
        if (!read.attempt(call)) {
            waitOrGiveUp(call, options, read::blockingRequest);
        }
    }

    private static void readInGroup(Call call) {
        ReadOptions options = ReadOptions.parse(call, true);
        GroupRead read = new GroupRead(options);
        if (!read.attempt(call, call.db().reading())) {
            waitOrGiveUp(call, options, read::blockingRequest);
        }
    }

    /** Comes after an attempt that found nothing, so the wish's own finds nothing too. */
    private static void waitOrGiveUp(
            Call call, ReadOptions options, Supplier<BlockingRequest> wish) {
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
