package dev.olivine.server.sortedsets;

import static dev.olivine.server.command.Command.write;
import static dev.olivine.server.command.KeyUse.READ_AND_DELETE;

import dev.olivine.server.collections.Counts;
import dev.olivine.server.collections.MultiPop;
import dev.olivine.server.collections.Timeout;
import dev.olivine.server.command.Call;
import dev.olivine.server.command.Command;
import dev.olivine.server.command.Family;
import dev.olivine.server.command.KeySpec;
import dev.olivine.server.command.Wish;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.Type;

import java.util.List;
import java.util.function.Predicate;

/** The forms of {@link ScorePops} that wait for a member. */
public final class BlockingScorePops {
    private BlockingScorePops() {}

    public static Family family() {
        return new Family(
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
                        .summary("As ZMPOP, but waits for a member.")
                        .runs(BlockingScorePops::popMany));
    }

    private static Command.Builder blocking(String usage) {
        return ScoreCommands.sorted(write(usage)).blocking();
    }

    private static Command.Builder popper(String name) {
        return blocking(name + " key... timeout")
                .minArity(3)
                .allKeysButLast(READ_AND_DELETE)
                .fast();
    }

    private static void pop(Call call, boolean lowest) {
        List<Key> keys = Counts.nextKeys(call, call.remaining() - 1L);
        tryOrBlock(call, keys, Timeout.next(call), now -> ScorePops.popOne(now, keys, lowest));
    }

    private static void popMany(Call call) {
        Bytes timeout = call.nextBytes();
        MultiPop pop = MultiPop.parse(call, "MIN", "MAX");
        tryOrBlock(
                call,
                pop.keys(),
                Timeout.millis(call, timeout),
                now -> ScorePops.popMany(now, pop));
    }

    private static void tryOrBlock(
            Call call, List<Key> keys, long timeoutMillis, Predicate<Call> attempt) {
        if (!call.tryOrBlock(
                new Wish(keys, entry -> entry.type() == Type.SORTED_SET, attempt, timeoutMillis))) {
            call.reply().nilArray();
        }
    }
}
