package dev.olivine.server.commands.streams;

import static dev.olivine.server.dispatch.api.Command.write;

import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.KeyUse;
import dev.olivine.storage.Key;
import dev.olivine.storage.StreamId;
import dev.olivine.storage.stream.PendingEntry;
import dev.olivine.storage.value.ConsumerGroup;
import dev.olivine.storage.value.StreamValue;

import java.util.List;

/** XNACK, by which a consumer gives pending entries back, for any other to claim at once. */
public final class ReleaseCommand {
    private static final long NOT_GIVEN = -1;

    /** Why the entries are given back, which decides their delivery count. */
    private enum ReleaseMode {
        SILENT,
        FAIL,
        FATAL;

        long deliveriesAfter(long before) {
            return switch (this) {
                case SILENT -> Math.max(before - 1, 0);
                case FAIL -> before;
                case FATAL -> Long.MAX_VALUE;
            };
        }
    }

    private ReleaseCommand() {}

    public static CommandFamily family() {
        return new CommandFamily(
                StreamCommandSupport.GROUP,
                StreamCommandSupport.onKey(
                                write(
                                        "xnack key group <SILENT | FAIL | FATAL> IDS numids"
                                                + " entry-id... [RETRYCOUNT count] [FORCE]"),
                                KeyUse.UPDATE)
                        .minArity(7)
                        .fast()
                        .summary(
                                "Gives pending entries back to their group, to be claimed at once.")
                        .differs("From Redis 8. It trips a WATCH of the stream.")
                        .runs(ReleaseCommand::release));
    }

    private static void release(Call call) {
        Key key = call.nextKey();
        StreamValue stream = call.db().changing().stream(key);
        ConsumerGroup group = StreamCommandSupport.group(stream, key, call.nextBytes(), "");
        ReleaseMode mode = nextMode(call);
        IdsClause clause = null;
        long deliveries = NOT_GIVEN;
        boolean force = false;
        while (call.hasNext()) {
            if (StreamCommandSupport.acceptOption(call, "IDS")) {
                clause =
                        IdsClause.skip(
                                call,
                                Integer.MAX_VALUE,
                                "numids must be a positive integer",
                                "number of IDs doesn't match numids");
            } else if (StreamCommandSupport.acceptOption(call, "RETRYCOUNT")) {
                deliveries = call.nextLong();
                if (deliveries < 0) {
                    throw CommandException.error("Invalid RETRYCOUNT value, must be >= 0");
                }
            } else if (call.accept("FORCE")) {
                force = true;
            } else {
                throw CommandException.error(
                        "Unrecognized XNACK option '"
                                + StreamCommandSupport.quoted(call.nextBytes())
                                + "'");
            }
        }
        if (clause == null) {
            throw CommandException.error("syntax error, expected IDS keyword");
        }
        List<StreamId> ids = clause.parse(call);
        call.memory().require(force ? (long) ConsumerGroup.PENDING_BYTES * ids.size() : 0);
        call.events().name(null);
        int released = 0;
        for (StreamId id : ids) {
            PendingEntry pending = group.pending(id);
            if (pending != null || (force && stream.find(id) != null)) {
                long before = pending == null ? 0 : pending.deliveries();
                group.release(
                        id, deliveries == NOT_GIVEN ? mode.deliveriesAfter(before) : deliveries);
                released++;
            }
        }
        call.reply().integer(released);
    }

    private static ReleaseMode nextMode(Call call) {
        for (ReleaseMode mode : ReleaseMode.values()) {
            if (call.accept(mode.name())) {
                return mode;
            }
        }
        throw CommandException.error("mode must be SILENT, FAIL, or FATAL");
    }
}
