package dev.olivine.server.streams;

import static dev.olivine.server.command.Command.control;
import static dev.olivine.server.command.Command.write;

import dev.olivine.server.command.Call;
import dev.olivine.server.command.Category;
import dev.olivine.server.command.Command;
import dev.olivine.server.command.CommandException;
import dev.olivine.server.command.CommandTable;
import dev.olivine.server.command.Family;
import dev.olivine.server.command.Help;
import dev.olivine.server.command.KeyUse;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.ConsumerGroup;
import dev.olivine.storage.Key;
import dev.olivine.storage.Reader;
import dev.olivine.storage.StreamId;
import dev.olivine.storage.StreamValue;
import dev.olivine.storage.Type;

import java.util.List;

/** XGROUP, which makes and removes consumer groups and their consumers. */
public final class GroupCommands {
    private static final int MAX_CREATE_WORDS = 8;
    private static final int MAX_SETID_WORDS = 7;

    private GroupCommands() {}

    public static Family family(CommandTable table) {
        return new Family(
                Streams.GROUP,
                control("xgroup").summary("Manages the consumer groups of a stream.").container(),
                subcommand(
                                "create key group <entry-id | $> [MKSTREAM] [ENTRIESREAD"
                                        + " entries-read]",
                                KeyUse.INSERT)
                        .minArity(5)
                        .grows()
                        .summary("Makes a group that reads the entries after an ID.")
                        .runs(GroupCommands::create),
                subcommand(
                                "setid key group <entry-id | $> [ENTRIESREAD entries-read]",
                                KeyUse.UPDATE)
                        .minArity(5)
                        .summary("Has a group go on after an ID.")
                        .runs(GroupCommands::setId),
                subcommand("destroy key group", KeyUse.REMOVE)
                        .arity(4)
                        .notifies("xgroup-destroy")
                        .summary("Removes a group.")
                        .differs("It trips a WATCH of the stream.")
                        .runs(GroupCommands::destroy),
                subcommand("createconsumer key group consumer", KeyUse.INSERT)
                        .arity(5)
                        .grows()
                        .summary("Adds a consumer to a group.")
                        .runs(GroupCommands::createConsumer),
                subcommand("delconsumer key group consumer", KeyUse.REMOVE)
                        .arity(5)
                        .summary("Removes a consumer, and returns how many entries it had pending.")
                        .runs(GroupCommands::deleteConsumer),
                Help.of(table, "xgroup", Category.STREAM));
    }

    private static Command.Builder subcommand(String usage, KeyUse use) {
        return Streams.onSubcommandKey(write("xgroup|" + usage), use);
    }

    private static void create(Call call) {
        Key key = call.nextKey();
        Bytes name = call.nextBytes();
        Bytes id = call.nextBytes();
        boolean mayCreate = false;
        long entriesRead = ConsumerGroup.UNKNOWN;
        while (call.hasNext()) {
            if (call.accept("MKSTREAM")) {
                mayCreate = true;
            } else {
                entriesRead = nextEntriesRead(call);
            }
        }
        StreamValue stream = mayCreate ? call.db().changing().stream(key) : existing(call, key);
        requireAtMost(call, MAX_CREATE_WORDS);
        StreamId start = Ids.is(id, '$') ? stream.lastId() : Ids.exact(id);
        if (stream.group(name) != null) {
            throw new CommandException("BUSYGROUP Consumer Group name already exists");
        }
        call.event(null);
        stream.createGroup(name, start, entriesRead);
        call.announce(Type.STREAM, "xgroup-create", key);
        call.reply().ok();
    }

    private static void setId(Call call) {
        Key key = call.nextKey();
        Bytes name = call.nextBytes();
        Bytes id = call.nextBytes();
        long entriesRead = ConsumerGroup.UNKNOWN;
        while (call.hasNext()) {
            entriesRead = nextEntriesRead(call);
        }
        StreamValue stream = existing(call, key);
        ConsumerGroup group = Streams.groupOfExisting(stream, key, name);
        requireAtMost(call, MAX_SETID_WORDS);
        group.moveTo(Ids.is(id, '$') ? stream.lastId() : Ids.orExtreme(id, 0), entriesRead);
        call.announce(Type.STREAM, "xgroup-setid", key);
        call.reply().ok();
    }

    private static void destroy(Call call) {
        call.reply().flag(existing(call, call.nextKey()).destroyGroup(call.nextBytes()));
    }

    private static void createConsumer(Call call) {
        Key key = call.nextKey();
        ConsumerGroup group = Streams.groupOfExisting(existing(call, key), key, call.nextBytes());
        Bytes name = call.nextBytes();
        boolean isNew = group.reader(name) == null;
        if (isNew) {
            new Visit(call, key, group, name, call.unit().now()).end(List.of());
        }
        call.reply().flag(isNew);
    }

    private static void deleteConsumer(Call call) {
        Key key = call.nextKey();
        ConsumerGroup group = Streams.groupOfExisting(existing(call, key), key, call.nextBytes());
        Reader reader = group.reader(call.nextBytes());
        call.reply().integer(reader == null ? 0 : group.pendingCount(reader));
        if (reader != null) {
            group.removeReader(reader);
            call.announce(Type.STREAM, "xgroup-delconsumer", key);
        }
    }

    private static long nextEntriesRead(Call call) {
        if (!Streams.acceptOption(call, "ENTRIESREAD")) {
            throw Streams.subcommandSyntax(call, "XGROUP");
        }
        long entriesRead = call.nextLong();
        if (entriesRead < ConsumerGroup.UNKNOWN) {
            throw CommandException.error("value for ENTRIESREAD must be positive or -1");
        }
        return entriesRead;
    }

    private static void requireAtMost(Call call, int words) {
        if (call.request().count() > words) {
            throw Streams.subcommandSyntax(call, "XGROUP");
        }
    }

    private static StreamValue existing(Call call, Key key) {
        StreamValue stream = call.db().changing().stream(key);
        if (!stream.exists()) {
            throw CommandException.error(
                    "The XGROUP subcommand requires the key to exist. Note that for CREATE you may"
                            + " want to use the MKSTREAM option to create an empty stream"
                            + " automatically.");
        }
        return stream;
    }
}
