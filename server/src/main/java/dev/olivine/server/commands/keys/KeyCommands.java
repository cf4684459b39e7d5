package dev.olivine.server.commands.keys;

import static dev.olivine.server.dispatch.api.AclCategory.KEYSPACE;
import static dev.olivine.server.dispatch.api.Command.read;
import static dev.olivine.server.dispatch.api.Command.write;
import static dev.olivine.server.dispatch.api.CommandTip.SUMMED;
import static dev.olivine.server.dispatch.api.CommandTip.TO_EACH_KEY;
import static dev.olivine.server.dispatch.api.KeyUse.CREATE;
import static dev.olivine.server.dispatch.api.KeyUse.DELETE;
import static dev.olivine.server.dispatch.api.KeyUse.INSPECT;
import static dev.olivine.server.dispatch.api.KeyUse.OVERWRITE;
import static dev.olivine.server.dispatch.api.KeyUse.READ;
import static dev.olivine.server.dispatch.api.KeyUse.READ_AND_DELETE;
import static dev.olivine.server.dispatch.api.KeyUse.READ_AND_UPDATE;

import dev.olivine.protocol.Request;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandBuilder;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.CommandTrait;
import dev.olivine.server.dispatch.api.ExtraAccess;
import dev.olivine.server.dispatch.api.NeededValues;
import dev.olivine.server.security.acl.SelectorCheck;
import dev.olivine.storage.Key;
import dev.olivine.storage.keyspace.Database;
import dev.olivine.storage.table.ArraySizes;
import dev.olivine.storage.value.Entry;

import java.util.function.Predicate;

/** The commands that delete, test, rename and copy named keys. */
public final class KeyCommands {
    private KeyCommands() {}

    public static CommandFamily family() {
        return new CommandFamily(
                "generic",
                counting(write("del key...").allKeys(DELETE))
                        .neverGrows()
                        .summary("Deletes keys.")
                        .runs(KeyCommands::delete),
                counting(write("unlink key...").allKeys(DELETE))
                        .fast()
                        .neverGrows()
                        .summary("Deletes keys, as DEL does.")
                        .runs(KeyCommands::delete),
                counting(read("exists key...").allKeys(INSPECT))
                        .fast()
                        .summary("Counts how many of some keys exist.")
                        .runs(KeyCommands::exists),
                counting(read("touch key...").is(CommandTrait.ALWAYS_TOUCHES).allKeys(INSPECT))
                        .fast()
                        .summary("Counts how many of some keys exist, and marks them as used.")
                        .runs(call -> count(call, key -> call.db().read(key) != null)),
                read("type key")
                        .arity(2)
                        .key(INSPECT)
                        .fast()
                        .in(KEYSPACE)
                        .summary("Returns the type of a key's value.")
                        .runs(KeyCommands::type),
                write("rename key newkey")
                        .arity(3)
                        .key(READ_AND_DELETE)
                        .key(OVERWRITE)
                        .in(KEYSPACE)
                        .summary("Renames a key, in place of any other of the new name.")
                        .readsValues(KeyCommands::requestMovedValue)
                        .runs(KeyCommands::rename),
                write("renamenx key newkey")
                        .arity(3)
                        .key(READ_AND_DELETE)
                        .key(CREATE)
                        .fast()
                        .in(KEYSPACE)
                        .summary("Renames a key if the new name is free.")
                        .readsValues(KeyCommands::requestMovedValue)
                        .runs(call -> call.reply().flag(rename(call, false))),
                write("copy source destination [DB db] [REPLACE]")
                        .minArity(3)
                        .key(READ)
                        .withValue()
                        .key(OVERWRITE)
                        .grows()
                        .in(KEYSPACE)
                        .reaches(KeyCommands::checkCopyTargets)
                        .summary("Copies a key, with its expiry.")
                        .runs(KeyCommands::copy),
                write("move key db")
                        .arity(3)
                        .key(READ_AND_UPDATE)
                        .fast()
                        .in(KEYSPACE)
                        .reaches(ExtraAccess.databases(2))
                        .summary("Moves a key to a database that lacks it.")
                        .readsValues(KeyCommands::requestMovedValue)
                        .runs(KeyCommands::move));
    }

    private static CommandBuilder counting(CommandBuilder command) {
        return command.minArity(2).in(KEYSPACE).tips(TO_EACH_KEY, SUMMED);
    }

