package dev.olivine.server.commands.streams;

import static dev.olivine.server.dispatch.api.Command.read;
import static dev.olivine.server.dispatch.api.Command.write;

import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.CommandTip;
import dev.olivine.server.dispatch.api.KeyUse;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.StreamId;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.value.StreamValue;

/** The commands that count, list and remove a stream's entries. */
public final class StreamEntryCommands {
    private static final Bytes XTRIM = Bytes.of("XTRIM");
    private static final Bytes MAXLEN = Bytes.of("MAXLEN");

    private StreamEntryCommands() {}

    public static CommandFamily family() {
        return new CommandFamily(
                StreamCommandSupport.GROUP,
                StreamCommandSupport.onKey(read("xlen key"), KeyUse.INSPECT)
                        .arity(2)
                        .fast()
                        .summary("Returns the number of entries in a stream.")
                        .runs(StreamEntryCommands::length),
                StreamCommandSupport.onKey(
                                read("xrange key start-id end-id [COUNT count]"), KeyUse.READ)
                        .minArity(4)
                        .summary("Returns the entries between two IDs.")
                        .runs(call -> range(call, false)),
                StreamCommandSupport.onKey(
                                read("xrevrange key end-id start-id [COUNT count]"), KeyUse.READ)
                        .minArity(4)
                        .summary("Returns the entries between two IDs, newest first.")
                        .runs(call -> range(call, true)),
                StreamCommandSupport.onKey(write("xdel key entry-id..."), KeyUse.REMOVE)
                        .minArity(3)
                        .fast()
                        .neverGrows()
                        .summary("Removes entries, and returns how many there were.")
                        .runs(StreamEntryCommands::delete),
                StreamCommandSupport.onKey(
                                write("xtrim key <MAXLEN | MINID> [= | ~] threshold [LIMIT count]"),
                                KeyUse.REMOVE)
                        .minArity(4)
                        .tips(CommandTip.NONDETERMINISTIC)
                        .neverGrows()
                        .summary("Removes the oldest entries, and returns how many.")
                        .differs(
                                "With `~` it removes whole pages, which may hold more entries than"
                                        + " Valkey's nodes.")
                        .runs(StreamEntryCommands::trim),
                StreamCommandSupport.onKey(
                                write(
                                        "xsetid key last-id [ENTRIESADDED entries-added]"
                                                + " [MAXDELETEDID max-deleted-id]"),
                                KeyUse.UPDATE)
                        .minArity(3)
                        .grows()
                        .fast()
                        .summary("Sets a stream's last ID and its counters.")
                        .runs(StreamEntryCommands::setId));
    }

    private static void length(Call call) {
        call.reply().integer(call.db().reading().stream(call.nextKey()).length());
    }

    private static void range(Call call, boolean backwards) {
        Key key = call.nextKey();
        Bytes from = call.nextBytes();
        Bytes to = call.nextBytes();
        StreamId low = StreamIdSyntax.start(backwards ? to : from);
        StreamId high = StreamIdSyntax.end(backwards ? from : to);
        long count = Long.MAX_VALUE;
        while (StreamCommandSupport.acceptOption(call, "COUNT")) {
            count = call.nextLong();
        }
        call.expectEnd();
        StreamValue stream = call.db().reading().stream(key);
        if (count <= 0 && stream.exists()) {
            call.reply().nilArray();
        } else {
            StreamCommandSupport.replyEntries(call, stream.range(low, high, backwards), count);
        }
    }

    private static void delete(Call call) {
        StreamValue stream = call.db().changing().stream(call.nextKey());
        int deleted = 0;
        if (stream.exists()) {
            for (StreamId id : StreamIdSyntax.rest(call)) {
                deleted += stream.delete(id) ? 1 : 0;
            }
        }
        call.reply().integer(deleted);
    }

    private static void trim(Call call) {
        Key key = call.nextKey();
        TrimOptions trim = new TrimOptions();
        while (call.hasNext()) {
            if (!trim.accept(call)) {
                throw CommandException.syntax();
            }
        }
        trim.check(call, true);
        StreamValue stream = call.db().changing().stream(key);
        long removed = trim.apply(stream);
        if (removed > 0 && trim.isApproximate()) {
            call.effects().logAs(XTRIM, key, MAXLEN, StreamCommandSupport.number(stream.length()));
        }
        call.reply().integer(removed);
    }

    private static void setId(Call call) {
        Key key = call.nextKey();
        StreamId id = StreamIdSyntax.exact(call.nextBytes());
        long added = -1;
        StreamId maxDeleted = StreamId.MIN;
        while (call.hasNext()) {
            if (StreamCommandSupport.acceptOption(call, "ENTRIESADDED")) {
                added = call.nextLong();
                if (added < 0) {
                    throw CommandException.error("entries_added must be positive");
                }
            } else if (StreamCommandSupport.acceptOption(call, "MAXDELETEDID")) {
                maxDeleted = StreamIdSyntax.exact(call.nextBytes());
                requireNotBelow(id, maxDeleted, "the provided max_deleted_entry_id");
            } else {
                throw CommandException.syntax();
            }
        }
        StreamValue stream = StreamCommandSupport.existing(call.db().changing().stream(key));
        requireNotBelow(id, stream.maxDeletedId(), "current max_deleted_entry_id");
        requireNotBelow(id, stream.lastEntry(), "the target stream top item");
        if (added >= 0 && added < stream.length()) {
            throw CommandException.error(
                    "The entries_added specified in XSETID is smaller than the target stream"
                            + " length");
        }
        stream.setCounters(
                id,
                added < 0 ? stream.entriesAdded() : added,
                maxDeleted.equals(StreamId.MIN) ? stream.maxDeletedId() : maxDeleted);
        call.events().announce(ValueType.STREAM, "xsetid", key);
        call.reply().ok();
    }

    private static void requireNotBelow(StreamId id, StreamId bound, String name) {
        if (id.isBefore(bound)) {
            throw CommandException.error("The ID specified in XSETID is smaller than " + name);
        }
    }
}
