package dev.olivine.server.commands.sortedsets;

import static dev.olivine.server.dispatch.api.Command.write;
import static dev.olivine.server.dispatch.api.KeyUse.READ_AND_DELETE;

import dev.olivine.server.commands.collections.BlockingTimeout;
import dev.olivine.server.commands.collections.CountArguments;
import dev.olivine.server.commands.collections.MultiPopArguments;
import dev.olivine.server.dispatch.api.BlockingRequest;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandBuilder;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.KeySpec;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.ValueType;

import java.util.List;
import java.util.function.Predicate;

/** The forms of {@link ZsetPopCommands} that wait for a member. */
public final class BlockingZsetCommands {
    private BlockingZsetCommands() {}

    public static CommandFamily family() {
        return new CommandFamily(
                "sorted-set",
                popper("bzpopmin")
                        .summary(
                                "Pops the lowest member of the first sorted set, or waits for one.")
                        .runs(call -> pop(call, true)),
                popper("bzpopmax")
                        .summary(
                                "Pops the highest member of the first sorted set, or waits for"
                                        + " one.")
                        .runs(call -> pop(call, false)),
                blocking("bzmpop timeout numkeys key... <MIN | MAX> [COUNT count]")
                        .minArity(5)
                        .keys(new KeySpec.Counted(READ_AND_DELETE, 3, 1))
                        .neverGrows()
                        .summary("As ZMPOP, but waits for a member.")
                        .runs(BlockingZsetCommands::popMany));
    }

    private static CommandBuilder blocking(String usage) {
        return ZsetMemberCommands.sorted(write(usage)).blocking();
    }

    private static CommandBuilder popper(String name) {
        return blocking(name + " key... timeout")
                .minArity(3)
                .allKeysButLast(READ_AND_DELETE)
                .fast()
                .neverGrows();
    }

    private static void pop(Call call, boolean lowest) {
        List<Key> keys = CountArguments.nextKeys(call, call.remaining() - 1L);
        tryOrBlock(
                call,
                keys,
                BlockingTimeout.next(call),
                attempt -> ZsetPopCommands.popOne(attempt, keys, lowest));
    }

    private static void popMany(Call call) {
        Bytes timeout = call.nextBytes();
        MultiPopArguments pop = MultiPopArguments.parse(call, "MIN", "MAX");
        tryOrBlock(
                call,
                pop.keys(),
                BlockingTimeout.millis(call, timeout),
                attempt -> ZsetPopCommands.popMany(attempt, pop));
    }

    private static void tryOrBlock(
            Call call, List<Key> keys, long timeoutMillis, Predicate<Call> attempt) {
        if (!call.tryOrBlock(
                new BlockingRequest(
                        keys,
                        entry -> entry.type() == ValueType.SORTED_SET,
                        attempt,
                        timeoutMillis))) {
            call.reply().nilArray();
        }
    }
}
