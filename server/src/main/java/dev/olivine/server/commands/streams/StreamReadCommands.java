package dev.olivine.server.commands.streams;

import static dev.olivine.server.dispatch.api.Command.read;
import static dev.olivine.server.dispatch.api.Command.write;

import dev.olivine.server.dispatch.api.AclCategory;
import dev.olivine.server.dispatch.api.BlockingRequest;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandBuilder;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.KeySpec;
import dev.olivine.server.dispatch.api.KeyUse;

import java.util.function.Supplier;

/** XREAD and XREADGROUP, which read from several streams and may block. */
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
                        .runs(StreamReadCommands::readWithoutGroup),
                reader(
                                write(
                                        "xreadgroup GROUP group consumer [COUNT count] [BLOCK"
                                                + " milliseconds] [CLAIM min-idle-time] [NOACK] "
                                                + STREAMS),
                                4)
                        .minArity(7)
                        .summary(
                                "Gives a consumer new entries or its pending ones, or waits for a"
                                        + " new one.")
                        .runs(StreamReadCommands::readInGroup));
    }

    private static CommandBuilder reader(CommandBuilder command, int earliestKeyword) {
        return command.keys(
                        new KeySpec.FirstHalf(
                                KeyUse.READ, "STREAMS", earliestKeyword, ReadOptions::firstKey))
                .in(AclCategory.STREAM)
                .blocking();
    }

    private static void readWithoutGroup(Call call) {
        ReadOptions options = ReadOptions.parse(call, false);
        StreamRead read = new StreamRead(call, options);
        if (!read.attempt(call)) {
            waitOrGiveUp(call, options, read::blockingRequest);
        }
    }

    private static void readInGroup(Call call) {
        ReadOptions options = ReadOptions.parse(call, true);
        ConsumerGroupRead read = new ConsumerGroupRead(options);
        if (!read.attempt(call, call.db().reading())) {
            waitOrGiveUp(call, options, () -> read.blockingRequest(call));
        }
    }

    /**
     * Blocks the client, or replies nil if it may not block. The caller has just found nothing to
     * read under the same locks, so the first attempt in {@code tryOrBlock} finds nothing either.
     */
    private static void waitOrGiveUp(
            Call call, ReadOptions options, Supplier<BlockingRequest> blockingRequest) {
        if (options.timeoutMillis() == ReadOptions.NO_WAIT) {
            call.reply().nilArray();
            return;
        }
        try {
            if (!call.tryOrBlock(blockingRequest.get())) {
                call.reply().nilArray();
            }
        } catch (CommandException outOfMemory) {
            // Reply instead of rethrowing: a command must not throw after a change, and the
            // consumer's seen time may have changed.
            call.reply().error(outOfMemory.reply());
        }
    }
}
