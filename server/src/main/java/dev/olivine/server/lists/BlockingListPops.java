package dev.olivine.server.lists;

import static dev.olivine.server.command.Command.write;
import static dev.olivine.server.command.KeyUse.INSERT;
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

/** The forms of {@link ListPops} that wait for an element. */
public final class BlockingListPops {
    private BlockingListPops() {}

    public static Family family() {
        return new Family(
                "list",
                popper("blpop")
                        .summary("Pops the head of the first list that has one, or waits for one.")
                        .runs(call -> pop(call, true)),
                popper("brpop")
                        .summary("Pops the tail of the first list that has one, or waits for one.")
                        .runs(call -> pop(call, false)),
                blocking("blmpop timeout numkeys key... <LEFT | RIGHT> [COUNT count]")
                        .minArity(5)
                        .keys(new KeySpec.Counted(READ_AND_DELETE, 3, 1))
                        .summary("As LMPOP, but waits for an element.")
                        .runs(BlockingListPops::popMany),
                mover("blmove source destination <LEFT | RIGHT> <LEFT | RIGHT> timeout")
                        .arity(6)
                        .summary("As LMOVE, but waits for an element.")
                        .runs(
                                call ->
                                        move(
                                                call,
                                                call.nextKey(),
                                                call.nextKey(),
                                                ListPops.nextIsHead(call),
                                                ListPops.nextIsHead(call))),
                mover("brpoplpush source destination timeout")
                        .arity(4)
                        .summary("As RPOPLPUSH, but waits for an element.")
                        .runs(call -> move(call, call.nextKey(), call.nextKey(), false, true)));
    }

    private static Command.Builder blocking(String usage) {
        return ListCommands.list(write(usage)).blocking();
    }

    private static Command.Builder popper(String name) {
        return blocking(name + " key... timeout").minArity(3).allKeysButLast(READ_AND_DELETE);
    }

    private static Command.Builder mover(String usage) {
        return blocking(usage).key(READ_AND_DELETE).key(INSERT).grows();
    }

    private static void pop(Call call, boolean fromHead) {
        List<Key> keys = Counts.nextKeys(call, call.remaining() - 1L);
        if (!tryOrBlock(
                call, keys, Timeout.next(call), now -> ListPops.popOne(now, keys, fromHead))) {
            call.reply().nilArray();
        }
    }

    private static void popMany(Call call) {
        Bytes timeout = call.nextBytes();
        MultiPop pop = MultiPop.parse(call, "LEFT", "RIGHT");
        if (!tryOrBlock(
                call,
                pop.keys(),
                Timeout.millis(call, timeout),
                now -> ListPops.popMany(now, pop))) {
            call.reply().nilArray();
        }
    }

    private static void move(Call call, Key from, Key to, boolean fromHead, boolean toHead) {
        if (!tryOrBlock(
                call,
                List.of(from),
                Timeout.next(call),
                now -> ListPops.move(now, from, to, fromHead, toHead))) {
            call.reply().nil();
        }
    }

    private static boolean tryOrBlock(
            Call call, List<Key> keys, long timeoutMillis, Predicate<Call> attempt) {
        return call.tryOrBlock(
                new Wish(keys, entry -> entry.type() == Type.LIST, attempt, timeoutMillis));
    }
}
