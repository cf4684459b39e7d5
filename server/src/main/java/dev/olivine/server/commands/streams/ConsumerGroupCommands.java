package dev.olivine.server.commands.streams;

import static dev.olivine.server.dispatch.api.Command.control;
import static dev.olivine.server.dispatch.api.Command.write;

import dev.olivine.server.dispatch.api.AclCategory;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandBuilder;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.CommandTable;
import dev.olivine.server.dispatch.api.HelpCommand;
import dev.olivine.server.dispatch.api.KeyUse;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.StreamId;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.stream.StreamConsumer;
import dev.olivine.storage.value.ConsumerGroup;
import dev.olivine.storage.value.StreamValue;

import java.util.List;

/** XGROUP, which makes and removes consumer groups and their consumers. */
public final class ConsumerGroupCommands {
    private static final int MAX_CREATE_WORDS = 8;
    private static final int MAX_SETID_WORDS = 7;

    private ConsumerGroupCommands() {}

    public static CommandFamily family(CommandTable table) {
        return new CommandFamily(
                StreamCommandSupport.GROUP,
                control("xgroup").summary("Manages the consumer groups of a stream.").container(),
                subcommand(
                                "create key group <entry-id | $> [MKSTREAM] [ENTRIESREAD"
                                        + " entries-read]",
                                KeyUse.INSERT)
                        .minArity(5)
                        .grows()
                        .summary("Makes a group that reads the entries after an ID.")
                        .runs(ConsumerGroupCommands::create),
                subcommand(
                                "setid key group <entry-id | $> [ENTRIESREAD entries-read]",
                                KeyUse.UPDATE)
                        .minArity(5)
                        .summary("Has a group go on after an ID.")
                        .runs(ConsumerGroupCommands::setId),
                subcommand("destroy key group", KeyUse.REMOVE)
                        .arity(4)
                        .notifies("xgroup-destroy")
                        .neverGrows()
                        .summary("Removes a group.")
                        .differs("It trips a WATCH of the stream.")
                        .runs(ConsumerGroupCommands::destroy),
                subcommand("createconsumer key group consumer", KeyUse.INSERT)
                        .arity(5)
                        .grows()
                        .summary("Adds a consumer to a group.")
                        .runs(ConsumerGroupCommands::createConsumer),
                subcommand("delconsumer key group consumer", KeyUse.REMOVE)
                        .arity(5)
                        .neverGrows()
                        .summary("Removes a consumer, and returns how many entries it had pending.")
                        .runs(ConsumerGroupCommands::deleteConsumer),
                HelpCommand.of(table, "xgroup", AclCategory.STREAM));
    }

    private static CommandBuilder subcommand(String usage, KeyUse use) {
        return StreamCommandSupport.onSubcommandKey(write("xgroup|" + usage), use);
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
        StreamId start = StreamIdSyntax.is(id, '$') ? stream.lastId() : StreamIdSyntax.exact(id);
        if (stream.group(name) != null) {
            throw new CommandException("BUSYGROUP Consumer Group name already exists");
        }
        call.events().name(null);
        stream.createGroup(name, start, entriesRead);
        call.events().announce(ValueType.STREAM, "xgroup-create", key);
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
        ConsumerGroup group = StreamCommandSupport.groupOfExisting(stream, key, name);
        requireAtMost(call, MAX_SETID_WORDS);
        group.moveTo(
                StreamIdSyntax.is(id, '$') ? stream.lastId() : StreamIdSyntax.orExtreme(id, 0),
                entriesRead);
        call.events().announce(ValueType.STREAM, "xgroup-setid", key);
        call.reply().ok();
    }

    private static void destroy(Call call) {
        call.reply().flag(existing(call, call.nextKey()).destroyGroup(call.nextBytes()));
    }

    private static void createConsumer(Call call) {
        Key key = call.nextKey();
        ConsumerGroup group =
                StreamCommandSupport.groupOfExisting(existing(call, key), key, call.nextBytes());
        Bytes name = call.nextBytes();
        boolean isNew = group.consumer(name) == null;
        if (isNew) {
            new ConsumerActivity(call, key, group, name, call.now()).end(List.of());
        }
        call.reply().flag(isNew);
    }

    private static void deleteConsumer(Call call) {
        Key key = call.nextKey();
        ConsumerGroup group =
                StreamCommandSupport.groupOfExisting(existing(call, key), key, call.nextBytes());
        StreamConsumer consumer = group.consumer(call.nextBytes());
        call.reply().integer(consumer == null ? 0 : group.pendingCount(consumer));
        if (consumer != null) {
            group.removeConsumer(consumer);
            call.events().announce(ValueType.STREAM, "xgroup-delconsumer", key);
        }
    }

    private static long nextEntriesRead(Call call) {
        if (!StreamCommandSupport.acceptOption(call, "ENTRIESREAD")) {
            throw StreamCommandSupport.subcommandSyntax(call, "XGROUP");
        }
        long entriesRead = call.nextLong();
        if (entriesRead < ConsumerGroup.UNKNOWN) {
            throw CommandException.error("value for ENTRIESREAD must be positive or -1");
        }
        return entriesRead;
    }

    private static void requireAtMost(Call call, int words) {
        if (call.request().count() > words) {
            throw StreamCommandSupport.subcommandSyntax(call, "XGROUP");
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
