package dev.olivine.server.commands.lists;

import static dev.olivine.server.dispatch.api.Command.read;
import static dev.olivine.server.dispatch.api.Command.write;
import static dev.olivine.server.dispatch.api.KeyUse.INSERT;
import static dev.olivine.server.dispatch.api.KeyUse.INSPECT;
import static dev.olivine.server.dispatch.api.KeyUse.READ;
import static dev.olivine.server.dispatch.api.KeyUse.REMOVE;
import static dev.olivine.server.dispatch.api.KeyUse.UPDATE;

import dev.olivine.server.commands.collections.CountArguments;
import dev.olivine.server.commands.collections.IndexRange;
import dev.olivine.server.dispatch.api.AclCategory;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandBuilder;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.session.Reply;
import dev.olivine.storage.Element;
import dev.olivine.storage.Key;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.value.ListCursor;
import dev.olivine.storage.value.ListValue;

/** The commands that add to, read and edit a list. */
public final class ListCommands {
    private ListCommands() {}

    public static CommandFamily family() {
        return new CommandFamily(
                "list",
                pusher("lpush")
                        .summary("Adds elements at the head.")
                        .runs(call -> push(call, true, true)),
                pusher("rpush")
                        .summary("Adds elements at the tail.")
                        .runs(call -> push(call, false, true)),
                pusher("lpushx")
                        .notifies("lpush")
                        .summary("Adds elements at the head of a list that exists.")
                        .runs(call -> push(call, true, false)),
                pusher("rpushx")
                        .notifies("rpush")
                        .summary("Adds elements at the tail of a list that exists.")
                        .runs(call -> push(call, false, false)),
                list(write("linsert key <BEFORE | AFTER> pivot element"))
                        .arity(5)
                        .key(INSERT)
                        .grows()
                        .summary("Adds an element beside the first that equals a pivot.")
                        .runs(ListCommands::insert),
                list(write("lset key index element"))
                        .arity(4)
                        .key(UPDATE)
                        .grows()
                        .summary("Replaces the element at an index.")
                        .differs(
                                "An index beyond 32 bits is out of range, and does not wrap"
                                        + " around.")
                        .runs(ListCommands::set),
                list(write("lrem key count element"))
                        .arity(4)
                        .key(REMOVE)
                        .neverGrows()
                        .summary(
                                "Removes equal elements: from the head, the tail if the count is"
                                        + " negative, or all if it is 0.")
                        .runs(ListCommands::remove),
                list(write("ltrim key start stop"))
                        .arity(4)
                        .key(REMOVE)
                        .neverGrows()
                        .summary("Keeps only the elements between two indexes.")
                        .runs(ListCommands::trim),
                list(read("llen key"))
                        .arity(2)
                        .key(INSPECT)
                        .fast()
                        .summary("Returns a list's length.")
                        .runs(ListCommands::length),
                list(read("lindex key index"))
                        .arity(3)
                        .key(READ)
                        .summary(
                                "Returns the element at an index. A negative one counts from the"
                                        + " tail.")
                        .runs(ListCommands::get),
                list(read("lrange key start stop"))
                        .arity(4)
                        .key(READ)
                        .summary("Returns the elements between two indexes.")
                        .runs(ListCommands::range),
                list(read("lpos key element [RANK rank] [COUNT matches] [MAXLEN length]"))
                        .minArity(3)
                        .key(READ)
                        .summary("Returns the indexes of equal elements.")
                        .runs(ListCommands::find));
    }

    static CommandBuilder list(CommandBuilder command) {
        return command.in(AclCategory.LIST);
    }

    private static CommandBuilder pusher(String name) {
        return list(write(name + " key element...")).minArity(3).key(INSERT).grows().fast();
    }

    private static void push(Call call, boolean atHead, boolean creates) {
        ListValue list = call.db().changing().list(call.nextKey());
        if (creates || !list.isEmpty()) {
            call.requireRoom(list, call.remaining());
            list.beginFilling();
            while (call.hasNext()) {
                list.push(atHead, call.nextBytes());
            }
            list.endFilling();
        }
        call.reply().integer(list.size());
    }

    private static void insert(Call call) {
        Key key = call.nextKey();
        boolean after = call.accept("AFTER");
        if (!after && !call.accept("BEFORE")) {
            throw CommandException.syntax();
        }
        Element pivot = Element.of(call.nextBytes());
        ListValue list = call.db().changing().list(key);
        ListCursor elements = list.cursor(0, list.size(), false);
        for (int index = 0; elements.next(); index++) {
            if (elements.element().matches(pivot)) {
                call.requireRoom(list, 1);
                list.insert(after ? index + 1 : index, call.nextBytes());
                call.reply().integer(list.size());
                return;
            }
        }
        call.reply().integer(list.isEmpty() ? 0 : -1);
    }