    private static void delete(Call call) {
        count(call, call.db()::delete);
    }

    private static void exists(Call call) {
        count(call, key -> call.db().inspect(key) != null);
    }

    private static void count(Call call, Predicate<Key> action) {
        int count = 0;
        while (call.hasNext()) {
            count += action.test(call.nextKey()) ? 1 : 0;
        }
        call.reply().integer(count);
    }

    private static void type(Call call) {
        Entry entry = call.db().inspect(call.nextKey());
        call.reply().status(entry == null ? "none" : entry.typeName());
    }

    private static void rename(Call call) {
        rename(call, true);
        call.reply().ok();
    }

    private static boolean rename(Call call, boolean replace) {
        Key from = call.nextKey();
        Key to = call.nextKey();
        Entry entry = call.db().find(from);
        if (entry == null) {
            throw CommandException.error("no such key");
        }
        boolean renamed =
                !from.equals(to)
                        && storeUnlessTaken(
                                call,
                                call.db().moveCost(entry),
                                call.db(),
                                to,
                                replace,
                                () -> call.db().move(from, entry, call.db(), to));
        if (renamed) {
            call.events().announce("rename_from", call.db(), from);
            call.events().announce("rename_to", call.db(), to);
        }
        return renamed;
    }

    /** A value on disk changes its key unread, unless a watcher may have to be shown it. */
    private static void requestMovedValue(Call call, NeededValues fetcher) {
        Entry entry = call.db().hasListeners() ? call.db().find(call.nextKey()) : null;
        if (entry != null) {
            fetcher.need(entry);
        }
    }

    private static void checkCopyTargets(Request request, SelectorCheck check) {
        for (int index = 3; index + 1 < request.count(); index++) {
            if (request.is(index, "DB")) {
                check.database(ExtraAccess.number(request, index + 1));
            }
        }
    }

    private static void copy(Call call) {
        Key from = call.nextKey();
        Key to = call.nextKey();
        Database source = call.db();
        Database target = source;
        boolean replace = false;
        while (call.hasNext()) {
            if (call.accept("DB")) {
                target = call.db(call.nextDatabase());
            } else if (call.accept("REPLACE")) {
                replace = true;
            } else {
                throw CommandException.syntax();
            }
        }
        if (source.index() == target.index() && from.equals(to)) {
            throw sameObject();
        }
        Entry entry = source.read(from);
        Database into = target;
        // The copy shares its pages with the original at first, but the memory accounting counts
        // them for both.
        call.memory().spend(entry == null || entry.body == null ? 0 : entry.heapBytes());
        boolean copied =
                entry != null
                        && storeUnlessTaken(
                                call,
                                entry.body == null ? entry.heapBytes() : 0,
                                target,
                                to,
                                replace,
                                () -> into.putCopy(to, entry));
        if (copied) {
            call.events().announce("copy_to", target, to);
        }
        call.reply().flag(copied);
    }

    private static void move(Call call) {
        Key key = call.nextKey();
        Database source = call.db();
        Database target = call.db(call.nextDatabase());
        if (source.index() == target.index()) {
            throw sameObject();
        }
        Entry entry = source.find(key);
        boolean moved =
                entry != null
                        && storeUnlessTaken(
                                call,
                                source.moveCost(entry),
                                target,
                                key,
                                false,
                                () -> source.move(key, entry, target, key));
        if (moved) {
            call.events().announce("move_from", source, key);
            call.events().announce("move_to", target, key);
        }
        call.reply().flag(moved);
    }

    /**
     * Runs {@code store} unless the target key exists and may not be replaced. Returns true if so.
     */
    private static boolean storeUnlessTaken(
            Call call,
            long copiedBytes,
            Database target,
            Key key,
            boolean replace,
            Runnable store) {
        boolean taken = target.find(key) != null;
        if (taken && !replace) {
            return false;
        }
        // A large value keeps a second copy of its key.
        call.memory().require(ArraySizes.heapBytes(key.length()) + key.length() + copiedBytes);
        call.events().name(null);
        store.run();
        if (taken) {
            call.events().announce("new", target, key);
        }
        return true;
    }

    private static CommandException sameObject() {
        return CommandException.error("source and destination objects are the same");
    }
}
