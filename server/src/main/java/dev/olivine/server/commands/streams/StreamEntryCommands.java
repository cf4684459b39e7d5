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

import java.util.List;

/** The commands that count, list and remove a stream's entries. */
public final class StreamEntryCommands {
    private static final Bytes XSETID = Bytes.of("XSETID");
    private static final Bytes ENTRIESADDED = Bytes.of("ENTRIESADDED");
    private static final Bytes MAXDELETEDID = Bytes.of("MAXDELETEDID");

    /** The lowest ID that XSETID can give to {@code max-deleted-entry-id} in Valkey and Redis. */
    private static final StreamId LOWEST_DELETED = new StreamId(0, 1);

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
                                write(
                                        "xtrim key <MAXLEN | MINID> [= | ~] threshold [LIMIT count]"
                                                + " "
                                                + GroupReferencePolicy.USAGE),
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
        StreamTrim done = trim.apply(call, key, call.db().changing().stream(key));
        if (!trim.replayAsTheyCame() && call.effects().areWanted()) {
            done.log();
        }
        call.reply().integer(done.removed());
    }

    /**
     * Logs the XSETID that gives a stream its present counters.
     *
     * <p>XSETID takes a MAXDELETEDID of 0-0 to mean no change. So a second one follows it, with the
     * next best ID for Valkey and Redis, which use the last. Olivine's replay knows the pair.
     */
    static void logCounters(Call call, Key key, StreamValue stream) {
        Bytes[] head = {
            XSETID,
            key,
            StreamIdSyntax.text(stream.lastId()),
            ENTRIESADDED,
            StreamCommandSupport.number(stream.entriesAdded()),
            MAXDELETEDID,
            StreamIdSyntax.text(stream.maxDeletedId())
        };
        boolean needsPair =
                stream.maxDeletedId().equals(StreamId.MIN) && !stream.lastId().equals(StreamId.MIN);
        StreamCommandSupport.log(
                call,
                head,
                List.of(),
                needsPair ? List.of(MAXDELETEDID, StreamIdSyntax.text(LOWEST_DELETED)) : List.of());
    }

    private static void setId(Call call) {
        Key key = call.nextKey();
        StreamId id = StreamIdSyntax.exact(call.nextBytes());
        long added = -1;
        StreamId maxDeleted = null;
        boolean isPair = false;
        while (call.hasNext()) {
            if (StreamCommandSupport.acceptOption(call, "ENTRIESADDED")) {
                added = call.nextLong();
                if (added < 0) {
                    throw CommandException.error("entries_added must be positive");
                }
            } else if (StreamCommandSupport.acceptOption(call, "MAXDELETEDID")) {
                StreamId given = StreamIdSyntax.exact(call.nextBytes());
                isPair = StreamId.MIN.equals(maxDeleted) && given.equals(LOWEST_DELETED);
                maxDeleted = given;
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
        if (isPair && call.isReplaying()) {
            maxDeleted = StreamId.MIN;
        } else if (maxDeleted == null || maxDeleted.equals(StreamId.MIN)) {
            maxDeleted = stream.maxDeletedId();
        }
        stream.setCounters(id, added < 0 ? stream.entriesAdded() : added, maxDeleted);
        if (isPair) {
            logCounters(call, key, stream);
        }
        call.events().announce(ValueType.STREAM, "xsetid", key);
        call.reply().ok();
    }

    private static void requireNotBelow(StreamId id, StreamId bound, String name) {
        if (id.isBefore(bound)) {
            throw CommandException.error("The ID specified in XSETID is smaller than " + name);
        }
    }
}
