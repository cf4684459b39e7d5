package dev.olivine.server.commands.streams;

import static dev.olivine.server.dispatch.api.Command.write;

import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandBuilder;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.KeyUse;
import dev.olivine.storage.Key;
import dev.olivine.storage.StreamId;
import dev.olivine.storage.value.ConsumerGroup;
import dev.olivine.storage.value.StreamValue;

import org.jspecify.annotations.Nullable;

import java.util.List;

/** XDELEX and XACKDEL, which delete entries with regard to the groups that still need them. */
public final class EntryDeletionCommands {
    private static final String ARGUMENTS = GroupReferencePolicy.USAGE + " IDS numids entry-id...";
    private static final String BAD_COUNT = "Number of IDs must be a positive integer";

    // The replies for one ID.
    private static final int NOT_FOUND = -1;
    private static final int DELETED = 1;
    private static final int STILL_NEEDED = 2;

    private EntryDeletionCommands() {}

    public static CommandFamily family() {
        return new CommandFamily(
                StreamCommandSupport.GROUP,
                deleter("xdelex key ", KeyUse.REMOVE)
                        .minArity(5)
                        .summary("Removes entries, and says for each what became of it.")
                        .runs(call -> delete(call, false)),
                deleter("xackdel key group ", KeyUse.UPDATE_AND_REMOVE)
                        .minArity(6)
                        .summary("Acknowledges pending entries and removes them from the stream.")
                        .runs(call -> delete(call, true)));
    }

    private static CommandBuilder deleter(String usage, KeyUse use) {
        return StreamCommandSupport.onKey(write(usage + ARGUMENTS), use)
                .fast()
                .neverGrows()
                .notifies("xdel")
                .differs("From Redis 8.");
    }

    private static void delete(Call call, boolean acknowledges) {
        Key key = call.nextKey();
        StreamValue stream = call.db().changing().stream(key);
        ConsumerGroup group = acknowledges ? stream.group(call.nextBytes()) : null;
        GroupReferencePolicy given = null;
        IdsClause clause = null;
        while (call.hasNext()) {
            if (StreamCommandSupport.acceptOption(call, "IDS")) {
                clause =
                        IdsClause.skip(
                                call,
                                Long.MAX_VALUE,
                                BAD_COUNT,
                                "The `numids` parameter must match the number of arguments");
            } else {
                given = given == null ? GroupReferencePolicy.accept(call) : null;
                if (given == null) {
                    throw CommandException.syntax();
                }
            }
        }
        if (clause == null) {
            throw CommandException.error("IDS option is required");
        } else if (acknowledges ? group == null : !stream.exists()) {
            call.reply().array(clause.count());
            for (int i = 0; i < clause.count(); i++) {
                call.reply().integer(NOT_FOUND);
            }
            return;
        }
        List<StreamId> ids = clause.parse(call);
        GroupReferencePolicy policy = given == null ? GroupReferencePolicy.KEEPREF : given;
        EntryRemovals removals = new EntryRemovals(call, key, stream, policy);
        call.reply().array(ids.size());
        for (StreamId id : ids) {
            call.reply().integer(deleteOne(removals, policy, group, id));
        }
        removals.log();
    }

    /** Takes the group that is to acknowledge the entry first, or null. */
    private static int deleteOne(
            EntryRemovals removals,
            GroupReferencePolicy policy,
            @Nullable ConsumerGroup group,
            StreamId id) {
        if (group != null && !removals.acknowledge(group, id)) {
            return NOT_FOUND;
        } else if (policy == GroupReferencePolicy.ACKED && removals.isNeeded(id)) {
            return STILL_NEEDED;
        } else if (policy == GroupReferencePolicy.DELREF) {
            removals.acknowledgeEverywhere(id);
        }
        return removals.delete(id) || group != null ? DELETED : NOT_FOUND;
    }
}