    private static void set(Call call) {
        ListValue list = call.db().changing().list(call.nextKey());
        if (list.isEmpty()) {
            throw CommandException.error("no such key");
        }
        int index = nextIndex(call, list);
        if (index < 0) {
            throw CommandException.error("index out of range");
        }
        list.set(index, call.nextBytes());
        call.reply().ok();
    }

    private static void remove(Call call) {
        Key key = call.nextKey();
        long count = CountArguments.nextSigned(call);
        long limit = count == 0 ? Long.MAX_VALUE : Math.abs(count);
        call.reply()
                .integer(
                        call.db().changing().list(key).remove(call.nextBytes(), count >= 0, limit));
    }

    private static void trim(Call call) {
        Key key = call.nextKey();
        long start = call.nextLong();
        long stop = call.nextLong();
        ListValue list = call.db().changing().list(key);
        IndexRange kept = IndexRange.ofIndexes(start, stop, list.size());
        if (kept.size() < list.size()) {
            list.trim(kept.from(), list.size() - kept.to());
        } else if (!list.isEmpty()) {
            // A trim that removes nothing does not trip WATCH, but Valkey still sends the keyspace
            // event.
            call.events().announce(ValueType.LIST, "ltrim", key);
        }
        call.reply().ok();
    }

    private static void length(Call call) {
        call.reply().integer(call.db().reading().list(call.nextKey()).size());
    }

    private static void get(Call call) {
        ListValue list = call.db().reading().list(call.nextKey());
        int index = list.isEmpty() ? -1 : nextIndex(call, list);
        call.reply().elementOrNil(index < 0 ? null : list.get(index));
    }

    private static void range(Call call) {
        Key key = call.nextKey();
        long start = call.nextLong();
        long stop = call.nextLong();
        ListValue list = call.db().reading().list(key);
        IndexRange indexes = IndexRange.ofIndexes(start, stop, list.size());
        call.reply().elements(indexes.size(), list.cursor(indexes.from(), indexes.to(), false));
    }

    private static void find(Call call) {
        Key key = call.nextKey();
        Element wanted = Element.of(call.nextBytes());
        long rank = 1;
        long count = -1;
        long maxLength = 0;
        while (call.hasNext()) {
            if (call.remaining() < 2) {
                throw CommandException.syntax();
            } else if (call.accept("RANK")) {
                rank = CountArguments.nextSigned(call);
                if (rank == 0) {
                    throw CommandException.error(
                            "RANK can't be zero: use 1 to start from the first match, 2 from the"
                                + " second ... or use negative to start from the end of the list");
                }
            } else if (call.accept("COUNT")) {
                count = CountArguments.nextAtLeast(call, 0, "COUNT can't be negative");
            } else if (call.accept("MAXLEN")) {
                maxLength = CountArguments.nextAtLeast(call, 0, "MAXLEN can't be negative");
            } else {
                throw CommandException.syntax();
            }
        }
        ListValue list = call.db().reading().list(key);
        Reply reply = call.reply();
        int start = reply.size();
        int found = writeIndexes(reply, list, wanted, rank, Math.abs(count), maxLength);
        if (count >= 0) {
            reply.wrapInArray(start, found);
        } else if (found == 0) {
            reply.nil();
        }
    }

    /** Writes LPOS's matches and returns their number. A count or maxLength of 0 means no limit. */
    private static int writeIndexes(
            Reply reply, ListValue list, Element wanted, long rank, long count, long maxLength) {
        ListCursor elements = list.cursor(0, list.size(), rank < 0);
        long skipped = Math.abs(rank) - 1;
        int found = 0;
        for (int seen = 0; elements.next() && (maxLength == 0 || seen < maxLength); seen++) {
            if (elements.element().matches(wanted) && skipped-- <= 0) {
                reply.integer(rank < 0 ? list.size() - 1 - seen : seen);
                if (++found == count) {
                    break;
                }
            }
        }
        return found;
    }

    /** Reads an index, which counts from the tail if negative. Returns -1 if it is out of range. */
    private static int nextIndex(Call call, ListValue list) {
        long given = call.nextLong();
        long index = given < 0 ? list.size() + given : given;
        return index >= 0 && index < list.size() ? (int) index : -1;
    }
}
