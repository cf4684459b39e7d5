package dev.olivine.server.commands.lists;

import static dev.olivine.server.dispatch.api.Command.write;
import static dev.olivine.server.dispatch.api.KeyUse.INSERT;
import static dev.olivine.server.dispatch.api.KeyUse.READ_AND_DELETE;

import dev.olivine.protocol.Integers;
import dev.olivine.server.commands.collections.CountArguments;
import dev.olivine.server.commands.collections.MultiPopArguments;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandBuilder;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.KeySpec;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Element;
import dev.olivine.storage.Key;
import dev.olivine.storage.value.ListValue;

import java.util.List;

/** The commands that pop from a list. {@link BlockingListCommands} reuses the pops defined here. */
public final class ListPopCommands {
    private static final Bytes LPOP = Bytes.of("LPOP");
    private static final Bytes RPOP = Bytes.of("RPOP");
    private static final Bytes LMOVE = Bytes.of("LMOVE");
    private static final Bytes LEFT = Bytes.of("LEFT");
    private static final Bytes RIGHT = Bytes.of("RIGHT");

    private ListPopCommands() {}

    public static CommandFamily family() {
        return new CommandFamily(
                "list",
                popper("lpop")
                        .summary("Removes and returns elements from the head.")
                        .runs(call -> pop(call, true)),
                popper("rpop")
                        .summary("Removes and returns elements from the tail.")
                        .runs(call -> pop(call, false)),
                ListCommands.list(write("lmpop numkeys key... <LEFT | RIGHT> [COUNT count]"))
                        .minArity(4)
                        .keys(new KeySpec.Counted(READ_AND_DELETE, 2, 1))
                        .neverGrows()
                        .summary("Pops from the first of some lists that has elements.")
                        .runs(ListPopCommands::popMany),
                mover("lmove source destination <LEFT | RIGHT> <LEFT | RIGHT>")
                        .arity(5)
                        .summary("Moves an element from an end of one list to an end of another.")
                        .runs(ListPopCommands::moveBetweenEnds),
                mover("rpoplpush source destination")
                        .arity(3)
                        .summary("Moves an element from one list's tail to another's head.")
                        .runs(ListPopCommands::moveTailToHead));
    }

    /** Reads LEFT or RIGHT, and returns true for LEFT. */
    static boolean nextIsHead(Call call) {
        boolean head = call.accept("LEFT");
        if (!head && !call.accept("RIGHT")) {
            throw CommandException.syntax();
        }
        return head;
    }

    /**
     * Pops from the first non-empty list, replies as BLPOP does, and logs an LPOP or RPOP. Returns
     * false, without replying, if every list is empty.
     */
    static boolean popOne(Call call, List<Key> keys, boolean fromHead) {
        return popFirst(call, new MultiPopArguments(keys, fromHead, 1), false);
    }

    /** Like {@link #popOne}, but pops several elements and replies as LMPOP does. */
    static boolean popMany(Call call, MultiPopArguments pop) {
        return popFirst(call, pop, true);
    }

    /** Runs and logs an LMOVE. Returns false, without replying, if the source is empty. */
    static boolean move(Call call, Key from, Key to, boolean fromHead, boolean toHead) {
        ListValue source = call.db().changing().list(from);
        if (source.isEmpty()) {
            return false;
        }
        ListValue target = from.equals(to) ? source : call.db().changing().list(to);
        target.requireRoom(from.equals(to) ? 0 : 1, 0);
        Element stored = source.get(fromHead ? 0 : source.size() - 1);
        call.memory().spend(stored.maxLength());
        Bytes element = from.equals(to) ? stored.copy() : stored.bytes();
        call.reply().bulk(element);
        call.memory().requireReplyFits();
        // Push before popping, so that a list rotated onto itself is never empty and keeps its TTL.
        call.events().name(toHead ? "lpush" : "rpush");
        target.push(toHead, element);
        drop(call, source, fromHead, 1);
        call.effects().logAs(LMOVE, from, to, fromHead ? LEFT : RIGHT, toHead ? LEFT : RIGHT);
        return true;
    }

    private static CommandBuilder popper(String name) {
        return ListCommands.list(write(name + " key [count]"))
                .minArity(2)
                .key(READ_AND_DELETE)
                .fast()
                .neverGrows();
    }

    private static CommandBuilder mover(String usage) {
        return ListCommands.list(write(usage)).key(READ_AND_DELETE).key(INSERT).grows();
    }

    private static void pop(Call call, boolean fromHead) {
        if (call.remaining() > 2) {
            throw CommandException.wrongArity(fromHead ? "lpop" : "rpop");
        }
        Key key = call.nextKey();
        boolean counted = call.hasNext();
        long count = counted ? CountArguments.nextNotNegative(call) : 1;
        ListValue list = call.db().changing().list(key);
        if (!list.isEmpty()) {
            take(call, list, fromHead, count, counted);
        } else if (counted) {
            call.reply().nilArray();
        } else {
            call.reply().nil();
        }
    }

    private static void popMany(Call call) {
        if (!popMany(call, MultiPopArguments.parse(call, "LEFT", "RIGHT"))) {
            call.reply().nilArray();
        }
    }

    private static void moveBetweenEnds(Call call) {
        moveOrNil(call, call.nextKey(), call.nextKey(), nextIsHead(call), nextIsHead(call));
    }

    private static void moveTailToHead(Call call) {
        moveOrNil(call, call.nextKey(), call.nextKey(), false, true);
    }

    private static void moveOrNil(Call call, Key from, Key to, boolean fromHead, boolean toHead) {
        if (!move(call, from, to, fromHead, toHead)) {
            call.reply().nil();
        }
    }

    private static boolean popFirst(Call call, MultiPopArguments pop, boolean asArray) {
        for (Key key : pop.keys()) {
            ListValue list = call.db().changing().list(key);
            if (!list.isEmpty()) {
                call.reply().array(2);
                call.reply().bulk(key);
                int taken = take(call, list, pop.fromFirst(), pop.count(), asArray);
                call.effects()
                        .logAs(
                                pop.fromFirst() ? LPOP : RPOP,
                                key,
                                Bytes.of(Integers.toBytes(taken)));
                return true;
            }
        }
        return false;
    }

    /**
     * Writes up to {@code wanted} elements to the reply, removes them, and returns their number.
     */
    private static int take(
            Call call, ListValue list, boolean fromHead, long wanted, boolean asArray) {
        int count = (int) Math.min(wanted, list.size());
        if (asArray) {
            int from = fromHead ? 0 : list.size() - count;
            call.reply().elements(count, list.cursor(from, from + count, !fromHead));
        } else {
            call.reply().bulk(list.get(fromHead ? 0 : list.size() - 1));
        }
        call.memory().requireReplyFits();
        if (count > 0) {
            drop(call, list, fromHead, count);
        }
        return count;
    }

    private static void drop(Call call, ListValue list, boolean fromHead, int count) {
        call.events().name(fromHead ? "lpop" : "rpop");
        list.trim(fromHead ? count : 0, fromHead ? 0 : count);
    }
}
