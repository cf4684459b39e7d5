package dev.olivine.server.streams;

import static dev.olivine.server.command.Command.read;
import static dev.olivine.server.command.Command.write;

import dev.olivine.server.command.Call;
import dev.olivine.server.command.CommandException;
import dev.olivine.server.command.Family;
import dev.olivine.server.command.KeyUse;
import dev.olivine.server.command.Tip;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.StreamId;
import dev.olivine.storage.StreamValue;
import dev.olivine.storage.Type;

/** The commands that count, list and remove a stream's entries. */
public final class EntryCommands {
    private static final Bytes XTRIM = Bytes.of("XTRIM");
    private static final Bytes MAXLEN = Bytes.of("MAXLEN");

    private EntryCommands() {}

    public static Family family() {
        return new Family(
                Streams.GROUP,
                Streams.onKey(read("xlen key"), KeyUse.INSPECT)
                        .arity(2)
                        .fast()
                        .summary("Returns the number of entries in a stream.")
                        .runs(EntryCommands::length),
                Streams.onKey(read("xrange key start-id end-id [COUNT count]"), KeyUse.READ)
                        .minArity(4)
                        .summary("Returns the entries between two IDs.")
                        .runs(call -> range(call, false)),
                Streams.onKey(read("xrevrange key end-id start-id [COUNT count]"), KeyUse.READ)
                        .minArity(4)
                        .summary("Returns the entries between two IDs, newest first.")
                        .runs(call -> range(call, true)),
                Streams.onKey(write("xdel key entry-id..."), KeyUse.REMOVE)
                        .minArity(3)
                        .fast()
                        .summary("Removes entries, and returns how many there were.")
                        .runs(EntryCommands::delete),
                Streams.onKey(
                                write("xtrim key <MAXLEN | MINID> [= | ~] threshold [LIMIT count]"),
                                KeyUse.REMOVE)
                        .minArity(4)
                        .tips(Tip.NONDETERMINISTIC)
                        .summary("Removes the oldest entries, and returns how many.")
                        .differs(
                                "With `~` it removes whole pages, which may hold more entries than"
                                        + " Valkey's nodes.")
                        .runs(EntryCommands::trim),
                Streams.onKey(
                                write(
                                        "xsetid key last-id [ENTRIESADDED entries-added]"
                                                + " [MAXDELETEDID max-deleted-id]"),
                                KeyUse.UPDATE)
                        .minArity(3)
                        .grows()
                        .fast()
                        .summary("Sets a stream's last ID and its counters.")
                        .runs(EntryCommands::setId));
    }

    private static void length(Call call) {
        call.reply().integer(call.db().reading().stream(call.nextKey()).length());
    }

    private static void range(Call call, boolean backwards) {
        Key key = call.nextKey();
        Bytes from = call.nextBytes();
        Bytes to = call.nextBytes();
        StreamId low = Ids.start(backwards ? to : from);
        StreamId high = Ids.end(backwards ? from : to);
        long count = Long.MAX_VALUE;
        while (Streams.acceptOption(call, "COUNT")) {
            count = call.nextLong();
        }
        call.expectEnd();
        StreamValue stream = call.db().reading().stream(key);
        if (count <= 0 && stream.exists()) {
            call.reply().nilArray();
        } else {
            Streams.replyEntries(call, stream.range(low, high, backwards), count);
        }
    }

    private static void delete(Call call) {
        StreamValue stream = call.db().changing().stream(call.nextKey());
        int deleted = 0;
        if (stream.exists()) {
            for (StreamId id : Ids.rest(call)) {
                deleted += stream.delete(id) ? 1 : 0;
            }
        }
        call.reply().integer(deleted);
    }

    private static void trim(Call call) {
        Key key = call.nextKey();
        Trim trim = new Trim();
        while (call.hasNext()) {
            if (!trim.accept(call)) {
                throw CommandException.syntax();
            }
        }
        trim.check(call, true);
        StreamValue stream = call.db().changing().stream(key);
        long removed = trim.apply(stream);
        if (removed > 0 && trim.isApproximate()) {
            call.logAs(XTRIM, key, MAXLEN, Streams.number(stream.length()));
        }
        call.reply().integer(removed);
    }

    private static void setId(Call call) {
        Key key = call.nextKey();
        StreamId id = Ids.exact(call.nextBytes());
        long added = -1;
        StreamId maxDeleted = StreamId.MIN;
        while (call.hasNext()) {
            if (Streams.acceptOption(call, "ENTRIESADDED")) {
                added = call.nextLong();
                if (added < 0) {
                    throw CommandException.error("entries_added must be positive");
                }
            } else if (Streams.acceptOption(call, "MAXDELETEDID")) {
                maxDeleted = Ids.exact(call.nextBytes());
                requireNotBelow(id, maxDeleted, "the provided max_deleted_entry_id");
            } else {
                throw CommandException.syntax();
            }
        }
        StreamValue stream = Streams.existing(call.db().changing().stream(key));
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
        call.announce(Type.STREAM, "xsetid", key);
        call.reply().ok();
    }

    private static void requireNotBelow(StreamId id, StreamId bound, String name) {
        if (id.isBefore(bound)) {
            throw CommandException.error("The ID specified in XSETID is smaller than " + name);
        }
    }
}
