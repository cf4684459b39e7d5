package dev.olivine.server.commands.lists;

import static dev.olivine.server.dispatch.api.Command.write;
import static dev.olivine.server.dispatch.api.KeyUse.INSERT;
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

/** The forms of {@link ListPopCommands} that wait for an element. */
public final class BlockingListCommands {
    private BlockingListCommands() {}

    public static CommandFamily family() {
        return new CommandFamily(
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
                        .neverGrows()
                        .summary("As LMPOP, but waits for an element.")
                        .runs(BlockingListCommands::popMany),
                mover("blmove source destination <LEFT | RIGHT> <LEFT | RIGHT> timeout")
                        .arity(6)
                        .summary("As LMOVE, but waits for an element.")
                        .runs(
                                call ->
                                        move(
                                                call,
                                                call.nextKey(),
                                                call.nextKey(),
                                                ListPopCommands.nextIsHead(call),
                                                ListPopCommands.nextIsHead(call))),
                mover("brpoplpush source destination timeout")
                        .arity(4)
                        .summary("As RPOPLPUSH, but waits for an element.")
                        .runs(call -> move(call, call.nextKey(), call.nextKey(), false, true)));
    }

    private static CommandBuilder blocking(String usage) {
        return ListCommands.list(write(usage)).blocking();
    }

    private static CommandBuilder popper(String name) {
        return blocking(name + " key... timeout")
                .minArity(3)
                .allKeysButLast(READ_AND_DELETE)
                .neverGrows();
    }

    private static CommandBuilder mover(String usage) {
        return blocking(usage).key(READ_AND_DELETE).key(INSERT).grows();
    }

    private static void pop(Call call, boolean fromHead) {
        List<Key> keys = CountArguments.nextKeys(call, call.remaining() - 1L);
        if (!tryOrBlock(
                call,
                keys,
                BlockingTimeout.next(call),
                attempt -> ListPopCommands.popOne(attempt, keys, fromHead))) {
            call.reply().nilArray();
        }
    }

    private static void popMany(Call call) {
        Bytes timeout = call.nextBytes();
        MultiPopArguments pop = MultiPopArguments.parse(call, "LEFT", "RIGHT");
        if (!tryOrBlock(
                call,
                pop.keys(),
                BlockingTimeout.millis(call, timeout),
                attempt -> ListPopCommands.popMany(attempt, pop))) {
            call.reply().nilArray();
        }
    }

    private static void move(Call call, Key from, Key to, boolean fromHead, boolean toHead) {
        if (!tryOrBlock(
                call,
                List.of(from),
                BlockingTimeout.next(call),
                attempt -> ListPopCommands.move(attempt, from, to, fromHead, toHead))) {
            call.reply().nil();
        }
    }

    private static boolean tryOrBlock(
            Call call, List<Key> keys, long timeoutMillis, Predicate<Call> attempt) {
        return call.tryOrBlock(
                new BlockingRequest(
                        keys, entry -> entry.type() == ValueType.LIST, attempt, timeoutMillis));
    }
}
